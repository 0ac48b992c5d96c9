// A runner process. It takes jobs from its parent, and records each result in the database itself.

import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { basicEnv } from '../../engine/cli/environment.ts';
import { maybeSecret } from '../../model/credentials.ts';
import { cancelled } from '../../model/job.ts';
import { idOf, keyOf } from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import { createLog } from '../../runner/output/log.ts';
import { runJob } from '../../runner/run-job.ts';
import { openContentStore } from '../../source/content-store.ts';
import { messageOf } from '../../support/errors.ts';
import { keepHeapSmall } from '../../support/process/heap.ts';
import { identify } from '../../support/process/identity.ts';
import { blobsOf } from '../store/blobs.ts';
import { type Database, hasDatabase, openDatabase } from '../store/database.ts';
import { encryptFromNowOn } from '../store/encryption.ts';
import type { Assignment, Report } from './pool.ts';

const cancelPollMs = 200;
const logFlushMs = 200;
const logLimit = 8 * 2 ** 20;

let database: Database | undefined;
let onTerminate: () => void = () => process.exit();

function report(message: Report): void {
  // The parent may be gone; that is no reason to stop.
  if (process.connected) process.send?.(message, () => {});
}

/** A full disk must not end the one process that knows what the engine has done. */
function tryTo(write: () => unknown): boolean {
  try {
    write();
    return true;
  } catch {
    return false;
  }
}

async function recordResult(db: Database, write: () => void): Promise<void> {
  for (let told = false; hasDatabase(db.dir); await setTimeout(250)) {
    try {
      return db.transaction(write);
    } catch (error) {
      if (!told) report({ type: 'stalled', message: messageOf(error) });
      told = true;
    }
  }
}

async function work({ dataDir, job, env }: Assignment): Promise<void> {
  database ??= openDatabase(dataDir);
  const db = database;
  const key = keyOf(job.object);
  const { decryption, terragrunt } = job.inputs;
  if (decryption || terragrunt?.encrypted || terragrunt?.encryptedEndings) tryTo(() => encryptFromNowOn(db));
  const stopping = new AbortController();
  // A service manager signals the engine too, and a second signal would make it quit without saving state.
  onTerminate = () => job.kind === 'plan' && stopping.abort();

  const lookOut = setInterval(() => {
    const asked = () => db.get('SELECT 1 FROM jobs WHERE id = ? AND cancelled', job.id);
    tryTo(() => asked() && stopping.abort(new Failure(cancelled.reason, cancelled.message)));
  }, cancelPollMs);

  let offset = 0;
  const writeLog = (text: string) => {
    if (tryTo(() => db.run('INSERT INTO logs VALUES (?, ?, ?, ?)', key, job.id, offset, text))) offset += text.length;
    report({ type: 'log', text });
  };
  const log = createLog(logLimit, logFlushMs, writeLog);
  const store = openContentStore(join(db.dir, 'content'));

  const result = await runJob(job, {
    workDir: join(db.dir, 'work', key),
    privateDir: join(db.dir, 'private', key),
    stateDir: join(db.dir, 'state', key),
    providersDir: join(db.dir, 'providers'),
    env: { ...basicEnv(process.env), ...env },
    secrets: Object.entries(env).flatMap(([name, value]) => (maybeSecret(name) ? [value] : [])),
    blobs: blobsOf(db, job.object),
    source: async (digest) => (store.has(digest) ? { ...store, tree: store.readTree(digest) } : undefined),
    log: log.add,
    async beginApply() {
      if (!db.run('UPDATE jobs SET began = 1 WHERE id = ?', job.id)) throw new Error('The job was withdrawn.');
    },
    async note(stateReport) {
      db.run('UPDATE jobs SET findings = ? WHERE id = ?', JSON.stringify(stateReport), job.id);
    },
    onEngineStart: (pid) =>
      tryTo(() => db.run('UPDATE jobs SET engine = ? WHERE id = ?', identify(pid) ?? null, job.id)),
    signal: stopping.signal,
  });

  clearInterval(lookOut);
  const rest = log.end();
  const finish = () => {
    if (rest) db.run('INSERT INTO logs VALUES (?, ?, ?, ?)', key, job.id, offset, rest);
    db.run('UPDATE jobs SET result = ? WHERE id = ?', JSON.stringify(result), job.id);
    db.announce(idOf('Terraform', job.object));
  };
  await recordResult(db, finish);
  if (rest) report({ type: 'log', text: rest });
  onTerminate = () => process.exit();
  report({ type: 'done' });
}

keepHeapSmall();
process.on('SIGTERM', () => onTerminate());
process.on('message', (assignment: Assignment) => void work(assignment));
