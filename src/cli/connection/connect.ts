import type { Client, Details } from '../../client/client.ts';
import { mustGet } from '../../client/requests.ts';
import { embeddedClient } from '../../embedded/client.ts';
import { hasDatabase, openDatabase } from '../../embedded/store/database.ts';
import type { ObjectName } from '../../model/objects.ts';
import { UserError } from '../../support/errors.ts';
import { type GlobalOptions, onCluster } from '../options.ts';
import { note } from '../output/print.ts';
import { engineChoice, runnerPool } from './embedded.ts';
import { overridesKubeconfig } from './kubectl-flags.ts';

export async function clusterApi(options: GlobalOptions) {
  const [{ createApi }, { connectionFor }] = await Promise.all([
    import('../../kubernetes/api/api.ts'),
    import('../../kubernetes/api/config.ts'),
  ]);
  if (!overridesKubeconfig(options) && !options.requestTimeout) return createApi(await connectionFor(options));
  return createApi(await (await import('./kubectl.ts')).connectionWith(options));
}

async function connect(options: GlobalOptions): Promise<Client> {
  if (onCluster(options)) return (await import('../../kubernetes/client.ts')).clusterClient(await clusterApi(options));
  if (!hasDatabase(options.data)) {
    const advice = 'Start with "nigari run -f PATH", name the folder with --data, or add --kube for a cluster.';
    throw new UserError(`${options.data} holds no nigari data. ${advice}`);
  }
  return embeddedClient(openDatabase(options.data), {
    pool: runnerPool(),
    engine: engineChoice(options),
    onNote: note,
  });
}

export async function withClient<T>(options: GlobalOptions, work: (client: Client) => Promise<T>): Promise<T> {
  const client = await connect(options);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

export const nameIn = (client: Client, options: GlobalOptions, name: string): ObjectName => ({
  namespace: options.namespace ?? client.defaultNamespace,
  name,
});

/** For a command about one object that exists. */
export const withObject = <T>(
  options: GlobalOptions,
  name: string,
  work: (details: Details, client: Client) => Promise<T>,
) => withClient(options, async (client) => work(await mustGet(client, nameIn(client, options, name)), client));
