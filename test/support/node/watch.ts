import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import type { V1Pod, V1PodList } from '@kubernetes/client-node';
import { api } from '../cluster/api.ts';
import type { Cluster } from '../cluster/cluster.ts';

/** Calls `onPods` with all pods of the namespace, by UID, after each change. Outlives restarts of the API server. */
export async function watchPods(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
  onPods: (pods: Map<string, V1Pod>) => void,
) {
  const path = `/api/v1/namespaces/${namespace}/pods`;
  while (!signal.aborted) {
    try {
      const list = await api<V1PodList>(cluster, 'GET', path);
      const pods = new Map(list.items.map((pod) => [uidOf(pod), pod]));
      onPods(pods);
      const events = await open(cluster, `${path}?watch=1&resourceVersion=${list.metadata?.resourceVersion}`, signal);
      for await (const line of createInterface({ input: events })) {
        const { type, object }: { type: string; object: V1Pod } = JSON.parse(line);
        if (object.kind !== 'Pod') break;
        if (type === 'DELETED') pods.delete(uidOf(object));
        else pods.set(uidOf(object), object);
        onPods(pods);
      }
    } catch {
      await setTimeout(200);
    }
  }
}

const uidOf = (pod: V1Pod) => pod.metadata?.uid ?? '';

function open(cluster: Cluster, path: string, signal: AbortSignal) {
  const options = { headers: { authorization: `Bearer ${cluster.token}` }, ca: readFileSync(cluster.caFile), signal };
  return new Promise<IncomingMessage>((resolve, reject) => {
    get(`${cluster.url}${path}`, options, (response) => resolve(response.on('error', reject))).on('error', reject);
  });
}
