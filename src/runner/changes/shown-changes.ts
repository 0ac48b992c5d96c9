// A plan by resource and attribute, with nothing secret left in it.
import { type Difference, differencesIn, formatAttribute } from '../../engine/formats/attributes.ts';
import type { PlannedChange } from '../../engine/formats/plan-json.ts';
import { type Masks, mask, redactAddress } from '../../masking/masks.ts';
import type { AttributeChange, ShownChange, ShownValue } from '../../model/changes.ts';
import type { ChangeAction } from '../../model/records/plan.ts';
import { isRecord, leavesOf, toJson } from '../../support/json.ts';

const limits = { attributes: 200, valueLength: 4000, totalLength: 32 * 2 ** 20 };

const reasons: Record<string, string> = {
  replace_because_tainted: 'It is tainted.',
  replace_by_request: 'Its replacement was asked for.',
  replace_by_triggers: 'Something in its replace_triggered_by has changed.',
  delete_because_no_resource_config: 'It is no longer in the code.',
  delete_because_no_module: 'Its module is no longer in the code.',
  delete_because_wrong_repetition: 'Its count or for_each has been added or removed.',
  delete_because_count_index: 'Its index is past count.',
  delete_because_each_key: 'Its key is no longer in for_each.',
  delete_because_no_move_target: 'It was moved to an address that is not in the code.',
};

/** The engine marks a value as sensitive where the code does, and not in the attributes that a provider copies it to. */
function sensitiveValues(differences: Difference[]): Set<string> {
  const marked = differences.flatMap(({ sensitive, before, after }) => (sensitive ? leavesOf([before, after]) : []));
  return new Set(marked.filter((text) => text.length > 3));
}

/** A value as JSON. Masking its strings one by one keeps it JSON, but for numbers. */
function maskedJson(value: unknown, masks: Masks): string {
  if (typeof value === 'string') return JSON.stringify(masks.value(value));
  if (Array.isArray(value)) return `[${value.map((item) => maskedJson(item, masks)).join()}]`;
  if (!isRecord(value)) return masks.value(toJson(value));
  const entries = Object.entries(value).map(
    ([key, item]) => `${JSON.stringify(masks.key(key))}:${maskedJson(item, masks)}`,
  );
  return `{${entries.join()}}`;
}

/** A resource's own attributes are named by its provider. Further in, a name may be the key of a map. */
const maskedPath = (path: Difference['path'], action: ChangeAction, masks: Masks) =>
  formatAttribute(
    path.map((key, depth) => (typeof key === 'string' && (depth || action === 'output') ? masks.key(key) : key)),
  );

export function shownChanges(changes: PlannedChange[], masks: Masks): ShownChange[] {
  let room = limits.totalLength;

  return changes.map(({ address, action, movedFrom, reason, change }) => {
    const all = differencesIn(change).toSorted((a, b) => Number(b.forces) - Number(a.forces));
    const copies = sensitiveValues(all);
    const shown = (value: unknown, sensitive: boolean): ShownValue | undefined => {
      if (value === undefined) return undefined;
      if (sensitive || leavesOf(value).some((leaf) => copies.has(leaf))) return { hidden: 'sensitive' };
      // Redacted before it is shortened, so that the cut leaves no part of a secret.
      const text = maskedJson(value, masks);
      if (text === `"${mask}"` || text === mask) return { hidden: 'sensitive' };
      room -= Math.min(text.length, limits.valueLength);
      return { text: text.length > limits.valueLength ? `${text.slice(0, limits.valueLength)}…` : text };
    };
    const kept = all.filter(({ forces }, index) => index < limits.attributes && (room > 0 || forces));
    const attributes = kept.map(
      ({ path, before, after, unknown, sensitive, forces }): AttributeChange => ({
        path: maskedPath(path, action, masks),
        before: shown(before, sensitive),
        after:
          unknown && !sensitive ? { hidden: 'unknown' } : unknown ? { hidden: 'sensitive' } : shown(after, sensitive),
        forces: forces || undefined,
      }),
    );
    room -= 60 * attributes.length;
    return {
      address: redactAddress(address, masks.text),
      action,
      movedFrom: movedFrom && redactAddress(movedFrom, masks.text),
      reason: reason && Object.hasOwn(reasons, reason) ? reasons[reason] : undefined,
      attributes,
      omitted: all.length - kept.length || undefined,
    };
  });
}
