// Which objects a process runs, and which long-running processes there are.

import { sep } from 'node:path';
import { isMadeUp } from '../../manifest/paths.ts';
import { idOf, type ObjectName } from '../../model/objects.ts';
import type { Selection } from '../../model/selection.ts';
import { isSelected } from '../../model/selection.ts';
import { identify, isRunning } from '../../support/process/identity.ts';
import type { Database } from '../store/database.ts';
import { readRow, type Settings } from '../store/objects.ts';

export interface Scope extends Selection {
  /** The `-f` paths. */
  paths: string[];
  namespace?: string;
}

/** Whether a file is one of the `-f` paths, or was found in one. */
const isAmong = (paths: string[], file: string | undefined): boolean =>
  paths.some((path) => file === path || (file?.startsWith(path + sep) && !isMadeUp(file)));

export function isChosen(db: Database, scope: Scope, name: ObjectName): boolean {
  if (scope.namespace !== undefined && name.namespace !== scope.namespace) return false;
  const { content } = (scope.selector !== undefined && readRow(db, idOf('Terraform', name))) || {};
  return isSelected(scope, { ...name, labels: content?.kind === 'Terraform' ? content.labels : undefined });
}

export const inScope = (db: Database, scope: Scope, name: ObjectName): boolean =>
  isChosen(db, scope, name) && isAmong(scope.paths, readRow(db, idOf('Terraform', name))?.file);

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
