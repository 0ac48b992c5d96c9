// Moves an object's folders and records to the object that takes its place after a rename.

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { idOf, keyOf, type ObjectName } from '../../model/objects.ts';
import type { Database } from './database.ts';
import { forget, outputSecretsOf, readRow, writeRow } from './objects.ts';

/** The engine's note of its backend has the same ending, and is no state. */
const holdsState = (folder: string): boolean =>
  fs.existsSync(folder) &&
  fs
    .readdirSync(folder, { withFileTypes: true })
    .some((entry) =>
      entry.isDirectory()
        ? entry.name !== '.terraform' && holdsState(join(folder, entry.name))
        : entry.name.endsWith('.tfstate') && fs.lstatSync(join(folder, entry.name)).size > 0,
    );

/** It can be repeated after a kill. State of the new object's own stays in use, or if it is outdated is set aside. */
function moveFolders(db: Database, from: ObjectName, to: ObjectName, outdated: boolean): void {
  // The private folder lists the working folder's files, so the two go together.
  for (const kinds of [['state'], ['private', 'work']]) {
    const moves = kinds.map((kind) => [join(db.dir, kind, keyOf(from)), join(db.dir, kind, keyOf(to))] as const);
    if (!outdated && moves.some(([, target]) => holdsState(target))) continue;
    for (const [source, target] of moves.filter(([folder]) => fs.existsSync(folder))) {
      if (holdsState(target)) fs.renameSync(target, `${target}.outdated-${Date.now()}`);
      fs.rmSync(target, { recursive: true, force: true });
      fs.mkdirSync(dirname(target), { recursive: true });
      fs.renameSync(source, target);
    }
  }
}

/**
 * Gives an object all that is stored for another, but for the ledger. Call it in a transaction.
 * `outdated` says that its own state is an older copy.
 */
export function handOver(db: Database, from: ObjectName, to: ObjectName, outdated: boolean): void {
  moveFolders(db, from, to, outdated);
  db.run('DELETE FROM runs WHERE key = ?', keyOf(to));
  for (const table of ['runs', 'blobs', 'logs'])
    db.run(`UPDATE OR REPLACE ${table} SET key = ? WHERE key = ?`, keyOf(to), keyOf(from));
  // Other objects read these outputs, and must not see them vanish.
  for (const id of outputSecretsOf(db, from)) {
    const row = readRow(db, id);
    if (row?.content?.kind === 'Secret') writeRow(db, id, { ...row, content: { ...row.content, owner: keyOf(to) } });
  }
  forget(db, from);
  db.announce(idOf('Terraform', to));
}
