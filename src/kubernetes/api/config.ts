import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../../support/errors.ts';

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

export interface Connection {
  server: string;
  /** The context's namespace, or the pod's own. */
  namespace: string;
  /** How to reach the same cluster again. Absent inside a pod. */
  files?: { paths: string[]; context: string };
  requestOptions(): Promise<RequestOptions>;
}

const podNamespaceFile = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

/** Finds the cluster as kubectl does, except that it never guesses at one. */
export async function connectionFor({ kubeconfig, context }: ClusterChoice, env = process.env): Promise<Connection> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  const listed = (env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(':').filter((path) => existsSync(path));
  const paths = (kubeconfig ? [kubeconfig] : listed).map((path) => resolve(path));
  if (!paths.length && !env.KUBERNETES_SERVICE_HOST)
    throw new UserError('No kubeconfig was found. Name one with --kubeconfig.');
  if (!paths.length) config.loadFromCluster();

  // Where two files define a name, lookups find the first, as in kubectl.
  for (const path of paths) {
    const one = new KubeConfig();
    try {
      one.loadFromFile(path, { onInvalidEntry: 'filter' });
    } catch (error) {
      // A parser's message goes on to quote the file, credentials included.
      throw new UserError(`${path} is not a usable kubeconfig: ${messageOf(error).split('\n')[0]}`);
    }
    config.clusters.push(...one.clusters);
    config.users.push(...one.users);
    config.contexts.push(...one.contexts);
    config.currentContext ||= one.currentContext;
  }
  if (context) config.setCurrentContext(context);
  const server = config.getCurrentCluster()?.server;
  if (!server)
    throw new UserError(`The kubeconfig has no context "${config.currentContext ?? ''}". Choose one with --context.`);

  const own = paths.length
    ? config.getContextObject(config.currentContext)?.namespace
    : readFileSync(podNamespaceFile, 'utf8');
  let cached: { at: number; options: Promise<RequestOptions> } | undefined;
  async function build(): Promise<RequestOptions> {
    const options: RequestOptions = { headers: {} };
    await config.applyToHTTPSOptions(options);
    if (options.agent instanceof Object) Object.assign(options.agent, { keepAlive: true });
    return options;
  }
  return {
    server: server.replace(/\/$/, ''),
    namespace: own?.trim() || 'default',
    files: paths.length ? { paths, context: config.currentContext } : undefined,
    requestOptions() {
      // Built again now and then, since tokens are rotated.
      if (!cached || Date.now() - cached.at > 30_000) cached = { at: Date.now(), options: build() };
      return cached.options;
    },
  };
}
