// Which objects a process runs, and which long-running processes there are.
import { sep } from 'node:path';
import { idOf, type ObjectName } from '../../model/objects.ts';
import { identify, isRunning } from '../../support/process-identity.ts';
import type { Database } from '../store/database.ts';
import { readRow, type Settings } from '../store/objects.ts';

export interface Scope {
  /** The `-f` paths. */
  paths: string[];
  namespace?: string;
}

export function inScope(db: Database, { paths, namespace }: Scope, name: ObjectName): boolean {
  if (namespace !== undefined && name.namespace !== namespace) return false;
  const file = readRow(db, idOf('Terraform', name))?.file;
  return paths.some((path) => file === path || file?.startsWith(path + sep));
}

/** What a running `up` says of itself. One of an earlier release gives its scope alone. */
export interface RunningUp extends Scope {
  settings?: Settings;
  /** Its place among the commands that the data folder remembers. */
  batch?: number;
}

/** Lets other commands know that this process will answer their requests. It returns a function that withdraws this. */
export function registerUp(db: Database, attendant: RunningUp): () => void {
  const self = identify(process.pid) ?? '';
  const remove = (identity: string) => db.run('DELETE FROM controllers WHERE process = ?', identity);
  for (const { process } of registered(db)) if (!isRunning(process)) remove(process);
  db.run('INSERT OR REPLACE INTO controllers VALUES (?, ?)', self, JSON.stringify(attendant));
  return () => remove(self);
}

const registered = (db: Database): (RunningUp & { process: string })[] =>
  db
    .all<{ process: string; scope: string }>('SELECT process, scope FROM controllers ORDER BY rowid')
    .map(({ process, scope }) => ({ ...JSON.parse(scope), process }));

export const runningUps = (db: Database) => registered(db).filter(({ process }) => isRunning(process));

export const isAttended = (db: Database, name: ObjectName): boolean =>
  runningUps(db).some((scope) => inScope(db, scope, name));

/** The guardrail files of each running `up`. They apply to every command on the data folder. */
export const bindingGuardrails = (db: Database): string[] =>
  registered(db).flatMap(({ process, settings }) =>
    settings?.guardrails && isRunning(process) ? settings.guardrails : [],
  );
