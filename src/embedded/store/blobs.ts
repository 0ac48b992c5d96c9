// Blobs in the database. SQLite holds a row several times over while it writes it, so a large blob takes several rows:
// `<hash>`, `<hash>+0001` and so on.

import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { BlobRef, Blobs } from '../../model/records/blobs.ts';
import { sha256 } from '../../support/hash.ts';
import { hashOfParts, partBytes, partsOf } from '../../support/large/bytes.ts';
import type { Database } from './database.ts';
import { fromStored, toStored } from './encryption.ts';

const rowsOfBlob = "FROM blobs WHERE key = ?1 AND hash BETWEEN ?2 AND ?2 || '+9999'";

export const hasBlob = (db: Database, name: ObjectName, { hash }: BlobRef): boolean =>
  db.get('SELECT 1 FROM blobs WHERE key = ? AND hash = ?', keyOf(name), hash) !== undefined;

export const blobsOf = (db: Database, name: ObjectName): Blobs => ({
  async put(kind, content) {
    const ref = { kind, hash: hashOfParts(partsOf(content)) };
    const stored = toStored(db, kind, content);
    // One that is there may be in clear, or under a key that is gone.
    if (stored === content && hasBlob(db, name, ref)) return ref;
    // `search` reads an index straight from its row.
    const parts = kind === 'index' || !stored.length ? [stored.subarray()] : partsOf(stored, 2 * partBytes);
    db.transaction(() => {
      db.run(`DELETE ${rowsOfBlob}`, keyOf(name), ref.hash);
      let index = 0;
      for (const part of parts) {
        const suffix = index ? `+${String(index).padStart(4, '0')}` : '';
        db.run('INSERT INTO blobs VALUES (?, ?, ?)', keyOf(name), ref.hash + suffix, part);
        index += 1;
      }
    });
    return ref;
  },
  get: async (ref) => readBlob(db, name, ref),
});

export function readBlob(db: Database, name: ObjectName, { hash }: BlobRef): Buffer | undefined {
  const rows = db.all<{ content: ArrayBuffer }>(`SELECT content ${rowsOfBlob} ORDER BY hash`, keyOf(name), hash);
  const content = rows.length ? fromStored(Buffer.concat(rows.map((row) => Buffer.from(row.content)))) : undefined;
  // One that cannot be decrypted stays, since another account may have the key.
  if (!content || sha256(content) === hash) return content;
  db.run(`DELETE ${rowsOfBlob}`, keyOf(name), hash);
  return undefined;
}
