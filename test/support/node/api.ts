import { setTimeout } from 'node:timers/promises';
import type { V1Pod, V1PodStatus } from '@kubernetes/client-node';
import { ApiError, api } from '../cluster/api.ts';
import type { Cluster } from '../cluster/cluster.ts';

/** The writes of a scheduler and a kubelet for one pod. They keep their order, and wait for an API server that is down. */
export function podWriter(cluster: Cluster, pod: V1Pod, stopped: AbortSignal) {
  const { name, namespace, uid } = pod.metadata ?? {};
  let queue = Promise.resolve();

  async function send(method: string, subresource: string, body: object) {
    for (;;) {
      try {
        await api(cluster, method, `/api/v1/namespaces/${namespace}/pods/${name}${subresource}`, body);
        return;
      } catch (error) {
        const status = error instanceof ApiError ? error.status : 503;
        // The pod is gone, or another has its name.
        if (status === 404 || status === 409 || String(error).includes('metadata.uid') || stopped.aborted) return;
        if (status === 400 || status === 422) throw error;
        await setTimeout(200);
      }
    }
  }
  const enqueue = (...request: Parameters<typeof send>) => {
    queue = queue.then(() => send(...request));
    return queue;
  };

  return {
    bind: (node: string) => enqueue('POST', '/binding', { metadata: { name, uid }, target: { name: node } }),
    report: (status: V1PodStatus) => enqueue('PATCH', '/status', { metadata: { uid }, status }),
    remove: () => enqueue('DELETE', '', { gracePeriodSeconds: 0, preconditions: { uid } }),
  };
}
