// The engine's output during an apply, in a file that outlasts the runner.
import * as fs from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { createsIn } from '../../../engine/formats/journal.ts';
import type { PlanSummary } from '../../../model/records/plan.ts';
import type { RunnerHost } from '../../host.ts';

const folderOf = ({ privateDir }: RunnerHost) => join(privateDir, 'journal');

export const dropJournals = (host: RunnerHost): void => fs.rmSync(folderOf(host), { recursive: true, force: true });

/** A longer one is not read: it has outgrown the space reserved for it, so lines may be missing. */
const journalLimit = 64 * 2 ** 20;

/** A change takes about 1.5 kB, and half of one more for every ten seconds. */
const room = { fixed: 4 * 2 ** 20, perChange: 8 * 2 ** 10, least: 4096 };

/** The file is filled with zero bytes, over which the engine writes. So a disk that fills up refuses none of its lines. */
export function openJournal(host: RunnerHost, job: string, { counts }: PlanSummary): string {
  const file = join(folderOf(host), job);
  fs.mkdirSync(folderOf(host), { recursive: true });
  const wanted = Object.values(counts).reduce((bytes, count) => bytes + count * room.perChange, room.fixed);
  // Most of the free space is left for state.
  const { bavail, bsize, blocks } = fs.statfsSync(folderOf(host));
  const spare = blocks ? Math.max(Math.floor((bavail * bsize) / 16), room.least) : wanted;
  fs.writeFileSync(file, Buffer.alloc(Math.min(wanted, spare, journalLimit)), { mode: 0o600 });
  return file;
}

/** Nothing, if the file went with its pod, or if the machine has restarted and may have lost the file's end. */
export function readJournal(host: RunnerHost, job: string): ReturnType<typeof createsIn> {
  const file = join(folderOf(host), job);
  const { mtimeMs = 0, size = 0 } = fs.statSync(file, { throwIfNoEntry: false }) ?? {};
  return mtimeMs > Date.now() - uptime() * 1000 && size <= journalLimit ? createsIn(fs.readFileSync(file)) : undefined;
}
