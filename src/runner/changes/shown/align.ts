// Finds what two sequences have in common, in bounded time.
import { diffArrays } from 'diff';

/** Items that are the same on both sides, or else those that are removed and added between two such stretches. */
export interface Stretch {
  same: boolean;
  /** Where it starts on each side, and where it ends. */
  before: [number, number];
  after: [number, number];
}

export type Align = (before: string[], after: string[]) => Stretch[];

const limits = { eachMs: 1000, edits: 20_000, editsWhenLate: 20 };

/** How many items the two have in common at their start, and then at their end. */
export function commonEnds(before: ArrayLike<string>, after: ArrayLike<string>): [number, number] {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start += 1;
  while (start + end < most && before[before.length - 1 - end] === after[after.length - 1 - end]) end += 1;
  return [start, end];
}

/**
 * For the values of one plan. Once they have taken `totalMs`, only small differences are looked for. Where the search
 * gives up, all between the common start and the common end counts as changed, which marks too much and never too little.
 */
export function aligner(totalMs = 10_000): Align {
  let spentMs = 0;
  return (before, after) => {
    const stretches: Stretch[] = [];
    function add(same: boolean, removed: number, added: number): void {
      if (!removed && !added) return;
      const last = stretches.at(-1);
      const [from, to] = [last?.before[1] ?? 0, last?.after[1] ?? 0];
      if (last?.same === same) [last.before[1], last.after[1]] = [from + removed, to + added];
      else stretches.push({ same, before: [from, from + removed], after: [to, to + added] });
    }
    const [start, end] = commonEnds(before, after);
    const [old, fresh] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
    const began = performance.now();
    const maxEditLength = spentMs < totalMs ? limits.edits : limits.editsWhenLate;
    const found = diffArrays(old, fresh, { maxEditLength, timeout: limits.eachMs });
    spentMs += performance.now() - began;

    add(true, start, start);
    if (!found) add(false, old.length, fresh.length);
    for (const { added, removed, count } of found ?? [])
      add(!added && !removed, added ? 0 : count, removed ? 0 : count);
    add(true, end, end);
    return stretches;
  };
}
