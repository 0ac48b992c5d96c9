// Hands jobs to runners, and follows them.

import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { cancelled, type JobResult, type JobState, lostResult } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import { Failure, type Problem } from '../../model/problem.ts';
import type { Claim } from '../../model/records/ledger.ts';
import type { StateReport } from '../../model/records/recovery.ts';
import { setNameOf } from '../../model/sets.ts';
import type { Runners } from '../../reconcile/ports.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { formatDuration } from '../../support/time.ts';
import { unless } from '../api/api.ts';
import { type DataResource, type KubeObject, kinds } from '../api/kinds.ts';
import { annotations, belongingTo, jobName, shorten } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { bundleName, putBundle } from './bundles.ts';
import { createHandover } from './handover.ts';
import {
  altered,
  controllerKey,
  encode,
  ending,
  isCancelled,
  isReserved,
  phaseOf,
  runnerOf,
  signatureOf,
} from './job-secret.ts';
import type { Launcher } from './launcher.ts';
import { resultIn, stateReportIn } from './reports.ts';

export interface RunnersOptions {
  launcher: Launcher;
  store: ContentStore;
  /** How long a job waits for its runner to start. */
  startTimeoutMs: number;
}

/** With the log, a job has to fit in one Secret. */
const jobLimit = 700 * 1024;
const running: JobState = { state: 'running' };
/** A runner that already runs takes a job in a moment, unless its node is gone and nothing says so yet. */
const warmStartMs = 20_000;

