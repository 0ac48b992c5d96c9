// What a request to the API server needs in order to trust it, and to be trusted by it.
import { readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { UserError } from '../../support/errors.ts';
import { execPlugin, execSchema, type PluginCredential } from './exec-plugin.ts';
import { emptyKubeconfig, type KubeCluster, type KubeUser } from './kubeconfig.ts';

export interface Credentials {
  requestOptions(): Promise<RequestOptions>;
  /** Present if another credential can be had when the server has refused this one. */
  renew?(): void;
}

const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');

const clusterInfo = (cluster: KubeCluster) => ({
  server: cluster.server,
  'tls-server-name': cluster.tlsServerName,
  'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
  'certificate-authority-data': cluster.caData ?? (cluster.caFile && base64(readFileSync(cluster.caFile))),
  'proxy-url': cluster.proxyUrl,
  config: cluster.execConfig ?? null,
});

function pluginOf(cluster: KubeCluster, user: KubeUser) {
  // As in kubectl, a credential that is written out wins.
  if (!user.exec || user.token || user.tokenFile || user.certData || user.certFile) return undefined;
  const { data, error } = execSchema.safeParse(user.exec);
  if (data) return execPlugin(data, () => clusterInfo(cluster));
  const faults = error.issues.map(({ path, message }) => `exec.${path.join('.')}: ${message}`);
  throw new UserError(`The kubeconfig's user "${user.name}" is not usable: ${faults.join('; ')}`);
}

async function optionsFor(cluster: KubeCluster, user: KubeUser, given?: PluginCredential): Promise<RequestOptions> {
  const config = await emptyKubeconfig();
  config.loadFromClusterAndUser(cluster, {
    ...user,
    exec: undefined,
    token: user.tokenFile ? readFileSync(user.tokenFile, 'utf8').trim() : (given?.token ?? user.token),
    ...(given?.clientCertificateData &&
      given.clientKeyData && { certData: base64(given.clientCertificateData), keyData: base64(given.clientKeyData) }),
  });
  const options: RequestOptions = { headers: {} };
  await config.applyToHTTPSOptions(options);
  return options;
}

const tlsOf = ({ ca, cert, key }: RequestOptions) => [ca, cert, key].join();

/**
 * The official client makes a new agent each time. The connections of the old one would stay open, unused, until the
 * server closes them, and this steady turnover of TLS buffers would make the controller's memory grow.
 */
function sharingConnections(fresh: RequestOptions, old: RequestOptions | undefined): RequestOptions {
  if (old?.agent instanceof Agent) {
    if (tlsOf(old) === tlsOf(fresh)) return { ...fresh, agent: old.agent };
    Object.assign(old.agent, { keepAlive: false });
    for (const socket of Object.values(old.agent.freeSockets).flat()) socket?.destroy();
  }
  if (fresh.agent instanceof Object) Object.assign(fresh.agent, { keepAlive: true });
  return fresh;
}

/** With `keepAlive`, requests share their connections. Without it, each has an agent of its own. */
export function credentialsFor(
  cluster: KubeCluster,
  user: KubeUser,
  { keepAlive }: { keepAlive: boolean },
): Credentials {
  const plugin = pluginOf(cluster, user);
  let cached: { at: number; given?: PluginCredential; options: Promise<RequestOptions> } | undefined;
  let last: RequestOptions | undefined;
  async function renewed(given: PluginCredential | undefined): Promise<RequestOptions> {
    const fresh = await optionsFor(cluster, user, given);
    last = keepAlive ? sharingConnections(fresh, last) : fresh;
    return last;
  }
  return {
    renew: plugin?.forget,
    async requestOptions() {
      const given = await plugin?.credential();
      // Built again now and then, since tokens in files are rotated.
      if (!cached || !keepAlive || cached.given !== given || Date.now() - cached.at > 30_000)
        cached = { at: Date.now(), given, options: renewed(given) };
      return cached.options;
    },
  };
}
