import { raise } from '../fault.ts';
import { spend } from '../limits.ts';
import { asInt, asList, deepEqual, isTrue, type Value } from '../value.ts';
import type { Table } from './table.ts';

const append = (list: Value, item: Value) => [...asList(list), item];
const has = (items: Value[], wanted: Value) => items.some((item) => deepEqual(item, wanted));

export const lists: Table = {
  fixed: {
    first: (list) => asList(list)[0],
    last: (list) => asList(list).at(-1),
    rest: (list) => asList(list).slice(1),
    initial: (list) => asList(list).slice(0, -1),
    append,
    push: append,
    prepend: (list, item) => [item, ...asList(list)],
    reverse: (list) => asList(list).toReversed(),
    uniq: (list) => uniq(asList(list)),
    compact: (list) => asList(list).filter(isTrue),
    has: (item, list) => has(asList(list ?? []), item),
    chunk: (size, list) => chunk(asList(list), asInt(size)),
    until: (end) => steps(0, asInt(end), asInt(end) < 0 ? -1 : 1).map(BigInt),
    untilStep: (start, end, step) => steps(asInt(start), asInt(end), asInt(step)).map(BigInt),
  },
  variadic: {
    list: (...items) => items,
    tuple: (...items) => items,
    concat: (...parts) => parts.flatMap(asList),
    without: (list, ...unwanted) => asList(list).filter((item) => !has(unwanted, item)),
  },
};

function uniq(items: Value[]): Value[] {
  const kept: Value[] = [];
  for (const item of items) if (!has(kept, item)) kept.push(item);
  return kept;
}

function chunk(items: Value[], size: number): Value[] {
  if (size < 1) raise('the size is not positive');
  return steps(0, items.length, size).map((start) => items.slice(start, start + size));
}

function steps(start: number, end: number, step: number): number[] {
  if (![start, end, step].every(Number.isSafeInteger)) raise('a number is too large');
  const length = step ? Math.max(0, Math.ceil((end - start) / step)) : 0;
  spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
}
