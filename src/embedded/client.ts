import { mkdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Client, Details, ObjectHistory, RequestKind } from '../client/client.ts';
import { joinRuns } from '../client/runs.ts';
import { isSelectedBy, keyOf, type ObjectName, terraformApiVersion } from '../model/objects.ts';
import { ownLedger } from '../model/records/ledger.ts';
import { hasVanished, proposedIn } from '../model/sets.ts';
import { withApprover } from '../plan/approval/approval.ts';
import { beganApply, endedApply } from '../plan/history/retention.ts';
import { UserError } from '../support/errors.ts';
import { flatMapInSlices } from '../support/slices.ts';
import { timestamp } from '../support/time.ts';
import { archiveQueue, startArchiving } from './archive.ts';
import { isAttended } from './manifests/scope.ts';
import type { RunnerPool } from './runners/pool.ts';
import { archiveOf, isCaughtUp } from './store/archive.ts';
import { blobsOf } from './store/blobs.ts';
import type { Database } from './store/database.ts';
import { readIndexes } from './store/identities.ts';
import {
  forget,
  readTerraform,
  terraformNames,
  writeCanceller,
  writeControl,
  writeSuspend,
  writeUnlock,
} from './store/objects.ts';
import { readHistory, readLog, readStored, storedRuns } from './store/records.ts';
import { currentView } from './store/views.ts';

export function readDetails(db: Database, name: ObjectName): Details | undefined {
  const found = readTerraform(db, name);
  if (!found) return undefined;
  const { object, row } = found;
  const { facts, status, retired } = currentView(db, object);
  const { labels, annotations } = object;
  const metadata = {
    name: object.name,
    namespace: object.namespace,
    generation: object.generation,
    creationTimestamp: timestamp(row.createdAt),
    labels,
    annotations,
  };
  const resource = { apiVersion: terraformApiVersion, kind: 'Terraform' as const, metadata, spec: object.spec, status };
  return { resource, object, ledger: ownLedger(facts.ledger), approval: facts.approval, retired };
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under a number that has no name.
    return `uid ${process.getuid?.()}`;
  }
}

function refuseUnlessGone(db: Database, name: ObjectName): void {
  const found = readTerraform(db, name);
  if (!found) return;
  const { object, row } = found;
  const isKept = object.problem?.reason !== 'ManifestMissing' && !hasVanished(object) && !proposedIn(object);
  if (isKept && row.set)
    throw new UserError(
      `The folder ${object.spec.path} gives ${object.name}. Remove or exclude it first, or it would come back.`,
    );
  if (isKept) throw new UserError(`${row.file} defines ${object.name}. Remove it there first, or it would come back.`);
  if (currentView(db, object).facts.job?.state === 'running')
    throw new UserError(`A job is still running for ${object.name}. Delete it when that has ended.`);
}

async function keepLastSnapshot(db: Database, name: ObjectName): Promise<string | undefined> {
  const [last] = readStored(db, name).ledger.snapshots ?? [];
  const content = last && (await blobsOf(db, name).get(last.blob));
  if (!content) return undefined;
  const file = join(db.dir, 'snapshots', name.namespace, `${name.name}.tfstate`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode: 0o600 });
  return file;
}

function historiesIn(db: Database, within: Partial<ObjectName>): Promise<ObjectHistory[]> {
  const names = terraformNames(db).filter((object) => isSelectedBy(within, object));
  return flatMapInSlices(names, (object) => {
    const details = readDetails(db, object);
    if (!details) return [];
    return [
      { object, runs: joinRuns(details, readHistory(db, object)), hasApplied: Boolean(details.ledger.lastAttempt) },
    ];
  });
}

/** Copies for the archive an apply that no controller has recorded, and those that the archive may not have been given. */
async function spoolBeforeDeletion(db: Database, name: ObjectName): Promise<void> {
  const details = readDetails(db, name);
  const unrecorded = readStored(db, name).ledger.claim?.kind === 'apply' ? details?.ledger.run : undefined;
  const runs = [...(unrecorded ? [unrecorded] : []), ...(isCaughtUp(db) ? [] : storedRuns(db, name))];
  for (const run of runs.filter(endedApply)) await archiveQueue(db).add(name, run);
}

