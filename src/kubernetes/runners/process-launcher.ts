// Runners beside the controller, for a cluster with one tenant.

import { type ChildProcess, fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import { defaultCacheDir, locateEngine } from '../../engine/install/locate.ts';
import { environmentsIn, phaseNames } from '../../model/phases.ts';
import { Failure } from '../../model/problem.ts';
import { atMost } from '../../support/cache.ts';
import { identify, isRunning, pidOf, processSpace } from '../../support/process/identity.ts';
import type { KubeObject } from '../api/kinds.ts';
import { annotations } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { heartbeatMs } from '../worker/job.ts';
import { besideEnv, identityVariable, type RunnerIdentity } from '../worker/worker.ts';
import { isCancelled, runnerKey } from './job-secret.ts';
import type { Health, Launcher } from './launcher.ts';

export interface ProcessOptions {
  /** The nigari program. */
  script: string | URL;
  idleMs: number;
  engine?: string;
}

interface Child {
  child: ChildProcess;
  namespace: string;
  usedAt: number;
}

export function createProcessLauncher(cluster: Cluster, { script, idleMs, engine }: ProcessOptions): Launcher {
  const children = new Map<string, Child>();
  /** By job: the last heartbeat of a runner on another machine, and when it was first seen by this clock. */
  const heartbeats = new LRUCache<string, { beat?: string; at: number }>(atMost(10_000));
  const interrupted = new Set<string>();

  function spawn(namespace: string): [string, Child] {
    const name = `process-${randomBytes(6).toString('hex')}`;
    const { files } = cluster.api.connection;
    const identity: RunnerIdentity = {
      name,
      namespace,
      key: runnerKey(cluster.planKey, namespace, name),
      idleMs: idleMs * 2 + 60_000,
      beside: { kubeconfigs: files?.paths, context: files?.context },
    };
    const env = { ...besideEnv(process.env), [identityVariable]: JSON.stringify(identity) };
    const child = fork(script, ['runner'], {
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      env,
      execArgv: [],
    });
    const ended = () => {
      children.delete(name);
      cluster.notifyRunner(namespace, name);
    };
    child.on('exit', ended).on('error', ended).unref();
    child.channel?.unref();
    const runner = { child, namespace, usedAt: Date.now() };
    children.set(name, runner);
    return [name, runner];
  }

  function end(name: string): void {
    const { child } = children.get(name) ?? {};
    children.delete(name);
    if (child?.connected) child.disconnect();
  }

  function silent({ metadata }: KubeObject): boolean {
    const beat = metadata.annotations?.[annotations.heartbeat];
    const last = heartbeats.get(metadata.name);
    if (last && last.beat === beat) return Date.now() - last.at > 6 * heartbeatMs;
    heartbeats.set(metadata.name, { beat, at: Date.now() });
    return false;
  }

  return {
    async engineFor(_object, { version, choice, migrated, ...wanted }) {
      const name = wanted.name ?? engine;
      const where = { env: process.env, cacheDir: defaultCacheDir(process.env) };
      const found = await locateEngine(name, { ...where, version, choice });
      return migrated && !name && !version && found.name === 'tofu' ? { ...found, either: true } : found;
    },

    warningsFor: ({ spec }) => [
      ...phaseNames
        .filter((phase) => spec.phases?.[phase]?.serviceAccountName)
        .map(
          (phase) =>
            `spec.phases.${phase}.serviceAccountName has no effect without --runner pod: every job runs under the controller's account.`,
        ),
      ...environmentsIn(spec)
        .flatMap(({ env = [] }) => env.filter(({ valueFrom }) => valueFrom?.fileKeyRef))
        .map(({ name }) => `${name} is not set: valueFrom.fileKeyRef has no effect without --runner pod.`),
    ],

    async acquire({ namespace }, _job, standingOf) {
      // A process has no credentials of its own, and its files outlast it, so a new one would be no different.
      const idle = [...children].find(
        ([id, child]) => child.namespace === namespace && standingOf(namespace, id) !== 'busy',
      );
      const [name, runner] = idle ?? spawn(namespace);
      runner.usedAt = Date.now();
      const identity = identify(runner.child.pid ?? 0);
      if (!identity) throw new Failure('RunnerUnavailable', 'A runner process could not be started.');
      return {
        name,
        warm: Boolean(idle),
        annotations: { [annotations.process]: [processSpace(), hostname(), identity].join('|') },
      };
    },

    async health(_runner, job, kind): Promise<Health> {
      const { [annotations.process]: recorded = '', [annotations.engine]: orphan = '' } =
        job.metadata.annotations ?? {};
      const [space, , identity = ''] = recorded.split('|');
      const problem = { reason: 'RunnerLost', message: 'The runner ended without a result.' } as const;
      // A runner that sends no heartbeat may still be running, so its state lock is not broken.
      if (space !== processSpace()) return silent(job) ? { state: 'gone', problem } : { state: 'alive' };
      if (isRunning(identity)) return { state: 'alive' };
      if (!isRunning(orphan)) return { state: 'gone', problem, proved: true };
      if ((kind === 'plan' || isCancelled(job)) && !interrupted.has(orphan)) {
        process.kill(pidOf(orphan), 'SIGINT');
        interrupted.add(orphan);
      }
      return { state: 'alive' };
    },

    dismiss: async (_object, name) => end(name),

    async tidy(standingOf) {
      for (const [name, runner] of children) {
        if (standingOf(runner.namespace, name) === 'busy') runner.usedAt = Date.now();
        else if (Date.now() - runner.usedAt > idleMs) end(name);
      }
    },
  };
}