export function createRunners(cluster: Cluster, { launcher, store, startTimeoutMs }: RunnersOptions) {
  const { api, planKey } = cluster;
  const secrets = cluster.data.Secret;
  /** One at a time, so that a tree is stored once. */
  const uploading = pLimit(1);
  /** A job's Secret goes once its result is committed, when a dependant may still be looking at the claim. */
  const results = new LRUCache<string, JobResult>({ max: 100 });

  /** Changes the job only if it is still as it was seen. */
  async function swap(
    { metadata: { namespace, name, resourceVersion } }: KubeObject,
    patch: { metadata: object; data: object },
  ) {
    const body = { ...patch, metadata: { ...patch.metadata, resourceVersion } };
    const changed = await unless(api.patch<DataResource>(kinds.Secret, { namespace, name }, body), 404, 409);
    if (changed) secrets.put(changed);
    return changed;
  }

  /** Takes a job away from its runner, which from then on cannot begin its apply. */
  async function abandon(
    object: Terraform,
    secret: KubeObject,
    problem: Problem,
    { host, proved, report = {} }: { host?: string; proved?: boolean; report?: StateReport } = {},
  ): Promise<JobState> {
    const phase = phaseOf(secret);
    const result: JobResult = {
      ...lostResult(isCancelled(secret) ? cancelled : problem, phase === 'applying', Date.now(), report),
      leftLock: proved ? report.leftLock : undefined,
      diedOn: phase === 'queued' ? undefined : host,
    };
    const { namespace, name } = secret.metadata;
    if (!(await swap(secret, ending(controllerKey(planKey, namespace), name, result)))) return running;
    if (runnerOf(secret)) await launcher.dismiss(object, runnerOf(secret));
    return { state: 'ended', result };
  }

  const handover = createHandover(cluster, launcher, { swap, abandon });

  async function follow(object: Terraform, claim: Claim, secret: KubeObject): Promise<JobState> {
    const phase = phaseOf(secret);
    const health = await launcher.health(runnerOf(secret), secret, claim.kind);
    const { [annotations.warm]: warm, [annotations.assignedAt]: assignedAt = '' } = secret.metadata.annotations ?? {};
    const waitedMs = Date.now() - (Date.parse(assignedAt) || claim.startedAt);
    // That a warm runner has died says nothing about this job, so it is no failure of the job's.
    if (phase === 'queued' && warm && (health.state !== 'alive' || waitedMs >= Math.min(warmStartMs, startTimeoutMs))) {
      await handover.reassign(object, secret);
      return running;
    }
    // A plan writes no state, so its lock may be broken. An apply that has begun may still be at work.
    if (health.state === 'gone' || (health.state === 'leaving' && phase !== 'applying'))
      return abandon(object, secret, health.problem, { ...health, report: stateReportIn(planKey, claim, secret) });
    if (health.state === 'leaving') {
      const message = `${health.problem.message} Its apply may still be running. If its node is gone for good, delete the pod with --force.`;
      return { state: 'running', obstacle: { reason: 'RunnerLost', message } };
    }
    if (phase !== 'queued') return running;
    if (health.state === 'alive' && isReserved(secret) && (await handover.confirm(object, secret))) return running;

    const obstacle = health.state === 'stuck' ? health.problem : undefined;
    // The job is given up after an edit, which may fix the runner, and for a deletion, which should not wait.
    if (obstacle && object.generation !== claim.generation) return abandon(object, secret, obstacle);
    if (waitedMs < startTimeoutMs) return { state: 'running', obstacle };
    const message = `The runner ${runnerOf(secret)} did not take its job within ${formatDuration(startTimeoutMs)}. Check its events, and that its service account may watch Secrets.`;
    return abandon(object, secret, obstacle ?? { reason: 'RunnerUnavailable', message });
  }

  const runners: Runners = {
    setting: async (object, wanted) => ({
      engine: await launcher.engineFor(object, wanted),
      env: {},
      warnings: launcher.warningsFor?.(object),
    }),

    defaultBackend({ name, spec, annotations }, module) {
      if (spec.backendConfig?.disable) return { kind: 'module', type: module.backend };
      if (process.env.DISABLE_TF_K8S_BACKEND === '1') return { kind: 'local' };
      // The engines refuse a suffix that ends in a number, as a folder such as us-east-1 gives.
      const secretSuffix = setNameOf({ annotations }) && /-\d+$/.test(name) ? `${shorten(name, 57)}-state` : name;
      return { kind: 'kubernetes', secretSuffix, inCluster: true, labels: {} };
    },

    async prepare(object, job) {
      const { namespace } = object;
      const { tree } = job.inputs;
      await uploading(async () => {
        if (secrets.get({ namespace, name: bundleName(tree) }) || !store.has(tree)) return;
        for (const part of await putBundle(api, namespace, store, tree)) secrets.put(part);
      });
      const encoded = encode(job);
      if (encoded.length * 0.75 > jobLimit) {
        throw new Failure(
          'VarsGenerationFailed',
          `The variables take more than ${jobLimit / 1024} KiB compressed, too much for one job.`,
        );
      }
      const name = jobName(job.id);
      const own = belongingTo(object, 'job');
      const secret = await api.create<DataResource>(kinds.Secret, {
        metadata: {
          namespace,
          name,
          labels: own.labels,
          annotations: { ...own.annotations, [annotations.phase]: 'queued' },
        },
        data: { job: encoded, 'job.seal': signatureOf(controllerKey(planKey, namespace), 'job', name, encoded) },
      });
      secrets.put(secret);
      return {
        forClaim: { signedReports: true },
        start: () => handover.assign(object, secret, job),
        discard: () => api.remove(kinds.Secret, { namespace, name }),
      };
    },

    async inspect(object, claim) {
      const name = { namespace: object.namespace, name: jobName(claim.id) };
      const secret = await cluster.find('Secret', name);
      if (secret && phaseOf(secret) !== 'done') {
        if (!runnerOf(secret)) await handover.resume(object, secret);
        const state = runnerOf(secret) ? await follow(object, claim, secret) : running;
        return state.state === 'running' ? { ...state, cancelled: isCancelled(secret) } : state;
      }
      const full = secret && (await api.get<DataResource>(kinds.Secret, name));
      const authentic = full && resultIn(planKey, claim, full);
      if (full) handover.noteEnded(full);
      if (authentic) results.set(claim.id, authentic);
      const result = full ? authentic : results.get(claim.id);
      // If no authentic result says how far an apply got, it is assumed to have begun, which uses up its approval.
      return { state: 'ended', result: result ?? lostResult(altered, claim.kind === 'apply', Date.now()) };
    },

    async cancel(object, claim) {
      const name = { namespace: object.namespace, name: jobName(claim.id) };
      const secret = await api.get<DataResource>(kinds.Secret, name);
      if (!secret) return secrets.forget(name);
      secrets.put(secret);
      if (phaseOf(secret) === 'queued') await abandon(object, secret, cancelled);
      else await swap(secret, { metadata: { annotations: { [annotations.cancel]: 'true' } }, data: {} });
    },
  };

  return {
    runners,
    /** Covers what sends no event: timeouts, and processes that are not this one's children. */
    async tick(): Promise<void> {
      for (const secret of secrets.group('unfinished')) cluster.notifyOwner(secret);
      await handover.tidy();
    },
  };
}
