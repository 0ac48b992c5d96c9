// Collects the applies for an audit from history and the archive, and notes what it knows to be missing.
import * as z from 'zod';
import type { Client, ObjectHistory } from '../../client/client.ts';
import { inParallel } from '../../client/in-parallel.ts';
import { isSelectedBy, keyOf, type ObjectName } from '../../model/objects.ts';
import { listSome } from '../../plan/describe.ts';
import { beganApply, mayLackApplies } from '../../plan/history/retention.ts';
import { structureIn } from '../../support/json.ts';
import type { Spool } from '../delivery.ts';
import { type Listed, listRuns } from '../layout.ts';
import { type ApplyRecord, recordOf } from '../record.ts';
import { openStore } from '../stores/open.ts';
import { type AuditFilter, isSince, select, timeOf } from './select.ts';

export interface Found {
  records: ApplyRecord[];
  /** The objects, as `namespace/name`, that have an apply from before the time that was asked for. */
  older: string[];
  /** The objects whose earlier applies may have been dropped. */
  cut?: string[];
  /** What could not be read. */
  gaps?: string[];
}

export type Query = Partial<ObjectName> & AuditFilter;

/** A path has the time at which its apply began, and the filter is about the end. */
const longestApplyMs = 7 * 86_400_000;

/** As much of a record as an audit relies on. */
const readable = z.object({
  format: z.literal(1),
  id: z.string(),
  namespace: z.string(),
  name: z.string(),
  number: z.int(),
  result: z.string(),
  revision: z.string(),
  startedAt: z.iso.datetime(),
  finishedAt: z.iso.datetime(),
  approvers: z.array(z.object({ by: z.string() })),
  changes: z.array(z.object({ action: z.string(), address: z.string(), movedFrom: z.string().optional() })),
});

function parseRecord(content: Buffer): ApplyRecord | undefined {
  const stored = structureIn(content.toString());
  if (!readable.safeParse(stored).success) return undefined;
  const { format, ...record } = stored as ApplyRecord & { format: 1 };
  return record;
}

/** `choose` picks from the listing the runs that are worth reading. */
export async function fromArchive(location: string, query: Query, choose = (runs: Listed[]) => runs): Promise<Found> {
  const store = await openStore(location);
  const listed = await listRuns(store, query);
  const isOld = ({ at }: { at: number }) => !isSince(at + longestApplyMs, query.since);
  const wanted = choose(listed.filter((run) => !isOld(run)));
  const records = await inParallel(wanted, async ({ path }) => parseRecord(await store.read(path)));
  const damaged = wanted.filter((_, index) => !records[index]).map(({ path }) => path);
  return {
    records: records.filter((record) => record !== undefined),
    older: listed.filter(isOld).map(({ object }) => object),
    gaps: damaged.length ? [`In the archive, these are damaged or of a newer nigari: ${listSome(damaged, 5)}.`] : [],
  };
}

/** The runs that wait for the archive. Their objects may be gone. */
export async function fromSpool(spool: Spool, query: Query): Promise<Found> {
  const found: Found = { records: [], older: [] };
  for (const id of await spool.ids()) {
    const record = (await spool.read(id))?.record;
    if (record && isSelectedBy(query, record)) found.records.push(record);
  }
  return found;
}

export async function fromHistory(client: Client, query: Query): Promise<Found> {
  const histories = await client.histories(query);
  const applies = histories.flatMap(({ object, runs }) => runs.filter(beganApply).map((run) => ({ object, run })));
  const isRecent = ({ run }: (typeof applies)[number]) => isSince(run.finishedAt ?? Date.now(), query.since);
  // On a cluster the whole list of changes is in a Secret, which a viewer may not read. The record then says what it lacks.
  const reader: Pick<Client, 'readBlob'> = { readBlob: (...args) => client.readBlob(...args).catch(() => undefined) };
  const isCut = ({ runs, hasApplied }: ObjectHistory) => mayLackApplies(runs, hasApplied);
  return {
    records: await inParallel(applies.filter(isRecent), ({ object, run }) => recordOf(reader, object, run)),
    older: applies.filter((apply) => !isRecent(apply)).map(({ object }) => keyOf(object)),
    cut: histories.filter(isCut).map(({ object }) => keyOf(object)),
  };
}

/** History goes first among the sources, since it has a renamed object's applies under its present name. */
export function auditOf(sources: Found[], filter: AuditFilter) {
  const records = sources.flatMap((source) => source.records);
  const { items, unsure } = select(records, filter);
  const reachesBack = (record: ApplyRecord) =>
    record.firstApply || record.number === 1 || !isSince(timeOf(record), filter.since);
  const whole = new Set([...sources.flatMap(({ older }) => older), ...records.filter(reachesBack).map(keyOf)]);
  const cut = sources.flatMap((source) => source.cut ?? []).filter((object) => !whole.has(object));
  const partial = unsure.map((record) => `${keyOf(record)} run ${record.number}`);
  const gaps = [
    ...sources.flatMap((source) => source.gaps ?? []),
    ...(cut.length ? [`Earlier applies of ${listSome(cut, 10)} may be missing: older runs are no longer kept.`] : []),
    ...(partial.length ? [`Only the first changes could be read and searched for ${listSome(partial, 10)}.`] : []),
  ];
  return { items, gaps };
}
