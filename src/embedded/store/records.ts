// Ledgers, history, blobs and logs in the database.

import { idOf, keyOf, type ObjectName } from '../../model/objects.ts';
import { emptyLedger, inUse, type Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { stateInUse } from '../../plan/conflicts/peers.ts';
import { expiredRuns } from '../../plan/history/retention.ts';
import { isOldCopy } from '../../plan/state/state-check.ts';
import type { Records, Stored } from '../../reconcile/ports.ts';
import { retentionOf } from './archive.ts';
import { blobsOf, hasBlob } from './blobs.ts';
import type { Database } from './database.ts';
import { handOver } from './hand-over.ts';
import { writeIdentities } from './identities.ts';
import { departed, overlapping, peersOn } from './peers.ts';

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
    db.run(
      `DELETE FROM blobs WHERE key = ? AND substr(hash, 1, 64) ${notIn}`,
      key,
      JSON.stringify(blobs.map(({ hash }) => hash)),
    );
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
