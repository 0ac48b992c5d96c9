// Moves runs from a home's spool into the archive. A run leaves the spool only after the archive has it.
import type { ObjectName } from '../model/objects.ts';
import type { Run } from '../model/records/run.ts';
import { endedApply } from '../plan/history/retention.ts';
import { UserError } from '../support/errors.ts';
import { listRuns, writeEntry } from './layout.ts';
import { type Entry, entryOf, idOfApply, type RunReader } from './record.ts';
import { openStore } from './stores/open.ts';
import type { Store } from './stores/store.ts';

/** Whole copies of the runs that wait for the archive. It is apart from their objects, so those can be pruned, renamed or deleted. */
export interface Spool {
  /** It leaves an entry with the same ID as it is. */
  put(entry: Entry): Promise<void>;
  ids(): Promise<string[]>;
  /** Nothing, if it is gone or damaged. */
  read(id: string): Promise<Entry | undefined>;
  remove(id: string): Promise<void>;
}

export interface ArchiveHome {
  location(): string | undefined;
  spool: Spool;
  reader: RunReader;
  /** Every object's runs, read as they are asked for. */
  histories(): Iterable<{ object: ObjectName; runs: Run[] }>;
  /** Whether the applies from before this archive was named have been looked for in it. Until then, history drops none. */
  isCaughtUp(): boolean;
  setCaughtUp(location: string): void;
}

export async function spoolRun({ spool, reader }: ArchiveHome, object: ObjectName, run: Run): Promise<void> {
  await spool.put(await entryOf(reader, object, run));
}

/** `known` has the IDs of runs that the archive holds, perhaps under an earlier name of their object. */
async function drain({ spool }: ArchiveHome, store: Store, known?: Set<string>): Promise<string[]> {
  const unreadable: string[] = [];
  for (const id of await spool.ids()) {
    const entry = await spool.read(id);
    if (!entry) {
      unreadable.push(id);
      continue;
    }
    if (!known?.has(id)) await writeEntry(store, entry);
    known?.add(id);
    await spool.remove(id);
  }
  return unreadable;
}

/** It goes round until nothing is missing, since a rename may move runs to an object that it has passed. */
async function catchUp(home: ArchiveHome, store: Store): Promise<void> {
  const known = new Set((await listRuns(store)).map(({ id }) => id));
  await drain(home, store, known);
  for (let again = true; again; ) {
    again = false;
    for (const { object, runs } of home.histories()) {
      const missing = runs.filter((run) => endedApply(run) && !known.has(idOfApply(run)));
      if (!missing.length) continue;
      for (const run of missing) await spoolRun(home, object, run);
      await drain(home, store, known);
      for (const run of missing) known.add(idOfApply(run));
      again = true;
    }
  }
}

/** One attempt to bring the archive up to date. With nothing to write, it does not touch the archive. */
export async function deliver(home: ArchiveHome): Promise<void> {
  const location = home.location();
  if (!location || (home.isCaughtUp() && !(await home.spool.ids()).length)) return;
  const store = await openStore(location, { create: true });
  if (!home.isCaughtUp()) {
    await catchUp(home, store);
    home.setCaughtUp(location);
  }
  const unreadable = await drain(home, store);
  // Another process may have delivered them meanwhile.
  const damaged = unreadable.length ? (await home.spool.ids()).filter((id) => unreadable.includes(id)) : [];
  if (damaged.length) throw new UserError(`The waiting copy of ${damaged.join(', ')} is damaged.`);
}
