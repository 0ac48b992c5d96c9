// Which objects a process runs, and which long-running processes there are.
import { sep } from 'node:path';
import { idOf, type ObjectName } from '../model/objects.ts';
import { identify, isRunning } from '../runner/processes.ts';
import type { Database } from './database.ts';
import { readRow } from './object-store.ts';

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

/** Lets other commands know that this process will answer their requests. It returns the way to take that back. */
export function attend(db: Database, scope: Scope): () => void {
  const self = identify(process.pid) ?? '';
  const remove = (identity: string) => db.run('DELETE FROM controllers WHERE process = ?', identity);
  for (const { process } of controllers(db)) if (!isRunning(process)) remove(process);
  db.run('INSERT OR REPLACE INTO controllers VALUES (?, ?)', self, JSON.stringify(scope));
  return () => remove(self);
}

const controllers = (db: Database) =>
  db.all<{ process: string; scope: string }>('SELECT process, scope FROM controllers');

export const isAttended = (db: Database, name: ObjectName): boolean =>
  controllers(db).some(({ process, scope }) => isRunning(process) && inScope(db, JSON.parse(scope), name));
