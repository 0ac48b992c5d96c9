// Kubeconfig files, with the fields that the official client reads otherwise than kubectl, or not at all.
import { readFileSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { parse } from 'yaml';
import { messageOf, UserError } from '../../support/errors.ts';

/** `execConfig` is what the kubeconfig has for a credential plugin. */
export type KubeCluster = Cluster & { execConfig?: unknown };
export type KubeUser = User & { tokenFile?: string };

interface Written {
  clusters?: { name?: string; cluster?: { extensions?: { name?: string; extension?: unknown }[] } }[];
  users?: { name?: string; user?: { tokenFile?: string } }[];
}

export async function emptyKubeconfig(): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  return new KubeConfig();
}

async function readKubeconfig(path: string): Promise<KubeConfig> {
  const config = await emptyKubeconfig();
  config.loadFromFile(path, { onInvalidEntry: 'filter' });
  const written: Written = parse(readFileSync(path, 'utf8'));
  const beside = (file: string) => resolve(dirname(path), file);
  config.clusters = config.clusters.map((cluster): KubeCluster => {
    const extensions = written.clusters?.find(({ name }) => name === cluster.name)?.cluster?.extensions;
    const forPlugin = extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec');
    return { ...cluster, execConfig: forPlugin?.extension };
  });
  config.users = config.users.map((user): KubeUser => {
    const tokenFile = written.users?.find(({ name }) => name === user.name)?.user?.tokenFile;
    // A bare name is looked up on the PATH.
    const exec = user.exec?.command?.includes(sep) ? { ...user.exec, command: beside(user.exec.command) } : user.exec;
    return { ...user, exec, tokenFile: tokenFile && beside(tokenFile) };
  });
  return config;
}

/** Where two files define a name, lookups find the first, as in kubectl. */
export async function readKubeconfigs(paths: string[]): Promise<KubeConfig> {
  const config = await emptyKubeconfig();
  for (const path of paths) {
    const one = await readKubeconfig(path).catch((error: unknown) => {
      // A parser's message goes on to quote the file, credentials included.
      throw new UserError(`${path} is not a usable kubeconfig: ${messageOf(error).split('\n')[0]}`);
    });
    config.clusters.push(...one.clusters);
    config.users.push(...one.users);
    config.contexts.push(...one.contexts);
    config.currentContext ||= one.currentContext;
  }
  return config;
}
