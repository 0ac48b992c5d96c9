// Gives a stored job to a runner. Its seal says how far that has come: it is made with the key of no runner, then with
// the key of a reservation while its runner is not yet protected from eviction, and last with that runner's own key.

import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Job } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import { keyOf } from '../../model/objects.ts';
import { Failure, type Problem } from '../../model/problem.ts';
import { atMost } from '../../support/cache.ts';
import { type DataResource, type KubeObject, kinds } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';
import { lacksRight, withAdvice } from '../api/rights.ts';
import { type Cluster, runnerGroup } from '../cluster.ts';
import {
  aftermathOf,
  altered,
  controllerKey,
  decode,
  isReserved,
  isSigned,
  phaseOf,
  runnerKey,
  runnerOf,
  signatureOf,
} from './job-secret.ts';
import type { Launcher, StandingOf } from './launcher.ts';
import { assignmentOf } from './reports.ts';

interface Writes {
  /** Changes the job only if it is still as it was seen. */
  swap(secret: KubeObject, patch: { metadata: object; data: object }): Promise<DataResource | undefined>;
  abandon(object: Terraform, secret: KubeObject, problem: Problem): Promise<unknown>;
}

export function createHandover(cluster: Cluster, launcher: Launcher, { swap, abandon }: Writes) {
  const { api, planKey } = cluster;
  /** One at a time, so that two jobs do not pick the same idle runner. */
  const inTurn = pLimit(1);
  const keyFor = ({ metadata }: KubeObject, holder: string) => runnerKey(planKey, metadata.namespace, holder);
  const sealFor = (secret: DataResource, holder: string) =>
    signatureOf(keyFor(secret, holder), 'job', secret.metadata.name, secret.data?.job ?? '');
  const reservation = (runner: string) => `reserved ${runner}`;

  /** The runners on which a job has failed, since that job's Secret may go before they do. */
  const failedOn = new LRUCache<string, true>(atMost(10_000));
  const standingOf: StandingOf = (namespace, runner) => {
    const has = (group?: 'failed' | 'unsaved') =>
      cluster.data.Secret.group(runnerGroup(namespace, runner, group)).length;
    if (has()) return 'busy';
    if (has('unsaved')) return 'unsaved';
    return has('failed') || failedOn.has(keyOf({ namespace, name: runner })) ? 'failed' : 'free';
  };

  async function orAbandon<T>(object: Terraform, secret: KubeObject, step: Promise<T>): Promise<T | undefined> {
    try {
      return await step;
    } catch (error) {
      const failure = lacksRight(error) ? new Failure('RunnerUnavailable', withAdvice(error)) : error;
      if (!(failure instanceof Failure)) throw error;
      await abandon(object, secret, failure);
      return undefined;
    }
  }

  async function release(object: Terraform, secret: DataResource): Promise<boolean> {
    const runner = runnerOf(secret);
    if (!launcher.protect || !(await orAbandon(object, secret, launcher.protect(object, runner)))) return false;
    const noted = { [annotations.reserved]: null, [annotations.assignedAt]: new Date().toISOString() };
    return Boolean(
      await swap(secret, { metadata: { annotations: noted }, data: { 'job.seal': sealFor(secret, runner) } }),
    );
  }

  const assign = (object: Terraform, secret: DataResource, job: Job) =>
    inTurn(async () => {
      const runner = await orAbandon(object, secret, launcher.acquire(object, job, standingOf));
      if (!runner) return;
      const reserves = job.kind !== 'plan' && launcher.protect !== undefined;
      const noted = {
        ...runner.annotations,
        [annotations.assignment]: assignmentOf(planKey, secret, runner.name),
        [annotations.assignedAt]: new Date().toISOString(),
        [annotations.warm]: runner.warm ? 'true' : null,
        [annotations.reserved]: reserves ? 'true' : null,
      };
      const assigned = await swap(secret, {
        metadata: { labels: { [labels.runner]: runner.name }, annotations: noted },
        data: {
          'job.seal': sealFor(secret, reserves ? reservation(runner.name) : runner.name),
          'job.origin': sealFor(secret, ''),
        },
      });
      if (assigned && reserves) await release(object, assigned);
    });

  /** The whole Secret, unless its job has moved on since it was cached. */
  async function stillQueued(cached: KubeObject): Promise<DataResource | undefined> {
    const secret = await api.get<DataResource>(kinds.Secret, cached.metadata);
    return secret && phaseOf(secret) === 'queued' && runnerOf(secret) === runnerOf(cached) ? secret : undefined;
  }

  /** For a job without a runner, as after a controller that stopped before it found one. */
  async function resume(object: Terraform, cached: KubeObject): Promise<void> {
    const secret = await stillQueued(cached);
    if (!secret) return;
    const job = isSigned(controllerKey(planKey, secret.metadata.namespace), 'job', secret)
      ? decode(secret, 'job')
      : undefined;
    await (job ? assign(object, secret, job) : abandon(object, secret, altered));
  }

  return {
    assign,
    resume,
    noteEnded(secret: KubeObject): void {
      if (aftermathOf(secret) === 'failed')
        failedOn.set(keyOf({ namespace: secret.metadata.namespace, name: runnerOf(secret) }), true);
    },
    tidy: () => inTurn(() => launcher.tidy(standingOf)),

    /** Lets the runner of a reserved job take it, if it can be protected by now. */
    async confirm(object: Terraform, cached: KubeObject): Promise<boolean> {
      const secret = await stillQueued(cached);
      if (!secret || !isReserved(secret)) return true;
      if (isSigned(keyFor(secret, reservation(runnerOf(secret))), 'job', secret)) return release(object, secret);
      await abandon(object, secret, altered);
      return true;
    },

    /**
     * Gives a job that its runner has not taken to another. That runner can seal any job for itself, so the seal that
     * counts is the one that the job was stored with.
     */
    async reassign(object: Terraform, cached: KubeObject): Promise<void> {
      const secret = await stillQueued(cached);
      const patch = {
        metadata: { labels: { [labels.runner]: null } },
        data: { 'job.seal': secret?.data?.['job.origin'] ?? null },
      };
      const returned = await inTurn(async () => {
        const swapped = secret && (await swap(secret, patch));
        if (swapped) await launcher.dismiss(object, runnerOf(cached));
        return swapped;
      });
      if (returned) await resume(object, returned);
    },
  };
}
