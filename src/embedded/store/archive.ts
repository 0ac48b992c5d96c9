// What a data folder remembers of `--archive` and `--keep-applies`, and the runs that wait for the archive.

import { gunzipSync, gzipSync } from 'node:zlib';
import type { Spool } from '../../archive/delivery.ts';
import type { Retention } from '../../plan/history/retention.ts';
import { type Database, readMeta, writeMeta } from './database.ts';

export interface RecordOptions {
  /** `false` turns the archive off. */
  archive?: string | false;
  keepApplies?: number;
}

export const archiveOf = (db: Database): string | undefined => readMeta(db, 'archive');

export const isCaughtUp = (db: Database): boolean => readMeta(db, 'archiveCaughtUp') === archiveOf(db);

export function setCaughtUp(db: Database, location: string): void {
  db.transaction(() => archiveOf(db) === location && writeMeta(db, 'archiveCaughtUp', location));
}

/** They hold until they are given again: a command that leaves one out must not cost a record. */
export function rememberRecordOptions(db: Database, { archive, keepApplies }: RecordOptions): void {
  if (keepApplies) writeMeta(db, 'keepApplies', String(keepApplies));
  if (archive === undefined || (archive || undefined) === archiveOf(db)) return;
  db.transaction(() => {
    db.run("DELETE FROM meta WHERE name IN ('archive', 'archiveCaughtUp')");
    if (archive) writeMeta(db, 'archive', archive);
  });
}

export const retentionOf = (db: Database): Retention => ({
  applies: Number(readMeta(db, 'keepApplies') ?? 100),
  others: 20,
  holdsApplies: !isCaughtUp(db),
});

/** Waiting runs are among the blobs, by their ID, under a key that no object can have: it has no slash. */
const spoolKey = 'archive';

export const spoolOf = (db: Database): Spool => ({
  async put(entry) {
    db.run('INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)', spoolKey, entry.record.id, gzipSync(JSON.stringify(entry)));
  },
  ids: async () =>
    db.all<{ hash: string }>('SELECT hash FROM blobs WHERE key = ? ORDER BY rowid', spoolKey).map(({ hash }) => hash),
  async read(id) {
    const row = db.get<{ content: ArrayBuffer }>('SELECT content FROM blobs WHERE key = ? AND hash = ?', spoolKey, id);
    try {
      return row && JSON.parse(gunzipSync(row.content).toString());
    } catch {
      return undefined;
    }
  },
  async remove(id) {
    db.run('DELETE FROM blobs WHERE key = ? AND hash = ?', spoolKey, id);
  },
});
