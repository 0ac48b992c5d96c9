import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { type Credentials, credentialsFor } from './credentials.ts';
import { readKubeconfigs } from './kubeconfig.ts';

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

export interface Connection extends Credentials {
  server: string;
  /** The context's namespace, or the pod's own. */
  namespace: string;
  /** How to reach the same cluster again. Absent inside a pod. */
  files?: { paths: string[]; context: string };
}

const podNamespaceFile = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

/** Finds the cluster as kubectl does, except that it never guesses at one. */
export async function findCluster({ kubeconfig, context }: ClusterChoice, env = process.env) {
  const listed = (env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(':').filter((path) => existsSync(path));
  const paths = (kubeconfig ? [kubeconfig] : listed).map((path) => resolve(path));
  if (!paths.length && !env.KUBERNETES_SERVICE_HOST)
    throw new UserError('No kubeconfig was found. Name one with --kubeconfig.');
  const config = await readKubeconfigs(paths);
  if (!paths.length) config.loadFromCluster();
  if (context) config.setCurrentContext(context);
  const cluster = config.getCurrentCluster();
  if (!cluster)
    throw new UserError(`The kubeconfig has no context "${config.currentContext ?? ''}". Choose one with --context.`);

  const own = paths.length
    ? config.getContextObject(config.currentContext)?.namespace
    : readFileSync(podNamespaceFile, 'utf8');
  const files = paths.length ? { paths, context: config.currentContext } : undefined;
  return { config, cluster, namespace: own?.trim() || 'default', files };
}

export async function connectionFor(choice: ClusterChoice, env = process.env): Promise<Connection> {
  const { config, cluster, namespace, files } = await findCluster(choice, env);
  const credentials = credentialsFor(cluster, config.getCurrentUser() ?? { name: 'user' }, { keepAlive: true });
  return { server: cluster.server.replace(/\/$/, ''), namespace, files, ...credentials };
}
