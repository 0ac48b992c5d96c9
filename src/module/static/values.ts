// Works out the texts in HCL that need no command, environment or state: paths, and the settings of backends.

import { posix } from 'node:path';
import { isWithin } from '../../source/tree.ts';
import type { Expr } from '../syntax/syntax.ts';
import { childrenOf, entriesOf, nameOf, valuesOf } from '../syntax/syntax.ts';

/** In a text, a part that is not known. */
export const HOLE = '\uE021';
/** The absolute path of the source's root. */
export const ROOT = '/\uE020';

/** A value that is not known is a text with a hole. It also has the paths that the value was made from. */
export type Static = string | Static[] | ReadonlyMap<string, () => Static>;

export interface Surroundings {
  lookUp(name: string): Static | undefined;
  /** Nothing, for a function that it does not have. */
  call?(name: string, args: Static[], line: number): Static | undefined;
}

export const knownText = (value: Static | undefined): string | undefined =>
  typeof value === 'string' && !value.includes(HOLE) ? value : undefined;

export const absolute = (path: string): string => posix.join(ROOT, path);

/** The path in the source for a path from the folder `from`. Nothing, if it is unknown or leads outside. */
export function inSource(from: string, path: Static | undefined): string | undefined {
  const text = knownText(path);
  const full = text === undefined ? '' : posix.resolve(absolute(from), text);
  return isWithin(full, ROOT) ? full.slice(ROOT.length + 1) : undefined;
}

/** Whether a path starts in the source and ends outside it. */
export function leavesSource(from: string, path: Static | undefined): boolean {
  const text = knownText(path) ?? '';
  return (text.startsWith(ROOT) || text.startsWith('.')) && inSource(from, text) === undefined;
}

export function fieldOf(value: Static | undefined, ...names: string[]): Static | undefined {
  let found = value;
  for (const name of names) {
    if (found === undefined || typeof found === 'string') return found === undefined ? found : unknownFrom([found]);
    found = Array.isArray(found) ? (found[Number(name)] ?? unknownFrom(found)) : found.get(name)?.();
  }
  return found;
}

const longestText = 2 ** 16;

/** All texts inside the values. A value may be reached in many ways, and is looked at once. */
export function textsIn(values: (Static | undefined)[]): string[] {
  const pending = new Set(values);
  for (const value of pending) {
    if (Array.isArray(value)) for (const item of value) pending.add(item);
    else if (typeof value === 'object') for (const field of value.values()) pending.add(field());
  }
  return [...pending].filter((value) => typeof value === 'string');
}

export const climbsOut = (text: string): boolean => /(?:^|[\s"'=:,\uE021])(?:\.\/)*\.\.(?:\/|$)/.test(text);

/** A text that is too long stands for any path in the source. */
const bounded = (text: string) => (text.length > longestText ? `${HOLE} ${ROOT}` : text);

export function unknownFrom(values: (Static | undefined)[]): string {
  const paths = textsIn(values).filter((text) => text.includes(ROOT) || climbsOut(text));
  return bounded([HOLE, ...paths].join(' '));
}

/** Each field is worked out once, when it is asked for. One that refers to itself is not known. */
export function lazyFields(entries: [string, () => Static][]): Static {
  return new Map(
    entries.map(([name, compute]) => {
      let value: Static | undefined;
      const field = () => {
        if (value !== undefined) return value;
        value = HOLE;
        value = compute();
        return value;
      };
      return [name, field];
    }),
  );
}

const depthLimit = 400;
let depth = 0;

export function staticValue(expr: Expr, around: Surroundings): Static {
  if (depth > depthLimit) return `${HOLE} ${ROOT}`;
  depth += 1;
  try {
    return valueOfKind(expr, around);
  } finally {
    depth -= 1;
  }
}

function valueOfKind(expr: Expr, around: Surroundings): Static {
  const of = (inner: Expr) => staticValue(inner, around);
  switch (expr.kind) {
    case 'template': {
      const parts = expr.parts
        .filter(Boolean)
        .map((part) => (typeof part === 'string' ? part.replace(/[\uE020\uE021]/g, HOLE) : of(part)));
      if (parts.length === 1 && parts[0] !== undefined) return parts[0];
      return bounded(parts.map((part) => (typeof part === 'string' ? part : unknownFrom([part]))).join(''));
    }
    case 'reference': {
      const [first = '', ...rest] = expr.name.split('.');
      return fieldOf(around.lookUp(first), ...rest) ?? HOLE;
    }
    case 'call': {
      const args = expr.args.map(of);
      const known = expr.form ? undefined : pureFunction(expr.name, args);
      return around.call?.(expr.name, expr.form ? [unknownFrom(args)] : args, expr.line) ?? known ?? unknownFrom(args);
    }
    case 'object':
      return lazyFields(
        expr.entries.map(({ key, value }) => [
          (key.kind === 'reference' && !key.form ? key.name : knownText(of(key))) ?? HOLE + key.line,
          () => of(value),
        ]),
      );
    case 'tuple':
      return expr.items.map(of);
    case 'other':
      if (/^(true|false|\d+)$/.test(expr.text)) return expr.text;
      return (
        (expr.form === 'expression' ? traversal(expr.children, of) : undefined) ?? unknownFrom(expr.children.map(of))
      );
  }
}

/** Such as `read(path).locals["name"]`. */
function traversal([first, ...steps]: Expr[], of: (expr: Expr) => Static): Static | undefined {
  const names = steps.map((step) => {
    const [inner] = childrenOf(step);
    if (step.kind === 'other' && step.form === 'get_attr') return nameOf(inner);
    const [index] = inner?.kind === 'other' && inner.form === 'new_index' ? inner.children : [];
    return index && knownText(of(index));
  });
  return first && names.every((name) => name !== undefined) ? fieldOf(of(first), ...names) : undefined;
}

function pureFunction(name: string, args: Static[]): Static | undefined {
  if (name === 'merge' && args.every((arg) => arg instanceof Map)) return new Map(args.flatMap((arg) => [...arg]));
  const texts = args.map(knownText);
  if (!texts.every((text) => text !== undefined)) return undefined;
  const [first = '', second = '', third = ''] = texts;
  switch (name) {
    case 'dirname':
      return first === ROOT ? undefined : posix.dirname(first);
    case 'basename':
      return posix.join(first, '.') === ROOT ? HOLE : posix.basename(first);
    case 'abspath':
      return posix.isAbsolute(first) ? posix.resolve(first) : undefined;
    case 'lower':
      return first.toLowerCase();
    case 'split':
      return second.includes(ROOT) ? undefined : second.split(first);
    case 'replace':
      // Between slashes it is a regular expression.
      return /^\/.*\/$/.test(second) && !second.startsWith(ROOT) ? undefined : bounded(first.split(second).join(third));
    case 'format': {
      const [start = '', ...rest] = first.split('%s');
      return /%(?!s)/.test(first)
        ? undefined
        : start + rest.map((text, index) => (texts[index + 1] ?? HOLE) + text).join('');
    }
    default:
      return undefined;
  }
}

/** The values of all `locals` blocks in these files. */
export const localsIn = (roots: Expr[], around: Surroundings): Static =>
  lazyFields(
    roots
      .flatMap((root) => valuesOf(root, 'locals'))
      .flatMap(entriesOf)
      .map(({ key, value }) => [nameOf(key) ?? '', () => staticValue(value, around)]),
  );
