// What an expression may evaluate to. A value is a set of options that is sure to cover the real one. It has none for
// null or an error, from which no path can be made.

/** Set on what was made from a relative path that leaves its folder. It says where, as a reason for falling back. */
type Climbing = { climbs?: string };

export type Text = { kind: 'text'; text: string } & Climbing;

export type Option =
  | Text
  /** `what` follows "depends on" in a message, so it holds names and never a value. */
  | ({ kind: 'unknown'; what: string } & Climbing)
  | { kind: 'list'; items: Value[] }
  /** Fields are lazy, since one output of a module may be needed for the input of another. */
  | { kind: 'record'; fields: ReadonlyMap<string, () => Value>; rest?: Value }
  /** A collection of unknown size and order, in which any key may go with any item. */
  | { kind: 'bag'; keys: Value; items: Value; isSequence?: boolean };

export type Value = readonly Option[];

// In a text, private-use characters stand for parts of which only the shape is known.
/** Text without a slash, other than ``, `.` and `..`. */
export const NAME = '\uE010';
/** One or more such names, with slashes between them. */
export const NAMES = '\uE011';
/** The absolute path of the source's root. */
export const SOURCE = '\uE012';

export const wildcard = /[\uE010\uE011]/;
export const isExact = (text: string): boolean => !/[\uE010-\uE012]/.test(text);

export const bounds = { options: 1024, parts: 32, textLength: 4096, listedFiles: 256, depth: 300, steps: 500_000 };

export const unknown = (what: string, climbs?: string): Value => [{ kind: 'unknown', what, climbs }];
export const anyName: Value = [{ kind: 'text', text: NAME }];
const tooMany = `more than ${bounds.options} possible values`;

/** The engine keeps every string in Unicode's composed form. */
export const text = (content: string, climbs?: string): Value =>
  content.length > bounds.textLength
    ? unknown('a very long string', climbs)
    : [{ kind: 'text', text: content.normalize(), climbs }];

/** For text from outside, whose private-use characters stand for themselves. */
export const literal = (content: string, climbs?: string): Value =>
  isExact(content) ? text(content, climbs) : unknown('a string with private-use characters', climbs);

/** The engine may write other numbers differently than they were given. */
export const number = (digits: string): Value => (/^(0|[1-9]\d{0,14})$/.test(digits) ? text(digits) : anyName);

export const record = (fields: [string, () => Value][], rest?: Value): Value => [
  { kind: 'record', fields: new Map(fields.map(([name, field]) => [name.normalize(), field])), rest },
];
export const bag = (keys: Value, items: Value): Value => [{ kind: 'bag', keys, items }];
export const setOf = (items: Value): Value => [{ kind: 'bag', keys: items, items, isSequence: true }];
/** The engine may turn a list into a set, whose keys are its items. */
export const listOf = (items: Value): Value => [
  { kind: 'bag', keys: union([anyName, items]), items, isSequence: true },
];

export function once<T>(compute: () => T): () => T {
  let known: { result: T } | undefined;
  return () => {
    known ??= { result: compute() };
    return known.result;
  };
}

/** Values share their parts, so a walk that forgot them could take exponential time. */
export function perOption<T>(compute: (option: Option) => T): (option: Option) => T {
  const results = new WeakMap<Option, { result: T }>();
  return (option) => {
    const known = results.get(option) ?? { result: compute(option) };
    results.set(option, known);
    return known.result;
  };
}

export function union(values: Value[]): Value {
  if (values.length === 1 && values[0]) return values[0];
  const options = new Map<Option | string | undefined, Option>();
  for (const value of values) {
    for (const option of value) {
      const key = option.kind === 'text' ? option.text : option.kind === 'unknown' ? undefined : option;
      const known = options.get(key);
      if (!known) options.set(key, option);
      else if (isLeaf(known) && isLeaf(option) && option.climbs)
        options.set(key, { ...known, climbs: known.climbs ?? option.climbs });
    }
  }
  const all = [...options.values()];
  return all.length > bounds.options ? unknown(tooMany, climbsIn([all])) : all;
}

export const mapOptions = (value: Value, change: (option: Option) => Value): Value => union(value.map(change));

const isLeaf = (option: Option) => option.kind === 'text' || option.kind === 'unknown';

export function climbsIn(values: Value[]): string | undefined {
  for (const value of values) {
    for (const option of value) {
      const climbs = isLeaf(option) ? option.climbs : climbsBelow(option);
      if (climbs) return climbs;
    }
  }
  return undefined;
}

const climbsBelow = perOption((option): string | undefined => climbsIn(partsOf(option)));

function partsOf(option: Option): Value[] {
  if (option.kind === 'list') return option.items;
  if (option.kind === 'bag') return [option.keys, option.items];
  if (option.kind !== 'record') return [];
  return [...option.fields.values()].map((field) => field()).concat([option.rest ?? []]);
}

/** The result of something that is not modelled, which may hold any part of its inputs. */
export function madeFrom(what: string, inputs: Value[]): Value {
  const cause = inputs.flat().find((option) => option.kind === 'unknown');
  return unknown(cause?.what ?? what, climbsIn(inputs));
}

export const asClimbing = (value: Value, climbs: string | undefined): Value =>
  climbs ? value.map((option) => (isLeaf(option) ? { ...option, climbs: option.climbs ?? climbs } : option)) : value;

/** Applies a function to each combination of texts. Where it gives `undefined`, the result is unknown. */
export function combine(what: string, inputs: Value[], compute: (texts: string[]) => Value | undefined): Value {
  const isUnknown = inputs.some((input) => input.some(({ kind }) => kind === 'unknown'));
  if (isUnknown || inputs.length > bounds.parts) return madeFrom(what, inputs);
  let rows: Text[][] = [[]];
  for (const input of inputs) {
    // A collection in the place of a string is an error.
    const texts = input.filter((option) => option.kind === 'text');
    if (rows.length * texts.length > bounds.options) return unknown(tooMany, climbsIn(inputs));
    rows = rows.flatMap((row) => texts.map((option) => [...row, option]));
  }
  return union(
    rows.map((row) => asClimbing(compute(row.map((option) => option.text)) ?? unknown(what), climbsIn([row]))),
  );
}
