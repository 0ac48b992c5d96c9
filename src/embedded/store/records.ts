// Ledgers, history, blobs and logs in the database.

import { idOf, keyOf, type ObjectName } from '../../model/objects.ts';
import type { BlobRef, Blobs } from '../../model/records/blobs.ts';
import { emptyLedger, inUse, type Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { stateInUse } from '../../plan/conflicts/peers.ts';
import { expiredRuns } from '../../plan/history/retention.ts';
import { isOldCopy } from '../../plan/state/state-check.ts';
import type { Records, Stored } from '../../reconcile/ports.ts';
import { sha256 } from '../../support/hash.ts';
import { retentionOf } from './archive.ts';
import type { Database } from './database.ts';
import { fromStored, toStored } from './encryption.ts';
import { writeIdentities } from './identities.ts';
import { departed, handOver, overlapping, peersOn } from './peers.ts';

export function readStored(db: Database, name: ObjectName): Stored {
  const row = db.get<{ version: number; body: string }>('SELECT version, body FROM ledgers WHERE key = ?', keyOf(name));
  const given = db.get<{ approval: string | null }>('SELECT approval FROM controls WHERE key = ?', keyOf(name));
  return {
    ledger: row ? JSON.parse(row.body) : emptyLedger,
    version: row && String(row.version),
    approval: given?.approval ? JSON.parse(given.approval) : undefined,
  };
}

export const readHistory = (db: Database, name: ObjectName): Run[] =>
  db
    .all<{ body: string }>('SELECT body FROM runs WHERE key = ? ORDER BY number DESC', keyOf(name))
    .map(({ body }) => JSON.parse(body));

export const hasBlob = (db: Database, name: ObjectName, { hash }: BlobRef): boolean =>
  db.get('SELECT 1 FROM blobs WHERE key = ? AND hash = ?', keyOf(name), hash) !== undefined;

export const blobsOf = (db: Database, name: ObjectName): Blobs => ({
  async put(kind, content) {
    const ref = { kind, hash: sha256(content) };
    const stored = toStored(db, kind, content);
    // One that is there may be in clear, or under a key that is gone.
    if (stored !== content || !hasBlob(db, name, ref))
      db.run('INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)', keyOf(name), ref.hash, stored);
    return ref;
  },
  get: async (ref) => readBlob(db, name, ref),
});

export function readBlob(db: Database, name: ObjectName, { hash }: BlobRef): Buffer | undefined {
  const row = db.get<{ content: ArrayBuffer }>(
    'SELECT content FROM blobs WHERE key = ? AND hash = ?',
    keyOf(name),
    hash,
  );
  if (!row) return undefined;
  const content = fromStored(Buffer.from(row.content));
  // Another account may have the key, so it stays.
  if (!content) return undefined;
  if (sha256(content) === hash) return content;
  db.run('DELETE FROM blobs WHERE key = ? AND hash = ?', keyOf(name), hash);
  return undefined;
}

export function readLog(db: Database, name: ObjectName, job: string, offset: number): string {
  const sql = 'SELECT text FROM logs WHERE key = ? AND job = ? AND offset >= ? ORDER BY offset';
  return db
    .all<{ text: string }>(sql, keyOf(name), job, offset)
    .map(({ text }) => text)
    .join('');
}

export function createRecords(db: Database): Records {
  function collect(name: ObjectName, ledger: Ledger, endedJob: string | undefined): void {
    const key = keyOf(name);
    const history = readHistory(db, name);
    const expired = expiredRuns(ledger.run, history, retentionOf(db));
    for (const { number } of expired) db.run('DELETE FROM runs WHERE key = ? AND number = ?', key, number);
    const { blobs, jobs } = inUse(
      ledger,
      history.filter((run) => !expired.includes(run)),
    );
    const notIn = 'NOT IN (SELECT value FROM json_each(?))';
    db.run(`DELETE FROM blobs WHERE key = ? AND hash ${notIn}`, key, JSON.stringify(blobs.map(({ hash }) => hash)));
    db.run(`DELETE FROM logs WHERE key = ? AND job ${notIn}`, key, JSON.stringify(jobs));
    // A job that another process has prepared meanwhile cannot be claimed: this commit has outdated its version.
    if (endedJob) db.run('DELETE FROM jobs WHERE key = ?', key);
  }

  /** Those that have used the object's state, or do now, have to look again. */
  function announcePeers(name: ObjectName, before: Ledger, after: Ledger): void {
    const states = [stateInUse(before), stateInUse(after)];
    if (states[0]?.location === states[1]?.location && states[0]?.lineage === states[1]?.lineage) return;
    for (const peer of states.flatMap((state) => (state ? peersOn(db, name, state) : [])))
      db.announce(idOf('Terraform', peer));
  }

  function commit(object: ObjectName, version: string | undefined, ledger: Ledger, retired?: Run): boolean {
    const before = readStored(db, object);
    if (before.version !== version) return false;
    const key = keyOf(object);
    db.run('INSERT OR REPLACE INTO ledgers VALUES (?, ?, ?)', key, Number(version ?? 0) + 1, JSON.stringify(ledger));
    if (retired) db.run('INSERT OR REPLACE INTO runs VALUES (?, ?, ?)', key, retired.number, JSON.stringify(retired));
    if (!ledger.claim) collect(object, ledger, before.ledger.claim?.id);
    db.announce(idOf('Terraform', object));
    announcePeers(object, before.ledger, ledger);
    const identities = ledger.index?.identities || undefined;
    if (identities !== (before.ledger.index?.identities || undefined)) writeIdentities(db, object, identities);
    return true;
  }

  return {
    load: async (object) => readStored(db, object),
    commit: async (...change) => db.transaction(() => commit(...change)),
    peersOn: async (object, state) => peersOn(db, object, state),
    overlapping: async (object) => overlapping(db, object),
    departed: async () => departed(db),
    rename: async (from, object, version, ledger) =>
      db.transaction(() => {
        const stillGone = departed(db).some((peer) => keyOf(peer) === keyOf(from));
        const own = readStored(db, object);
        if (!stillGone || own.version !== version) return false;
        handOver(db, from, object, isOldCopy(stateInUse(own.ledger), from.ledger));
        return commit(object, version, ledger);
      }),
    hasBlob: async (object, ref) => hasBlob(db, object, ref),
    readBlob: (object, ref) => blobsOf(db, object).get(ref),
  };
}

export function storedRuns(db: Database, name: ObjectName): Run[] {
  const { run } = readStored(db, name).ledger;
  return [...(run ? [run] : []), ...readHistory(db, name)];
}
