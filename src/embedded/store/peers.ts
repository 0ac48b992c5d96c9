// What one object may have to know of the others in its data folder.

import { idOf, keyOf, nameFromKey, type ObjectName } from '../../model/objects.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import type { Peer } from '../../plan/conflicts/peers.ts';
import { type Database, folderHasVanished, manifestIsMissing, stateField } from './database.ts';
import { readRow } from './objects.ts';

const peersWhere = (db: Database, condition: string, ...values: (string | null)[]): Peer[] =>
  db
    .all<{ key: string; body: string }>(`SELECT key, body FROM ledgers WHERE ${condition}`, ...values)
    .map(({ key, body }) => ({ ...nameFromKey(key), ledger: JSON.parse(body) }));

export const peersOn = (db: Database, name: ObjectName, { location, lineage }: SeenState): Peer[] =>
  peersWhere(
    db,
    `(${stateField('location')} = ? OR ${stateField('lineage')} = ?) AND key != ?`,
    location ?? null,
    lineage || null,
    keyOf(name),
  );

/** Those that have a resource in common with the object. */
export const overlapping = (db: Database, name: ObjectName): Peer[] =>
  peersWhere(db, 'key IN (SELECT other FROM overlaps WHERE key = ?)', keyOf(name));

const keysOfObjects = "SELECT substr(id, length('Terraform/') + 1) FROM objects";

export function departed(db: Database): Peer[] {
  const keys = `${keysOfObjects} WHERE ${manifestIsMissing} UNION ${keysOfObjects} WHERE ${folderHasVanished}`;
  return peersWhere(db, `key IN (${keys})`).map((peer) => ({
    ...peer,
    piped: readRow(db, idOf('Terraform', peer))?.baseDir !== undefined,
  }));
}
