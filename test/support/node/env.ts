import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { V1Container, V1EnvVarSource, V1FileKeySelector, V1Pod } from '@kubernetes/client-node';
import { ApiError, api } from '../cluster/api.ts';
import type { Cluster } from '../cluster/cluster.ts';

export type Env = Record<string, string>;

/** The content of a Secret or ConfigMap in the pod's namespace. A missing one is empty if it is optional. */
export async function readData(
  cluster: Cluster,
  pod: V1Pod,
  kind: 'secret' | 'configmap',
  ref: { name?: string; optional?: boolean },
): Promise<Record<string, Buffer>> {
  const path = `/api/v1/namespaces/${pod.metadata?.namespace}/${kind}s/${ref.name}`;
  const decode = (data: Env | undefined, encoding: BufferEncoding) =>
    Object.fromEntries(Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(value, encoding)]));
  try {
    const { data, binaryData } = await api<{ data?: Env; binaryData?: Env }>(cluster, 'GET', path);
    return { ...decode(data, kind === 'secret' ? 'base64' : 'utf8'), ...decode(binaryData, 'base64') };
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    if (ref.optional) return {};
    throw new Error(`${kind} "${ref.name}" not found`);
  }
}

export function podField(pod: V1Pod, path: string): string {
  const [, map, key] = path.match(/^metadata\.(labels|annotations)(?:\['(.+)'\])?$/) ?? [];
  if (map === 'labels' || map === 'annotations') {
    const entries = pod.metadata?.[map] ?? {};
    if (key) return entries[key] ?? '';
    const lines = Object.entries(entries).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return lines.join('\n');
  }
  const fields: Record<string, string | undefined> = {
    'metadata.name': pod.metadata?.name,
    'metadata.namespace': pod.metadata?.namespace,
    'metadata.uid': pod.metadata?.uid,
    'spec.nodeName': pod.spec?.nodeName,
    'spec.serviceAccountName': pod.spec?.serviceAccountName,
  };
  return path.startsWith('status.') ? '127.0.0.1' : (fields[path] ?? '');
}

/** Replaces `$(NAME)` where the name is known, and `$$` with `$`. */
export const expand = (text: string, env: Env) =>
  text.replace(/\$\$|\$\(([^)]+)\)/g, (match, name?: string) => (name ? (env[name] ?? match) : '$'));

/** What the kubelet adds to the image's environment. */
export async function containerEnv(
  cluster: Cluster,
  pod: V1Pod,
  container: V1Container,
  volumeDir: (name: string) => string,
): Promise<Env> {
  const { hostname, port } = new URL(cluster.url);
  const env: Env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  for (const { prefix = '', secretRef, configMapRef } of container.envFrom ?? []) {
    const data = await readData(cluster, pod, secretRef ? 'secret' : 'configmap', secretRef ?? configMapRef ?? {});
    for (const [key, value] of Object.entries(data)) env[prefix + key] = value.toString();
  }
  for (const { name, value = '', valueFrom } of container.env ?? []) {
    const file = valueFrom?.fileKeyRef;
    const resolved = file
      ? readEnvFile(volumeDir(file.volumeName), file)
      : valueFrom
        ? await resolve(cluster, pod, valueFrom)
        : expand(value, env);
    if (resolved !== undefined) env[name] = resolved;
  }
  return env;
}

/** Takes only lines of the form KEY='value', which is all that the strictest kubelet does. An empty value is none. */
function readEnvFile(dir: string, { path, key, optional }: V1FileKeySelector): string | undefined {
  if (!existsSync(join(dir, path))) throw new Error("couldn't parse env file");
  const entries = readFileSync(join(dir, path), 'utf8').matchAll(/^[ \t]*([^#=\s]+)='([^']*)'/gm);
  const value = [...entries].find(([, name]) => name === key)?.[2];
  if (value || optional) return value || undefined;
  throw new Error(`environment variable key "${key}" not found in file "${path}"`);
}

async function resolve(cluster: Cluster, pod: V1Pod, source: V1EnvVarSource) {
  if (source.fieldRef) return podField(pod, source.fieldRef.fieldPath);
  const ref = source.secretKeyRef ?? source.configMapKeyRef;
  if (!ref) throw new Error(`The mock node has no ${Object.keys(source)}`);
  const value = (await readData(cluster, pod, source.secretKeyRef ? 'secret' : 'configmap', ref))[ref.key];
  if (value || ref.optional) return value?.toString();
  const kind = source.secretKeyRef ? 'Secret' : 'ConfigMap';
  throw new Error(`couldn't find key ${ref.key} in ${kind} ${pod.metadata?.namespace}/${ref.name}`);
}
