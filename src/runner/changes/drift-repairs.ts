// The changes of a plan that only undo what somebody has done outside the engine.
import { type Change, differencesIn, formatAttribute } from '../../engine/formats/attributes.ts';
import type { PlanContent, PlannedChange } from '../../engine/formats/plan-json.ts';
import { covers } from '../../plan/guardrails/patterns.ts';
import { canonicalJson } from '../../support/json.ts';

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

export function repairsIn(
  { changes, drift }: Pick<PlanContent, 'changes' | 'drift'>,
  ignored: string[],
): PlannedChange[] {
  const counts = (path: string) => !ignored.some((pattern) => covers(pattern, path));
  return changes.filter(({ address, action, change }) => {
    const drifted = drift.get(address);
    if (!drifted || !counts(address)) return false;
    if (action === 'create') return createsAsBefore(change, drifted);
    return (
      action !== 'delete' &&
      action !== 'forget' &&
      setBack(change, drifted).some((path) => counts(`${address}.${path}`))
    );
  });
}
