// Tells which element of an old list has become which of the new one. A plan's JSON has sets and blocks as lists too.
import { canonicalJson, entryAt, isMarked, isRecord } from '../../../support/json.ts';
import type { Align } from './align.ts';

/** The indexes of an element. It has only one of them if it is added or removed. */
export interface Match {
  before?: number;
  after?: number;
}

/** Changed elements are compared each with each only up to this many pairs. */
const mostPairs = 2500;

const range = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

const fieldsOf = (element: unknown): string[] =>
  isRecord(element) ? Object.entries(element).flatMap((field) => (field[1] === null ? [] : canonicalJson(field))) : [];

/** With as many on each side, each was edited in its place. */
function inOrder(removed: number[], added: number[]): Match[] {
  if (removed.length === added.length) return removed.map((before, index) => ({ before, after: added[index] }));
  return [...removed.map((before) => ({ before })), ...added.map((after) => ({ after }))];
}

/** Matches the two objects that share the most fields, and then those in front of them and those behind them. */
function byLikeness(removed: number[], added: number[], shared: (before: number, after: number) => number): Match[] {
  let best = { score: 0, row: 0, column: 0 };
  for (const [row, before] of removed.entries())
    for (const [column, after] of added.entries()) {
      const score = shared(before, after);
      const isNearer = Math.abs(row - column) < Math.abs(best.row - best.column);
      if (score > best.score || (score === best.score && isNearer)) best = { score, row, column };
    }
  const { score, row, column } = best;
  if (!score) return inOrder(removed, added);
  return [
    ...byLikeness(removed.slice(0, row), added.slice(0, column), shared),
    { before: removed[row], after: added[column] },
    ...byLikeness(removed.slice(row + 1), added.slice(column + 1), shared),
  ];
}

export function matchElements(before: unknown[], after: unknown[], unknown: unknown, align: Align): Match[] {
  function matchChanged(removed: number[], added: number[]): Match[] {
    const pairs = removed.length * added.length;
    if (pairs <= 1 || pairs > mostPairs) return inOrder(removed, added);
    const fresh = new Map(added.map((index) => [index, new Set(fieldsOf(after[index]))]));
    const scores = new Map(
      removed.map((index) => {
        const fields = fieldsOf(before[index]);
        return [
          index,
          new Map([...fresh].map(([other, own]) => [other, fields.filter((field) => own.has(field)).length])),
        ];
      }),
    );
    return byLikeness(removed, added, (old, other) => scores.get(old)?.get(other) ?? 0);
  }
  // An element with an unknown part is the same as none.
  const keys = after.map((element, index) => (isMarked(entryAt(unknown, index)) ? '?' : canonicalJson(element)));
  return align(before.map(canonicalJson), keys).flatMap((stretch) =>
    (stretch.same ? inOrder : matchChanged)(range(...stretch.before), range(...stretch.after)),
  );
}