/** There is room for one approval, so the last has to be in the ledger before the next replaces it. */
function countApproval(db: Database, name: ObjectName): void {
  const { ledger, approval } = readStored(db, name);
  const counted = withApprover(ledger, approval, Date.now());
  if (counted !== ledger)
    db.run('UPDATE ledgers SET version = version + 1, body = ? WHERE key = ?', JSON.stringify(counted), keyOf(name));
}

export interface ClientOptions {
  pool: RunnerPool;
  engine?: string;
  onNote(line: string): void;
  /** Who approves and cancels, if not the account that runs this process. */
  user?: string;
  /** Leaves requests for a controller to take up, for a caller that does not wait for their answers. */
  filesOnly?: boolean;
}

export function embeddedClient(db: Database, options: ClientOptions): Client {
  const loadController = () => import('./temporary-controller.ts');
  let open: { name: ObjectName; kind: RequestKind } | undefined;
  let stopController: (() => Promise<void>) | undefined;
  let fault: unknown;
  let removed = false;
  const user = () => options.user ?? currentUser();

  /** An `up` that was there when the request was filed may have ended since. */
  async function ensureController(): Promise<void> {
    if (fault) throw fault;
    if (!open || stopController || isAttended(db, open.name)) return;
    stopController = (await loadController()).startTemporaryController(db, open.name, open.kind, {
      ...options,
      onEvent(event) {
        if (event.type === 'error') fault = event.error;
      },
    });
  }

  return {
    defaultNamespace: 'default',
    list: (namespace) =>
      flatMapInSlices(
        terraformNames(db).filter((name) => isSelectedBy({ namespace }, name)),
        (name) => [readDetails(db, name)?.resource ?? []].flat(),
      ),
    readManifests: async () => (await loadController()).syncManifests(db),
    get: async (name) => readDetails(db, name),
    history: async (object) => readHistory(db, object),
    histories: (within) => historiesIn(db, within),
    readBlob: (object, ref) => blobsOf(db, object).get(ref),
    readLog: async (object, job, offset) => readLog(db, object, job, offset),
    changedSince: async (object, run) => (await loadController()).changedSince(db, object, run, options),
    user: async () => user(),
    async approve(object, approval) {
      const given = { ...approval, by: user(), at: Date.now() };
      db.transaction(() => {
        countApproval(db, object);
        writeControl(db, object, 'approval', JSON.stringify(given));
        // A rollout refers to a preview, which a later command may replace before any controller has counted it.
        if (given.rollout) countApproval(db, object);
      });
      return given;
    },
    indexes: (namespace) => readIndexes(db, namespace),
    setSuspended: async (object, suspended) => writeSuspend(db, object, suspended),
    async forceUnlock(object, lockId) {
      // An edit of `tfstate` that is read later would end the override at once.
      (await loadController()).syncManifests(db);
      writeUnlock(db, object, lockId);
    },
    async remove(object) {
      (await loadController()).syncManifests(db);
      refuseUnlessGone(db, object);
      const kept = await keepLastSnapshot(db, object);
      const lost = archiveOf(db) ? 0 : storedRuns(db, object).filter(beganApply).length;
      await spoolBeforeDeletion(db, object);
      removed = true;
      db.transaction(() => {
        refuseUnlessGone(db, object);
        forget(db, object);
      });
      return [
        'Its resources and state are left as they are.',
        ...(lost
          ? [`There is no --archive, so the record of its ${lost === 1 ? 'apply' : `${lost} applies`} is gone.`]
          : []),
        ...(kept ? [`Its last snapshot is in ${kept}.`] : []),
      ].join(' ');
    },
    async request(name, kind, token) {
      if (!options.filesOnly && !isAttended(db, name)) options.pool.warm();
      // The edit that prompted the request may be newer than what a running `up` has read.
      (await loadController()).syncManifests(db);
      if (!readTerraform(db, name)) return;
      if (kind === 'cancel') writeCanceller(db, name, { job: token, by: user() });
      writeControl(db, name, kind, token);
      if (!options.filesOnly) open = { name, kind };
      await ensureController();
    },
    attended: async (name) => Boolean(stopController) || isAttended(db, name),
    async nextChange() {
      await setTimeout(25);
      await ensureController();
    },
    async close() {
      await stopController?.();
      options.pool.close();
      if (stopController || removed) await (await startArchiving(db, options.onNote))?.finish();
    },
  };
}
