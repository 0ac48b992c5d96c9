// The attributes of a plan's changes, within the size that one plan may take.
import { type Difference, formatAttribute } from '../../../engine/formats/attributes.ts';
import type { PlannedChange } from '../../../engine/formats/plan-json.ts';
import { type Masks, mask } from '../../../masking/masks.ts';
import type { AttributeChange, AttributeNote, ShownChange, ShownValue } from '../../../model/changes.ts';
import type { ChangeAction } from '../../../model/records/plan.ts';
import { isMarked, leavesOf } from '../../../support/json.ts';
import { aligner } from './align.ts';
import { type Edit, editsIn, hasSameValue, isSet, type Side } from './edits.ts';
import { compareStrings } from './strings.ts';
import { type Hiding, isSensitive, maskedJson, sensitiveValues, shownValue } from './values.ts';

/** In characters. New values and diffs may be `long` until the plan has taken `longUntil`, and then are `short` too. */
const limits = { attributes: 200, short: 4000, long: 200_000, longUntil: 8 * 2 ** 20, total: 32 * 2 ** 20 };

const hidden = JSON.stringify(mask);

/** A resource's own attributes are named by its provider. Further in, a name may be the key of a map. */
const maskedPath = (path: Difference['path'], action: ChangeAction, masks: Masks) =>
  formatAttribute(
    path.map((key, depth) => (typeof key === 'string' && (depth || action === 'output') ? masks.key(key) : key)),
  );

function sensitivityNotes({ before, after, element }: Edit): AttributeNote[] {
  const [was, is] = [before.sensitive === true, after.sensitive === true];
  if (element || was === is || !isSet(before) || !(isSet(after) || after.unknown === true)) return [];
  return [is ? 'becomes-sensitive' : 'no-longer-sensitive'];
}

/** The engines mark both sides of an output if either is sensitive, so its marks are set to what else the plan tells. */
function withOutputMarks({ action, change, declaredSensitive }: PlannedChange): PlannedChange['change'] {
  if (action !== 'output' || change.actions[0] !== 'update') return change;
  if (change.before_sensitive !== true || change.after_sensitive !== true) return change;
  if (declaredSensitive === false) return { ...change, after_sensitive: false };
  const isSame = hasSameValue(
    { path: [], value: change.before },
    { path: [], value: change.after, unknown: change.after_unknown },
  );
  return declaredSensitive && isSame ? { ...change, before_sensitive: false } : change;
}

const lengthOf = (value?: ShownValue) => (value && 'text' in value ? value.text.length : 0);

const sizeOf = ({ before, after, diff }: AttributeChange): number =>
  60 + lengthOf(before) + lengthOf(after) + (diff ? JSON.stringify(diff).length : 0);

export type ShownAttributes = Pick<ShownChange, 'attributes' | 'omitted'> & { hiding: Hiding };

/** For the changes of one plan, in their order. */
export function attributeShower(masks: Masks): (planned: PlannedChange) => ShownAttributes {
  const align = aligner();
  let used = 0;

  function compared(edit: Edit, hiding: Hiding): Omit<AttributeChange, 'path'> {
    const { before, after, element } = edit;
    const size = used < limits.longUntil ? limits.long : limits.short;
    const isUnknown = element ? after.unknown === true : isMarked(after.unknown);
    // What holds a copy of a secret may be a copy of a sensitive structure, with parts too short to be known again.
    const isHidden = ({ value }: Side) =>
      isSensitive(edit) ||
      (!element && hiding.copies.size > 0 && leavesOf(value).some((leaf) => hiding.copies.has(leaf)));
    const old = isHidden(before) ? hidden : maskedJson(before, hiding, after.sensitive);
    const fresh = isHidden(after) ? hidden : maskedJson(after, hiding);
    const isString = (value: unknown): value is string => typeof value === 'string';
    const details =
      isString(before.value) && isString(after.value) && old !== hidden && fresh !== hidden
        ? compareStrings([before.value, after.value], [JSON.parse(old), JSON.parse(fresh)], { masks, align, size })
        : {};
    const looksSame = isSet(before) && isSet(after) && !isUnknown && old === fresh;
    const unseen: AttributeNote[] = looksSame ? [hasSameValue(before, after) ? 'same-value' : 'only-masked'] : [];
    const notes = [...sensitivityNotes(edit), ...(details.notes ?? unseen)];

    const shownAfter = (): ShownValue =>
      isUnknown && !isSensitive(edit) ? { hidden: 'unknown' } : shownValue(fresh, details.diff ? limits.short : size);
    return {
      before: isSet(before) || element === 'removed' ? shownValue(old, limits.short) : undefined,
      after: isSet(after) || isUnknown || element === 'added' ? shownAfter() : undefined,
      forces: edit.forces || undefined,
      element,
      diff: details.diff,
      notes: notes.length ? notes : undefined,
    };
  }

  return (planned) => {
    const change = withOutputMarks(planned);
    // The plan's JSON gives a forgotten object no values afterwards, although it stays as it is.
    const edits = (planned.action === 'forget' ? [] : editsIn(change, align)).sort(
      (a, b) => Number(b.forces) - Number(a.forces),
    );
    const { edited, all } = sensitiveValues(edits, change);
    const hiding = { masks, copies: all };
    // A value that is being approved is shown as the engine shows it, even if an untouched secret happens to equal it.
    const hidingIn = ({ after }: Edit) => (isSet(after) ? { masks, copies: edited } : hiding);
    const attributes: AttributeChange[] = [];
    for (const edit of edits.slice(0, limits.attributes)) {
      if (used >= limits.total && !edit.forces) break;
      const attribute = { path: maskedPath(edit.path, planned.action, masks), ...compared(edit, hidingIn(edit)) };
      used += sizeOf(attribute);
      attributes.push(attribute);
    }
    return { attributes, omitted: edits.length - attributes.length || undefined, hiding };
  };
}
