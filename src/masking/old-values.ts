// What stood before where a secret will stand. It is most likely that secret's old value, which a machine without
// this object's history has no other way to know.
import { canonicalJson, isRecord, structureIn } from '../support/json.ts';
import type { Find } from './finder.ts';

/** `find` knows the object's earlier secrets too, and `current` only those of this plan. */
export function replacedSecrets(before: unknown, after: unknown, find: Find, current: Find = find): string[] {
  if (Array.isArray(before) && Array.isArray(after)) {
    const fresh = without(after, before);
    return without(before, after).flatMap((item, index) => {
      // The engine sorts a set by its values, so a block with a name may have moved.
      const named = isRecord(item) && item.name && fresh.find((other) => isRecord(other) && other.name === item.name);
      return replacedSecrets(item, named || fresh[index], find, current);
    });
  }
  if (isRecord(before) && isRecord(after))
    return Object.entries(before).flatMap(([key, value]) => replacedSecrets(value, after[key], find, current));
  if (!isScalar(before) || !isScalar(after) || before === after) return [];
  const [old, fresh] = [String(before), String(after)];
  const [oldStructure, freshStructure] = [structureIn(old), structureIn(fresh)];
  const spans = find(fresh);
  const isOneSecret = spans[0]?.[0] === 0 && spans[0][1] === fresh.trimEnd().length;
  if (!spans.length) return [];
  return oldStructure && freshStructure && !isOneSecret
    ? replacedSecrets(oldStructure, freshStructure, find, current)
    : replacedInText(old, fresh, find, current);
}

const isScalar = (value: unknown) => typeof value === 'string' || typeof value === 'number';

function without(items: unknown[], others: unknown[]): unknown[] {
  const dropped = new Set(others.map(canonicalJson));
  return items.filter((item) => !dropped.has(canonicalJson(item)));
}

/** Stands for the start and the end of a text, as a word that is always there. */
const edge = '\0';
const contextLength = 200;
const firstWord = (line: string) => /[\p{L}\p{N}]+/u.exec(line)?.[0];

function replacedInText(before: string, after: string, find: Find, current: Find): string[] {
  const [old, fresh] = [edge + before + edge, edge + after + edge];
  const spans = find(fresh);
  const lines = new Set(after.split('\n').map((line) => line.trim()));
  let labels: Set<string | undefined> | undefined;
  /** Whether an old line is still there, or has become a line that holds no secret. */
  function lasts(line: string): boolean {
    labels ??= new Set([...lines].filter((other) => !find(other).length).map(firstWord));
    return lines.has(line.trim()) || labels.has(firstWord(line));
  }

  const isEarlier = (text: string) => !current(text).some(([from, to]) => to - from === text.length);

  return spans.flatMap(([start, end], index) => {
    const secret = fresh.slice(start, end);
    const left = fresh.slice(Math.max(start - contextLength, 0), start);
    const right = fresh.slice(end, end + contextLength);
    // What lies between two secrets is all that can be relied on: both may have changed.
    const [afterLast, beforeNext] = [
      start - (spans[index - 1]?.[1] ?? -1),
      (spans[index + 1]?.[0] ?? fresh.length) - end,
    ];
    const leftWord = /(?:\0|[\p{L}\p{N}]+)[^\p{L}\p{N}\0]*$/u.exec(left)?.[0].slice(-afterLast) ?? left;
    const rightWord = /^[^\p{L}\p{N}\0]*(?:\0|[\p{L}\p{N}]+)/u.exec(right)?.[0].slice(0, beforeNext) ?? right;
    const leftAt = longestFound(left.length, leftWord.length, (length) => old.indexOf(left.slice(-length)));
    const from = leftAt && leftAt.at + leftAt.length;
    const to = longestFound(right.length, rightWord.length, (length) =>
      old.indexOf(right.slice(0, length), from ?? 1),
    )?.at;

    const framed = from !== undefined && to !== undefined;
    const place = old.slice(from ?? 1, to ?? -1);
    if (old.includes(secret) && (!framed || /\s/.test(place))) return [];
    // The old value is known, so nothing else here has to be taken for it.
    if (find(place).some((span) => isEarlier(place.slice(...span)))) return [];
    if (framed) return place;
    const candidates = place.split('\n');
    if (secret.includes('\n') || (from === undefined && to === undefined))
      return candidates.filter((line) => !lasts(line));
    return from === undefined ? candidates.slice(-1).filter((line) => !lasts(line)) : candidates.slice(0, 1);
  });
}

/** The greatest length from `least` to `most` for which `search` finds a place. What is longer is never easier to find. */
function longestFound(most: number, least: number, search: (length: number) => number) {
  let best: { at: number; length: number } | undefined;
  for (let [low, high] = [Math.max(least, 1), most]; low <= high; ) {
    const length = (low + high) >>> 1;
    const at = search(length);
    if (at < 0) high = length - 1;
    else [best, low] = [{ at, length }, length + 1];
  }
  return best;
}
