// Looks into the collections among a value's options.
import {
  anyName,
  isExact,
  listOf,
  literal,
  mapOptions,
  type Option,
  once,
  perOption,
  record,
  union,
  unknown,
  type Value,
} from './value.ts';

const itemsOfOption = perOption((option): Value => {
  switch (option.kind) {
    case 'unknown':
      return [option];
    case 'text':
      // The grammar may read `a + b[0]` as `(a + b)[0]`, so a part of an operation's result is not surely an error.
      return isExact(option.text) ? [] : unknown('an operation', option.climbs);
    case 'list':
      return union(option.items);
    case 'record':
      return union([...option.fields.values()].map((field) => field()).concat([option.rest ?? []]));
    case 'bag':
      return option.items;
  }
});

const keysOfOption = perOption((option): Value => {
  if (option.kind === 'list') return anyName;
  if (option.kind === 'bag') return option.keys;
  if (option.kind !== 'record') return itemsOfOption(option);
  return union([...option.fields.keys()].map((name) => literal(name)).concat([option.rest ?? []]));
});

export const itemsOf = (value: Value): Value => mapOptions(value, itemsOfOption);
export const keysOf = (value: Value): Value => mapOptions(value, keysOfOption);

function fieldOf(option: Option, name: string): Value {
  if (option.kind === 'record') return option.fields.get(name.normalize())?.() ?? option.rest ?? [];
  if (option.kind === 'list' && /^\d+$/.test(name)) return option.items[Number(name)] ?? [];
  return itemsOfOption(option);
}

export const fieldAt = (value: Value, path: string[]): Value =>
  path.reduce((outer, name) => mapOptions(outer, (option) => fieldOf(option, name)), value);

export function itemAt(value: Value, key: Value): Value {
  const names = key.flatMap((option) => (option.kind === 'text' && isExact(option.text) ? option.text : []));
  const isFew = names.length === key.length && names.length * value.length <= 4096;
  return isFew ? union(names.map((name) => fieldAt(value, [name]))) : itemsOf(value);
}

const unorderedOption = perOption((option): Value => {
  if (option.kind === 'list') return listOf(unordered(itemsOfOption(option)));
  if (option.kind === 'bag') return [{ ...option, items: unordered(option.items) }];
  if (option.kind !== 'record') return [option];
  return record(
    [...option.fields].map(([name, field]) => [name, once(() => unordered(field()))]),
    option.rest,
  );
});

/** Where the engine looks for a common type, a list at any depth may become a set, and so change its order. */
export const unordered = (value: Value): Value => mapOptions(value, unorderedOption);

const flatOption = perOption((option): Value => {
  if (option.kind === 'list') return flattened(itemsOfOption(option));
  if (option.kind !== 'bag') return [option];
  // A map stays whole, but the instances of a resource may be either.
  return union([option.isSequence ? [] : [option], flattened(option.items)]);
});

export const flattened = (value: Value): Value => mapOptions(value, flatOption);
