// One value of a plan with nothing secret left in it.

import { type Change, isStructure } from '../../../engine/formats/attributes.ts';
import { type Masks, mask } from '../../../masking/masks.ts';
import type { ShownValue } from '../../../model/changes.ts';
import { entryAt, isMarked, isRecord, keysOf, leavesOf, markedLeaves, toJson } from '../../../support/json.ts';
import { ownCopy } from '../../../support/large/bytes.ts';
import { type Edit, inside, isSet, type Side } from './edits.ts';
import { cutPoint } from './line-parts.ts';

const unknownText = '(known after apply)';

/** One side's mark hides both: the other is most likely the same kind of secret. */
export const isSensitive = ({ before, after, element }: Edit): boolean =>
  [before, after].some(({ sensitive }) => (element ? sensitive === true : isMarked(sensitive)));

/**
 * The engine marks a value as sensitive where the code does, and not in the attributes that a provider copies it to.
 * `edited` are those that the change sets or replaces, and `all` also those that it leaves as they are.
 */
export function sensitiveValues(edits: Edit[], change: Change): Record<'edited' | 'all', Set<string>> {
  const edited = edits.flatMap((edit) =>
    isSensitive(edit)
      ? leavesOf([edit.before.value, edit.after.value])
      : [edit.before, edit.after].flatMap(({ value, sensitive }) => markedLeaves(value, sensitive)),
  );
  const marked = [
    ...markedLeaves(change.before, change.before_sensitive),
    ...markedLeaves(change.after, change.after_sensitive),
  ];
  const setOf = (texts: string[]) => new Set(texts.filter((text) => text.length > 3));
  return { edited: setOf(edited), all: setOf([...edited, ...marked]) };
}

export interface Hiding {
  masks: Masks;
  /** Of `sensitiveValues`. */
  copies: Set<string>;
}

/**
 * A value as JSON. Masking its strings one by one keeps it JSON, but for numbers. `alsoMarked` hides parts as the
 * value's own marks do.
 */
export function maskedJson(side: Side, hiding: Hiding, alsoMarked?: unknown): string {
  const { value, sensitive, unknown } = side;
  const { masks, copies } = hiding;
  const hides = (mark: unknown) => mark === true || (isMarked(mark) && !isStructure(value));
  if (hides(sensitive) || hides(alsoMarked)) return JSON.stringify(mask);
  if (unknown === true) return JSON.stringify(unknownText);
  const within = (key: string | number) => maskedJson(inside(side, key), hiding, entryAt(alsoMarked, key));
  if (Array.isArray(value)) return `[${value.map((_, index) => within(index)).join()}]`;
  if (isRecord(value)) {
    const unknownKeys = keysOf(unknown).filter((key) => entryAt(unknown, key) === true);
    const keys = [...new Set([...Object.keys(value), ...unknownKeys.map(String)])];
    return `{${keys.map((key) => `${JSON.stringify(masks.key(key))}:${within(key)}`).join()}}`;
  }
  if (isSet(side) && copies.has(String(value))) return JSON.stringify(mask);
  return typeof value === 'string' ? JSON.stringify(masks.value(value)) : masks.value(toJson(value));
}

/** It takes masked JSON, so that the cut leaves no part of a secret. */
export function shownValue(json: string, limit: number): ShownValue {
  if (json === `"${mask}"` || json === mask) return { hidden: 'sensitive' };
  if (json.length <= limit) return { text: json };
  const end = cutPoint(json, limit);
  return { text: ownCopy(`${json.slice(0, end)}…`), omitted: json.length - end };
}
