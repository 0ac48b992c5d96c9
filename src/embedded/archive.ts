// The archive's view of a data folder. The archive's own code is loaded only if the folder has one.
import type { ArchiveHome } from '../archive/delivery.ts';
import type { ArchiveQueue } from '../reconcile/ports.ts';
import { archiveOf, isCaughtUp, setCaughtUp, spoolOf } from './store/archive.ts';
import { blobsOf } from './store/blobs.ts';
import type { Database } from './store/database.ts';
import { terraformNames } from './store/objects.ts';
import { readLog, storedRuns } from './store/records.ts';

const archiveHome = (db: Database): ArchiveHome => ({
  location: () => archiveOf(db),
  spool: spoolOf(db),
  reader: {
    readBlob: (object, ref) => blobsOf(db, object).get(ref),
    readLog: async (object, job, offset) => readLog(db, object, job, offset),
  },
  *histories() {
    for (const object of terraformNames(db)) yield { object, runs: storedRuns(db, object) };
  },
  isCaughtUp: () => isCaughtUp(db),
  setCaughtUp: (location) => setCaughtUp(db, location),
});

export const archiveQueue = (db: Database): ArchiveQueue => ({
  async add(object, run) {
    if (archiveOf(db)) await (await import('../archive/delivery.ts')).spoolRun(archiveHome(db), object, run);
  },
});

/** Writes to the folder's archive until `finish`. There is nothing to start if it has none. */
export async function startArchiving(db: Database, onNote: (line: string) => void) {
  if (!archiveOf(db)) return undefined;
  const { startArchiver } = await import('../archive/archiver.ts');
  const archiver = startArchiver(archiveHome(db), {
    onProblem: (message) => onNote(`warning: ${message}`),
    onRecovery: onNote,
  });
  return {
    wake: archiver.wake,
    async finish(): Promise<void> {
      if (await archiver.finish()) return;
      onNote(`warning: What the archive lacks is in ${db.dir}. Keep that folder: the next "run" or "up" tries again.`);
    },
  };
}
