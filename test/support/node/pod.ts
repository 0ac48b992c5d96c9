import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { V1Container, V1ContainerState, V1Pod, V1PodStatus } from '@kubernetes/client-node';
import { imageName } from '../image/image.ts';
import { type Host, sandboxSpec, terminationLog } from './container.ts';
import { type Sandbox, startSandbox } from './sandbox.ts';
import { type PodState, podStatus } from './status.ts';
import { writeVolumes } from './volumes.ts';

export type Failure = 'OOMKilled' | 'Evicted' | 'Error';

export interface RunningPod {
  /** Resolves when no container runs any more, and the final status is reported. */
  done: Promise<void>;
  terminate(graceSeconds: number): Promise<void>;
  fail(how: Failure): Promise<void>;
  freeze(): Promise<void>;
}

export interface PodIo {
  dir: string;
  log(text: string): void;
  report(status: V1PodStatus): Promise<void>;
}

const backOffMs = 1000;

/** Takes one bound pod through its life: volumes, init containers, containers and restarts. */
export function runPod(host: Host, pod: V1Pod, io: PodIo): RunningPod {
  const { initContainers = [], containers = [], restartPolicy } = pod.spec ?? {};
  const state: PodState = { startTime: new Date(), containers: new Map() };
  const sandboxes = new Map<Sandbox, { failure?: Failure }>();
  const ending = new AbortController();
  const backOff = () => delay(backOffMs, undefined, { signal: ending.signal }).catch(() => {});
  const signalAll = (name: NodeJS.Signals) => Promise.all([...sandboxes.keys()].map((box) => box.signal(name)));

  function set({ name }: V1Container, next: V1ContainerState, restartCount = 0) {
    state.containers.set(name, { state: next, restartCount });
    void io.report(podStatus(pod, state));
  }

  /** Repeats a step until it works or the pod ends, with the containers waiting for the given reason meanwhile. */
  async function insist<T>(waiting: V1Container[], reason: string, step: () => Promise<T>) {
    while (!ending.signal.aborted) {
      try {
        return await step();
      } catch (error) {
        for (const container of waiting) set(container, { waiting: { reason, message: (error as Error).message } });
        await backOff();
      }
    }
  }

  async function failToPull(container: V1Container) {
    set(container, { waiting: { reason: 'ErrImagePull', message: `failed to pull image "${container.image}"` } });
    await backOff();
    await insist([container], 'ImagePullBackOff', async () => {
      throw new Error(`Back-off pulling image "${container.image}"`);
    });
  }

  async function runOnce(container: V1Container, restarts: number) {
    const spec = await insist([container], 'CreateContainerConfigError', () =>
      sandboxSpec(host, pod, io.dir, container),
    );
    if (!spec || ending.signal.aborted) return undefined;
    let tail = '';
    const sandbox = startSandbox(host.image, spec, (text) => {
      tail = (tail + text).slice(-2048);
      io.log(text);
    });
    const fate: { failure?: Failure } = {};
    sandboxes.set(sandbox, fate);
    const startedAt = new Date();
    set(container, { running: { startedAt } }, restarts);
    const exitCode = await sandbox.exited;
    sandboxes.delete(sandbox);
    const useLog = exitCode !== 0 && container.terminationMessagePolicy === 'FallbackToLogsOnError';
    const message = (await readFile(terminationLog(io.dir, container), 'utf8')) || (useLog ? tail : undefined);
    const ordinary = exitCode === 0 ? 'Completed' : 'Error';
    const reason = fate.failure === 'OOMKilled' ? fate.failure : ordinary;
    return { exitCode, reason, message, startedAt, finishedAt: new Date() };
  }

  async function runContainer(container: V1Container, restartOnSuccess: boolean) {
    if (container.image !== imageName) await failToPull(container);
    for (let restartCount = 0; !ending.signal.aborted; restartCount++) {
      const terminated = await runOnce(container, restartCount);
      if (!terminated) break;
      // Not reported yet: the last container's end and the pod's phase are one write.
      state.containers.set(container.name, { state: { terminated }, restartCount });
      const succeeded = terminated.exitCode === 0;
      if (ending.signal.aborted || (succeeded ? !restartOnSuccess : restartPolicy === 'Never')) return succeeded;
      set(container, { waiting: { reason: 'CrashLoopBackOff' } }, restartCount + 1);
      await backOff();
    }
    return false;
  }

  async function runAll() {
    await insist(containers, 'ContainerCreating', () => writeVolumes(host.cluster, pod, io.dir));
    for (const container of initContainers) if (!(await runContainer(container, false))) return false;
    const results = await Promise.all(
      containers.map((container) => runContainer(container, restartPolicy === 'Always')),
    );
    return results.every(Boolean);
  }

  const done = runAll().then((succeeded) => {
    state.outcome = succeeded ? 'Succeeded' : 'Failed';
    return io.report(podStatus(pod, state));
  });

  async function terminate(graceSeconds: number) {
    const first = !ending.signal.aborted;
    ending.abort();
    const timer = setTimeout(() => signalAll('SIGKILL'), graceSeconds * 1000);
    if (first && graceSeconds > 0) await signalAll('SIGTERM');
    await done;
    clearTimeout(timer);
  }

  async function fail(how: Failure) {
    if (sandboxes.size === 0) throw new Error(`No container of pod ${pod.metadata?.name} is running`);
    for (const fate of sandboxes.values()) fate.failure = how;
    state.evicted = how === 'Evicted';
    if (state.evicted) return terminate(0);
    await signalAll('SIGKILL');
    if (restartPolicy === 'Never') await done;
  }

  async function freeze() {
    for (const sandbox of sandboxes.keys()) await sandbox.freeze();
  }

  return { done, terminate, fail, freeze };
}
