// The changes of a plan that only undo what somebody has done outside the engine.
import { type Change, type Difference, differencesIn, formatAttribute } from '../../engine/formats/attributes.ts';
import type { PlanContent, PlannedChange } from '../../engine/formats/plan-json.ts';
import { covers } from '../../plan/guardrails/patterns.ts';
import { canonicalJson, isRecord } from '../../support/json.ts';

/** Whether the change gives a resource that was deleted the very values that it had. */
const createsAsBefore = (planned: Change, drift: Change): boolean =>
  !differencesIn({ ...planned, before: drift.before }).some(({ unknown, after }) => !unknown && after !== undefined);

/** The attributes that the change sets back to the value that they had before they drifted. */
function setBack(planned: Change, drift: Change): string[] {
  const earlier = new Map(
    differencesIn(drift).map(({ path, before }) => [formatAttribute(path), canonicalJson(before)]),
  );
  return differencesIn(planned).flatMap(({ path, after, unknown }) =>
    !unknown && earlier.get(formatAttribute(path)) === canonicalJson(after) ? formatAttribute(path) : [],
  );
}

/** The lists from which the change takes an element that was added, or to which it restores one that was removed. */
function listsSetBack(was: unknown, now: unknown, planned: unknown, path: Difference['path'] = []): string[] {
  if (isRecord(was) && isRecord(now) && isRecord(planned))
    return Object.keys(now).flatMap((key) => listsSetBack(was[key], now[key], planned[key], [...path, key]));
  if (!Array.isArray(now) || !Array.isArray(planned)) return [];
  const earlier: unknown[] = Array.isArray(was) ? was : [];
  const [before, drifted, after] = [earlier, now, planned].map((list) => new Set(list.map(canonicalJson)));
  const restores = earlier.map(canonicalJson).some((item) => !drifted?.has(item) && after?.has(item));
  // Where as many have gone as have come, an element was edited, and the plan may give it a value of its own.
  const takesOut =
    now.length > earlier.length && now.map(canonicalJson).some((item) => !before?.has(item) && !after?.has(item));
  if (restores || takesOut) return [formatAttribute(path)];
  return now.flatMap((item, index) => listsSetBack(earlier[index], item, planned[index], [...path, index]));
}

export function repairsIn(
  { changes, drift }: Pick<PlanContent, 'changes' | 'drift'>,
  ignored: string[],
): PlannedChange[] {
  const counts = (path: string) => !ignored.some((pattern) => covers(pattern, path));
  return changes.filter(({ address, action, change }) => {
    const drifted = drift.get(address);
    if (!drifted || !counts(address)) return false;
    if (action === 'create') return createsAsBefore(change, drifted);
    if (action === 'delete' || action === 'forget') return false;
    const paths = [...setBack(change, drifted), ...listsSetBack(drifted.before, drifted.after, change.after)];
    return paths.some((path) => counts(`${address}.${path}`));
  });
}
