import type { Client, Details } from '../client/client.ts';
import { mustGet } from '../client/requests.ts';
import { embeddedClient } from '../embedded/client.ts';
import { hasDatabase, openDatabase } from '../embedded/database.ts';
import { UserError } from '../model/errors.ts';
import type { ObjectName } from '../model/objects.ts';
import { engineChoice, runnerPool } from './embedded.ts';
import type { GlobalOptions } from './options.ts';
import { note } from './output.ts';

export async function withClient<T>(options: GlobalOptions, work: (client: Client) => Promise<T>): Promise<T> {
  if (!hasDatabase(options.data)) {
    throw new UserError(
      `${options.data} holds no nigari data. Start with "nigari run -f PATH", or name the folder with --data.`,
    );
  }
  const client = embeddedClient(openDatabase(options.data), {
    pool: runnerPool(),
    engine: engineChoice(options),
    onNote: note,
  });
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
