import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { delimiter, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { type BackendPlace, patience, setting } from './place.ts';

export interface StateSecret {
  data?: Record<string, string>;
}

/** Terraform spreads a large state over `NAME`, `NAME-part-1` and so on. */
export async function stateInSecrets(name: string, read: (name: string) => Promise<StateSecret | undefined>) {
  const parts: Buffer[] = [];
  for (;;) {
    const part = (await read(parts.length ? `${name}-part-${parts.length}` : name))?.data?.tfstate;
    if (!part) throw new Error(`The Secret ${name} holds no whole state.`);
    parts.push(Buffer.from(part, 'base64'));
    try {
      return gunzipSync(Buffer.concat(parts)).toString();
    } catch {
      // The stream goes on in the next part.
    }
  }
}

async function kubeconfigOf(place: BackendPlace) {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  const { config: given, env, cwd } = place;
  if (given.in_cluster_config ?? env.KUBE_IN_CLUSTER_CONFIG === 'true') {
    config.loadFromCluster();
    return config;
  }
  const one = setting(place, 'config_path', 'KUBE_CONFIG_PATH');
  const paths = one ? [one] : ((given.config_paths as string[] | null) ?? env.KUBE_CONFIG_PATHS?.split(delimiter));
  if (!paths?.length) throw new Error('The backend names no kubeconfig.');
  for (const path of paths) {
    const file = new KubeConfig();
    try {
      file.loadFromFile(resolve(cwd, path.replace(/^~/, env.HOME ?? '~')), { onInvalidEntry: 'filter' });
    } catch {
      // A parser's message would quote the file.
      throw new Error(`${path} is not a usable kubeconfig.`);
    }
    config.clusters.push(...file.clusters);
    config.users.push(...file.users);
    config.contexts.push(...file.contexts);
    config.currentContext ||= file.currentContext;
  }
  config.setCurrentContext(setting(place, 'config_context', 'KUBE_CTX') ?? config.currentContext);
  return config;
}

export async function kubernetesState(place: BackendPlace): Promise<string> {
  const config = await kubeconfigOf(place);
  const options: https.RequestOptions = { headers: {}, signal: patience(place) };
  await config.applyToHTTPSOptions(options);
  const namespace = encodeURIComponent(setting(place, 'namespace', 'KUBE_NAMESPACE') ?? 'default');
  const secrets = `${config.getCurrentCluster()?.server.replace(/\/$/, '')}/api/v1/namespaces/${namespace}/secrets`;
  return stateInSecrets(`tfstate-${place.workspace}-${setting(place, 'secret_suffix')}`, async (name) => {
    const request = (secrets.startsWith('http:') ? http : https).get(`${secrets}/${encodeURIComponent(name)}`, options);
    const [response] = await once(request, 'response');
    return (await json(response)) as StateSecret;
  });
}
