// The console's view of a data folder. Everybody who has a token may do everything.
import type { Client, CommandWriter } from '../../client/client.ts';
import { idOf, type ObjectName } from '../../model/objects.ts';
import type { SetReport } from '../../model/sets.ts';
import type { SetItem } from '../../server/api/schemas.ts';
import type { ConsoleHome } from '../../server/console-home.ts';
import { type ClientOptions, embeddedClient } from '../client.ts';
import type { RunnerPool } from '../runners/pool.ts';
import { archiveOf, spoolOf } from '../store/archive.ts';
import { type Database, openDatabase } from '../store/database.ts';
import { namesOf, readRow } from '../store/objects.ts';
import { signOutsIn } from '../store/sign-outs.ts';
import { type OwnSession, openCatalogue } from './catalogue.ts';

interface Options extends Pick<ClientOptions, 'engine' | 'onNote'>, OwnSession {
  dataDir: string;
  planKey: string;
  userOf(token: string): string | undefined;
  newPool(): RunnerPool;
  reportOf(set: ObjectName): SetReport | undefined;
  command: CommandWriter;
}

function setItem(db: Database, name: ObjectName, report: SetReport | undefined): SetItem {
  const { problem, content } = readRow(db, idOf('TerraformSet', name)) ?? {};
  const { revision, passedOver = [], warnings = [], errors = [] } = report ?? {};
  const folder = content?.kind === 'TerraformSet' ? content.folderName : undefined;
  return {
    ...{ ...name, folder, listed: Boolean(report), revision, passedOver, warnings },
    errors: problem ? [problem.message] : errors,
  };
}

export function embeddedConsole(options: Options): ConsoleHome {
  const { planKey, engine, onNote, command, manages } = options;
  // A client opens and closes a home to check a plan's inputs. That would remove the controller's change listener from
  // a shared connection.
  const db = openDatabase(options.dataDir);
  const listeners = new Set<(key?: string) => void>();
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
      const plain = embeddedClient(db, { pool: options.newPool(), engine, onNote, user, filesOnly: true });
      const client: Client = { ...plain, attended: async (name) => manages(name) || plain.attended(name) };
      return { user, may: async () => true, reader: client, writer: client };
    },
    signOuts: signOutsIn(db),
    async openCatalogue(signal) {
      const subscribe: OwnSession['subscribe'] = (listener) => {
        listeners.add(listener);
        signal.addEventListener('abort', () => listeners.delete(listener));
      };
      return openCatalogue(db, { ...options, subscribe }, signal);
    },
    sets: async () => namesOf(db, 'TerraformSet').map((name) => setItem(db, name, options.reportOf(name))),
    archive: () => ({ location: archiveOf(db), spool: spoolOf(db) }),
  };
}
