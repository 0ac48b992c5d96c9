// Which applies an audit lists, and in what order.
import { keyOf } from '../../model/objects.ts';
import type { ListedChange } from '../../model/records/plan.ts';
import { protects } from '../../plan/guardrails/patterns.ts';
import type { ApplyRecord } from '../record.ts';

export interface AuditFilter {
  since?: number;
  /** A pattern, as in `guardrails.protect`. */
  resource?: string;
}

export interface AuditItem extends ApplyRecord {
  /** The changes that the pattern names. */
  matched?: ListedChange[];
}

/** When the apply ended, or if it still runs, when it began. */
export const timeOf = ({ finishedAt, applyStartedAt, startedAt }: ApplyRecord): number =>
  Date.parse(finishedAt ?? applyStartedAt ?? startedAt);

/** Records have whole seconds, so the second in which `since` lies counts. */
export const isSince = (time: number, since = 0): boolean => time >= since - (since % 1000);

/** Reading a data source changes nothing. */
const changing = (pattern: string, changes: ListedChange[]) =>
  changes.filter(
    ({ action, address, movedFrom }) =>
      action !== 'read' && (protects(pattern, address) || (movedFrom !== undefined && protects(pattern, movedFrom))),
  );

/** Of two records of one apply, the earlier in the list counts, unless only the later has all of the changes. */
function distinct(records: ApplyRecord[]): ApplyRecord[] {
  const byId = new Map<string, ApplyRecord>();
  for (const record of records) {
    const first = byId.get(record.id);
    if (!first) byId.set(record.id, record);
    else if (first.omittedChanges && !record.omittedChanges)
      byId.set(record.id, { ...first, changes: record.changes, omittedChanges: undefined });
  }
  return [...byId.values()];
}

/** The archive has each try of a repeated failure. The last stands for all, as in history. */
function withoutRepeated(records: ApplyRecord[]): ApplyRecord[] {
  const named = ({ namespace, name, repeats, number, startedAt }: ApplyRecord) =>
    [namespace, name, repeats?.firstRun ?? number, repeats?.firstAt ?? startedAt].join();
  const last = new Map<string, number>();
  for (const record of records) last.set(named(record), Math.max(last.get(named(record)) ?? 0, record.number));
  return records.filter((record) => record.result !== 'failed' || record.number === last.get(named(record)));
}

/**
 * Newest first. `unsure` are the applies that the pattern does not match as far as their changes are known: they are
 * not listed, and the caller has to say so.
 */
export function select(records: ApplyRecord[], { since, resource }: AuditFilter) {
  const recent = withoutRepeated(distinct(records))
    .filter((record) => isSince(timeOf(record), since))
    .sort((a, b) => timeOf(b) - timeOf(a) || keyOf(a).localeCompare(keyOf(b)) || b.number - a.number);
  const items: AuditItem[] = [];
  const unsure: ApplyRecord[] = [];
  for (const record of recent) {
    const matched = resource === undefined ? undefined : changing(resource, record.changes);
    if (!matched || matched.length) items.push({ ...record, matched });
    else if (record.omittedChanges) unsure.push(record);
  }
  return { items, unsure };
}
