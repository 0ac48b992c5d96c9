// What a change does to each attribute, as a person reads it: an element keeps its identity when its index changes.
import {
  type Change,
  type Difference,
  deepest,
  forcesReplacement,
  isStructure,
} from '../../../engine/formats/attributes.ts';
import type { AttributeChange } from '../../../model/changes.ts';
import { canonicalJson, entryAt, isMarked, keysOf } from '../../../support/json.ts';
import type { Align } from './align.ts';
import { matchElements } from './elements.ts';

/** A value before or after the change, with the engine's marks for it. */
export interface Side {
  path: Difference['path'];
  value?: unknown;
  sensitive?: unknown;
  unknown?: unknown;
}

export interface Edit {
  path: Difference['path'];
  before: Side;
  after: Side;
  element?: AttributeChange['element'];
  forces: boolean;
}

export const inside = ({ path, value, sensitive, unknown }: Side, key: string | number): Side => ({
  path: [...path, key],
  value: entryAt(value, key),
  sensitive: entryAt(sensitive, key),
  unknown: entryAt(unknown, key),
});

export const isSet = ({ value }: Side): boolean => value !== undefined && value !== null;

const isScalar = (side: Side) => isSet(side) && !isStructure(side.value);

export function hasSameValue(before: Side, after: Side): boolean {
  const [old, fresh] = [before.value ?? null, after.value ?? null];
  if (isMarked(after.unknown)) return false;
  const arePlain = [old, fresh].some((value) => value === null || typeof value !== 'object');
  return arePlain ? old === fresh : canonicalJson(old) === canonicalJson(fresh);
}

export function editsIn(change: Change, align: Align): Edit[] {
  const found: Edit[] = [];
  function add(before: Side, after: Side, element?: Edit['element']): void {
    const forces = [before, after].some(({ path }) => forcesReplacement(change, path));
    found.push({ path: after.path, before, after, element, forces });
  }

  function compareLists(before: Side, after: Side, old: unknown[], fresh: unknown[]): void {
    const matches = matchElements(old, fresh, after.unknown, align);
    // A removed element may be the old value of a secret that is new in the list.
    const newMarks = matches.flatMap(({ before: from, after: to }) => {
      const mark = to === undefined ? undefined : entryAt(after.sensitive, to);
      return isMarked(mark) && (from === undefined || !isMarked(entryAt(before.sensitive, from))) ? [mark] : [];
    });
    const sensitive = new Set(newMarks.map(canonicalJson)).size > 1 || newMarks[0];
    for (const match of matches) {
      const was = match.before === undefined ? undefined : inside(before, match.before);
      const is = match.after === undefined ? undefined : inside(after, match.after);
      if (was && is) compare(was, is);
      else if (was) add(was, { path: was.path, sensitive }, 'removed');
      else if (is) add({ path: is.path }, is, 'added');
    }
  }

  function compare(before: Side, after: Side): void {
    const isSame = hasSameValue(before, after);
    const [wasWhole, isWhole] = [before.sensitive === true, after.sensitive === true];
    if (isSame && (!isSet(before) || !(isMarked(before.sensitive) || isMarked(after.sensitive)))) return;
    const isAtomic = wasWhole || isWhole || after.unknown === true || isScalar(before) || isScalar(after);
    const keys = isAtomic ? [] : [...new Set([before.value, after.value, after.unknown].flatMap(keysOf))];
    if (!keys.length || after.path.length >= deepest) {
      if (!isSame || wasWhole !== isWhole) add(before, after);
      return;
    }
    const count = found.length;
    if (Array.isArray(before.value) && Array.isArray(after.value))
      compareLists(before, after, before.value, after.value);
    else for (const key of keys) compare(inside(before, key), inside(after, key));
    // Only the shape differs, as with a new block in which nothing is set. A whole resource may well be like that.
    if (!isSame && found.length === count && after.path.length) add(before, after);
  }

  compare(
    { path: [], value: change.before, sensitive: change.before_sensitive },
    { path: [], value: change.after, sensitive: change.after_sensitive, unknown: change.after_unknown },
  );
  return found;
}
