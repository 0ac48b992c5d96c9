// A connection with kubectl's options laid over the kubeconfig.
import { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { type Connection, findCluster } from '../../kubernetes/api/config.ts';
import { credentialsFor } from '../../kubernetes/api/credentials.ts';
import { UserError } from '../../support/errors.ts';
import type { GlobalOptions } from '../options.ts';
import type { KubectlFlags } from './kubectl-flags.ts';

export async function connectionWith(flags: GlobalOptions): Promise<Connection> {
  const base = await findCluster(flags).catch((error: unknown) => {
    // --server can stand in for a kubeconfig, but not for one that was asked for.
    if (flags.server && !flags.kubeconfig && !flags.context) return undefined;
    throw error;
  });
  const cluster = flags.cluster ? base?.config.getCluster(flags.cluster) : base?.cluster;
  const user = flags.user ? base?.config.getUser(flags.user) : base?.config.getCurrentUser();
  if (flags.cluster && !cluster) throw new UserError(`The kubeconfig has no cluster "${flags.cluster}".`);
  if (flags.user && !user) throw new UserError(`The kubeconfig has no user "${flags.user}".`);

  const address = flags.server ?? cluster?.server ?? '';
  const server = (address.includes('://') ? address : `https://${address}`).replace(/\/$/, '');
  const plain = server.startsWith('http:');
  const { certificateAuthority, clientCertificate, clientKey, token, requestTimeout } = flags;
  const credentials = credentialsFor(
    {
      ...cluster,
      name: 'cluster',
      server,
      tlsServerName: flags.tlsServerName ?? cluster?.tlsServerName,
      skipTLSVerify: Boolean(plain || flags.insecureSkipTlsVerify || (cluster?.skipTLSVerify && !certificateAuthority)),
      ...(certificateAuthority && { caFile: certificateAuthority, caData: undefined }),
    },
    // As in kubectl, no credential is sent without TLS.
    plain
      ? { name: 'user' }
      : {
          // The server would prefer the kubeconfig's certificate to the token.
          ...(token ? { token } : user),
          name: 'user',
          ...(clientCertificate && { certFile: clientCertificate, certData: undefined }),
          ...(clientKey && { keyFile: clientKey, keyData: undefined }),
        },
    { keepAlive: false },
  );
  const impersonated = impersonation(flags);

  return {
    server,
    namespace: base?.namespace ?? 'default',
    files: base?.files,
    renew: credentials.renew,
    async requestOptions() {
      const options = await credentials.requestOptions();
      const { agent, headers } = options;
      // Each request has its own agent, so this ends no other.
      if (requestTimeout && agent instanceof Agent) setTimeout(() => agent.destroy(), requestTimeout).unref();
      return { ...options, headers: { ...headers, ...impersonated } as RequestOptions['headers'] };
    },
  };
}

function impersonation({ as, asUid, asGroup, asUserExtra = [] }: KubectlFlags): Record<string, string | string[]> {
  const extras: Record<string, string[]> = {};
  for (const extra of asUserExtra) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/.exec(extra) ?? [];
    if (!key) throw new UserError('--as-user-extra takes KEY=VALUE.');
    const header = `Impersonate-Extra-${encodeURIComponent(key)}`;
    extras[header] = [...(extras[header] ?? []), value];
  }
  return {
    ...(as && { 'Impersonate-User': as }),
    ...(asUid && { 'Impersonate-Uid': asUid }),
    ...(asGroup && { 'Impersonate-Group': asGroup }),
    ...extras,
  };
}
