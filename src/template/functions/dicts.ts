import { raise } from '../fault.ts';
import { deeper } from '../limits.ts';
import { show } from '../print.ts';
import { asDict, asText, type Dict, isTrue, sortedEntries, type Value } from '../value.ts';
import type { Table } from './table.ts';

export const dicts: Table = {
  fixed: {
    get: (dict, key) => (asDict(dict).has(asText(key)) ? asDict(dict).get(asText(key)) : ''),
    set: (dict, key, value) => asDict(dict).set(asText(key), value),
    unset: (dict, key) => {
      asDict(dict).delete(asText(key));
      return dict;
    },
    hasKey: (dict, key) => asDict(dict).has(asText(key)),
    values: (dict) => sortedEntries(asDict(dict)).map(([, value]) => value),
    deepCopy: (value) => deepCopy(value, 0),
  },
  variadic: {
    dict,
    keys: (...all) => all.flatMap((dict) => sortedEntries(asDict(dict)).map(([key]) => key)),
    pick: (dict, ...keys) => select(dict, keys, true),
    omit: (dict, ...keys) => select(dict, keys, false),
    pluck: (key, ...all) => all.map((dict) => asDict(dict).get(asText(key))).filter((value) => value !== undefined),
    dig: (first, second, third, ...more) => dig([first, second, third, ...more]),
    merge: (target, ...sources) => sources.map(asDict).reduce((into, from) => merge(into, from, false), asDict(target)),
    mergeOverwrite: (target, ...sources) =>
      sources.map(asDict).reduce((into, from) => merge(into, from, true), asDict(target)),
  },
};

function dict(...items: Value[]): Dict {
  const result: Dict = new Map();
  for (let at = 0; at < items.length; at += 2) result.set(show(items[at]), at + 1 < items.length ? items[at + 1] : '');
  return result;
}

function select(dict: Value, keys: Value[], named: boolean): Dict {
  const names = new Set(keys.map(asText));
  return new Map([...asDict(dict)].filter(([key]) => names.has(key) === named));
}

function dig(args: Value[]): Value {
  let value = args.at(-1);
  for (const key of args.slice(0, -2).map(asText)) {
    if (!(value instanceof Map)) return raise('the path leads through a value that is no map');
    if (!value.has(key)) return args.at(-2);
    value = value.get(key);
  }
  return value;
}

function merge(into: Dict, from: Dict, overwrite: boolean, depth = 0): Dict {
  for (const [key, value] of from) {
    const next = deeper(depth);
    const old = into.get(key);
    if (old instanceof Map && value instanceof Map) merge(old, value, overwrite, next);
    else if (overwrite || (!isTrue(old) && value !== null)) into.set(key, value);
  }
  return into;
}

function deepCopy(value: Value, depth: number): Value {
  const next = deeper(depth);
  if (Array.isArray(value)) return value.map((item) => deepCopy(item, next));
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, deepCopy(item, next)])) : value;
}
