// A mock of the scheduler and the kubelet. It does not run probes or enforce limits, file ownership, affinity or
// network policies.
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { V1Pod } from '@kubernetes/client-node';
import type { Cluster } from '../cluster/cluster.ts';
import { builtImage } from '../image/image.ts';
import { removeScratch } from '../scratch.ts';
import { podWriter } from './api.ts';
import { type Failure, type RunningPod, runPod } from './pod.ts';
import { unschedulable } from './status.ts';
import { watchPods } from './watch.ts';

export interface NodeOptions {
  namespace: string;
  /** Host folders that every container can read and write, at the same path. */
  binds?: string[];
  /** Replaces or adds to the image's ENV. A PATH goes before the image's. */
  env?: Record<string, string>;
}

export interface MockNode {
  /** Kills every container and removes its pod, so that the namespace can be deleted. */
  stop(): Promise<void>;
  /** Ignores deletions until `resume`, as a node that is cut off does. */
  pause(): void;
  resume(): void;
  /** Kills the pod's running containers, and reports the given cause. */
  fail(podName: string, how: Failure): Promise<void>;
  /** Stops the pod's processes and reports nothing, as when its node has just lost power. */
  freeze(podName: string): Promise<void>;
  /** All output of the pod, even after it is deleted. */
  logs(podName: string): string;
}

interface Tracked {
  pod: V1Pod;
  writer: ReturnType<typeof podWriter>;
  running?: RunningPod;
  /** The shortest grace period that a deletion has asked for so far. */
  grace?: number;
}

const nodeName = 'mock-node';
const nodeLabels: Record<string, string> = {
  'kubernetes.io/hostname': nodeName,
  'kubernetes.io/os': 'linux',
  'kubernetes.io/arch': process.arch === 'x64' ? 'amd64' : process.arch,
};
/** A kubelet gives a container this long even when the deletion is forced. */
const minimumGraceSeconds = 2;

export async function startNode(cluster: Cluster, options: NodeOptions): Promise<MockNode> {
  const host = { cluster, image: await builtImage(), binds: options.binds ?? [], env: options.env ?? {} };
  const dir = await mkdtemp(join(cluster.dir, 'node-'));
  const stopped = new AbortController();
  const tracked = new Map<string, Tracked>();
  const logs = new Map<string, string>();
  let current = new Map<string, V1Pod>();
  let paused = false;

  function admit(uid: string, pod: V1Pod): Tracked {
    const writer = podWriter(cluster, pod, stopped.signal);
    if (!pod.spec || !Object.entries(pod.spec.nodeSelector ?? {}).every(([key, value]) => nodeLabels[key] === value)) {
      void writer.report(unschedulable);
      return { pod, writer };
    }
    if (!pod.spec.nodeName) void writer.bind(nodeName);
    if (pod.status?.phase !== 'Pending') return { pod, writer };
    const name = pod.metadata?.name ?? '';
    const log = (text: string) => logs.set(name, (logs.get(name) ?? '') + text);
    const bound = { ...pod, spec: { ...pod.spec, nodeName } };
    return { pod, writer, running: runPod(host, bound, { dir: join(dir, uid), log, report: writer.report }) };
  }

  async function remove({ running, writer }: Tracked, graceSeconds: number) {
    await running?.terminate(graceSeconds);
    await writer.remove();
  }

  function sync() {
    if (stopped.signal.aborted) return;
    for (const [uid, pod] of current) if (!tracked.has(uid)) tracked.set(uid, admit(uid, pod));
    if (paused) return;
    for (const [uid, entry] of tracked) {
      const grace = current.has(uid) ? current.get(uid)?.metadata?.deletionGracePeriodSeconds : 0;
      if (grace === undefined || grace >= (entry.grace ?? Infinity)) continue;
      entry.grace = grace;
      void remove(entry, Math.max(grace, minimumGraceSeconds));
    }
  }

  function named(podName: string): RunningPod {
    const running = [...tracked.values()].findLast(({ pod }) => pod.metadata?.name === podName)?.running;
    if (!running) throw new Error(`The node does not run a pod named ${podName}`);
    return running;
  }

  const watching = watchPods(cluster, options.namespace, stopped.signal, (pods) => {
    current = pods;
    sync();
  });

  return {
    async stop() {
      stopped.abort();
      await Promise.all([watching, ...[...tracked.values()].map((entry) => remove(entry, 0))]);
      await removeScratch(dir);
    },
    pause() {
      paused = true;
    },
    resume() {
      paused = false;
      sync();
    },
    fail: async (podName, how) => named(podName).fail(how),
    freeze: async (podName) => named(podName).freeze(),
    logs: (podName) => logs.get(podName) ?? '',
  };
}
