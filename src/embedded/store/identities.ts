// Which objects have a resource in common. Both tables follow from the ledgers.

import { idOf, isSelectedBy, keyOf, nameFromKey, type ObjectName } from '../../model/objects.ts';
import { unpackIdentities } from '../../plan/ownership/identity.ts';
import type { Database } from './database.ts';

const othersOf = (db: Database, key: string): string[] =>
  db.all<{ other: string }>('SELECT other FROM overlaps WHERE key = ?', key).map(({ other }) => other);

/** Call it in a transaction. Those that have shared a resource with the object, or do now, are told. */
export function writeIdentities(db: Database, name: ObjectName, packed: string | undefined): void {
  const key = keyOf(name);
  const before = othersOf(db, key);
  for (const other of before) db.run('DELETE FROM overlaps WHERE key = ? AND other = ?', other, key);
  for (const table of ['identities', 'overlaps']) db.run(`DELETE FROM ${table} WHERE key = ?`, key);
  db.run(
    'INSERT OR IGNORE INTO identities SELECT ?, value FROM json_each(?)',
    key,
    JSON.stringify(unpackIdentities(packed)),
  );
  const now = db
    .all<{ key: string }>(
      'SELECT DISTINCT other.key FROM identities own CROSS JOIN identities other USING (hash) WHERE own.key = ?',
      key,
    )
    .flatMap((row) => (row.key !== key && nameFromKey(row.key).namespace === name.namespace ? row.key : []));
  for (const other of now) db.run('INSERT INTO overlaps VALUES (?1, ?2), (?2, ?1)', key, other);
  for (const other of new Set([...before, ...now])) db.announce(idOf('Terraform', nameFromKey(other)));
}

/** The index of each object's resources, one at a time, so that memory does not grow with their number. */
export async function* readIndexes(db: Database, namespace: string | undefined) {
  const refs = db.all<{ key: string; hash: string | null }>(
    "SELECT key, json_extract(body, '$.index.blob.hash') AS hash FROM ledgers ORDER BY key",
  );
  for (const { key, hash } of refs) {
    const object = nameFromKey(key);
    const row =
      isSelectedBy({ namespace }, object) &&
      db.get<{ lines: string }>(
        'SELECT CAST(content AS TEXT) AS lines FROM blobs WHERE key = ? AND hash = ?',
        key,
        hash,
      );
    if (row) yield { object, lines: row.lines };
  }
}
