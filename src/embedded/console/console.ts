// The console's view of a data folder. Everybody who has a token may do everything.
import type { CommandWriter } from '../../client/client.ts';
import type { Catalogue, ConsoleHome } from '../../server/console-home.ts';
import { toJson } from '../../support/json.ts';
import { type ClientOptions, embeddedClient, readDetails } from '../client.ts';
import type { RunnerPool } from '../runners/pool.ts';
import { type Database, openDatabase } from '../store/database.ts';
import { terraformNames } from '../store/objects.ts';

interface Options extends Pick<ClientOptions, 'engine' | 'onNote'> {
  dataDir: string;
  planKey: string;
  userOf(token: string): string | undefined;
  newPool(): RunnerPool;
  subscribe: Catalogue['subscribe'];
  command: CommandWriter;
}

function catalogueOf(db: Database, subscribe: Catalogue['subscribe']): Catalogue {
  return {
    names: () => terraformNames(db),
    read(name) {
      const details = readDetails(db, name);
      if (!details) return undefined;
      const { resource, ledger, approval } = details;
      return { resource, mark: toJson(resource) + JSON.stringify([ledger, approval]) };
    },
    subscribe,
  };
}

export function embeddedConsole(options: Options): ConsoleHome {
  const { planKey, engine, onNote, command } = options;
  // A client opens and closes a home to check a plan's inputs. That would remove the controller's change listener from
  // a shared connection.
  const db = openDatabase(options.dataDir);
  const listeners = new Set<(key: string) => void>();
  options.subscribe((key) => {
    for (const listener of listeners) listener(key);
  });

  return {
    home: 'embedded',
    planKey: () => planKey,
    command,
    async authenticate(token) {
      const user = options.userOf(token);
      if (user === undefined) return undefined;
      const client = embeddedClient(db, { pool: options.newPool(), engine, onNote, user, filesOnly: true });
      return { user, may: async () => true, reader: client, writer: client };
    },
    openCatalogue: async (signal) =>
      catalogueOf(db, (listener) => {
        listeners.add(listener);
        signal.addEventListener('abort', () => listeners.delete(listener));
      }),
  };
}
