import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { V1Pod, V1Volume, V1VolumeProjection } from '@kubernetes/client-node';
import { serviceAccountToken } from '../cluster/api.ts';
import { type Cluster, kubectl } from '../cluster/cluster.ts';
import { podField, readData } from './env.ts';

interface VolumeFile {
  path: string;
  content: Buffer | string;
  mode?: number;
}

export const volumeDir = (podDir: string, name: string) => join(podDir, 'volumes', name);

/** A claim's volume is a folder beside those of the node's pods, and outlasts them. */
export function mountedDir(pod: V1Pod, podDir: string, name: string) {
  const claim = pod.spec?.volumes?.find((volume) => volume.name === name)?.persistentVolumeClaim?.claimName;
  return claim ? join(podDir, '..', 'claims', pod.metadata?.namespace ?? '', claim) : volumeDir(podDir, name);
}

/** Fills each of the pod's volumes, once. A kubelet would also refresh them while the pod runs. */
export async function writeVolumes(cluster: Cluster, pod: V1Pod, podDir: string) {
  const write = async (volume: V1Volume) => {
    const claim = volume.persistentVolumeClaim?.claimName;
    if (claim) return void (await requireClaim(cluster, pod.metadata?.namespace ?? '', claim));
    const dir = volumeDir(podDir, volume.name);
    await mkdir(dir, { recursive: true });
    const { defaultMode } = volume.secret ?? volume.configMap ?? volume.projected ?? volume.downwardAPI ?? {};
    const files = await Promise.all(sourcesOf(volume).map((source) => filesOf(cluster, pod, source)));
    for (const { path, content, mode = defaultMode } of files.flat()) {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      // The owner may write, so that a second attempt can replace the file. The mount is read-only.
      await writeFile(join(dir, path), content, { mode: (mode ?? 0o644) | 0o200 });
    }
  };
  await Promise.all((pod.spec?.volumes ?? []).map(write));
}

const requireClaim = (cluster: Cluster, namespace: string, name: string) =>
  kubectl(cluster, ['-n', namespace, 'get', 'persistentvolumeclaim', name]);

function sourcesOf({ name, emptyDir, secret, configMap, downwardAPI, projected }: V1Volume): V1VolumeProjection[] {
  if (emptyDir) return [];
  if (projected) return projected.sources ?? [];
  if (secret) return [{ secret: { ...secret, name: secret.secretName } }];
  if (configMap || downwardAPI) return [{ configMap, downwardAPI }];
  throw new Error(`The mock node has no volumes of the type of ${name}`);
}

async function filesOf(cluster: Cluster, pod: V1Pod, source: V1VolumeProjection): Promise<VolumeFile[]> {
  const { secret, configMap, downwardAPI, serviceAccountToken: token } = source;
  if (token) {
    const { name, uid, namespace = '' } = pod.metadata ?? {};
    const content = await serviceAccountToken(cluster, namespace, pod.spec?.serviceAccountName ?? 'default', {
      audiences: token.audience ? [token.audience] : undefined,
      boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid },
    });
    return [{ path: token.path, content }];
  }
  if (downwardAPI) {
    return (downwardAPI.items ?? []).map((item) => ({
      ...item,
      content: podField(pod, item.fieldRef?.fieldPath ?? ''),
    }));
  }
  const ref = secret ?? configMap ?? {};
  const data = await readData(cluster, pod, secret ? 'secret' : 'configmap', ref);
  return (ref.items ?? Object.keys(data).map((key) => ({ key, path: key }))).flatMap((item) => {
    const content = data[item.key];
    if (!content && !ref.optional) throw new Error(`${ref.name} has no key ${item.key}`);
    return content ? [{ ...item, content }] : [];
  });
}
