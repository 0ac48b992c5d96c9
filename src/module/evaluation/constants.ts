// Values that need no scope: defaults, the contents of variable files, and what an object gives.
import { isRecord } from '../../support/json.ts';
import { analyseValue } from '../analyse.ts';
import { findReads } from '../paths/reads.ts';
import { type Expr, literalOf, nameOf } from '../syntax/syntax.ts';
import { bag, climbsIn, literal, number, record, text, union, unknown, type Value } from './value.ts';

/** Where a constant comes from, in the words that messages need. */
export interface Origin {
  /** Follows "depends on". */
  what: string;
  /** The reason for falling back if a path on this line leaves its folder. */
  climbs(line: number): string;
}

/** A number, a boolean or null. */
export function scalarOf(expr: Expr): Value | undefined {
  if (expr.kind !== 'other') return undefined;
  if (expr.text === 'null') return [];
  if (expr.text === 'true' || expr.text === 'false') return text(expr.text);
  return /^-?\d[\d.e+-]*$/i.test(expr.text) ? number(expr.text) : undefined;
}

const stringOf = (content: string, origin: Origin, line: number) =>
  literal(content, analyseValue(content).doubt && origin.climbs(line));

function mapOf(entries: [string, Value][], origin: Origin, line: number): Value {
  const keys = entries.map(([name]) => stringOf(name, origin, line));
  const names = new Set(entries.map(([name]) => name.normalize()));
  // A record can neither mark a key as a path nor hold it twice.
  if (climbsIn(keys) || names.size < entries.length) return bag(union(keys), union(entries.map(([, value]) => value)));
  return record(entries.map(([name, value]) => [name, () => value]));
}

/** For an expression that is not understood, of which only the paths in it are known. */
export function unreadable(expr: Expr, origin: Origin): Value {
  const { doubt } = findReads(expr, false);
  return unknown(origin.what, doubt && origin.climbs(doubt.line));
}

export function constantOf(expr: Expr, origin: Origin): Value {
  if (expr.kind === 'tuple') return [{ kind: 'list', items: expr.items.map((item) => constantOf(item, origin)) }];
  if (expr.kind === 'object' && expr.entries.every(({ key }) => nameOf(key) !== undefined)) {
    const entries = expr.entries.map(({ key, value }): [string, Value] => [
      nameOf(key) ?? '',
      constantOf(value, origin),
    ]);
    return mapOf(entries, origin, expr.line);
  }
  const content = expr.kind === 'template' && !expr.form ? literalOf(expr) : undefined;
  if (content !== undefined) return stringOf(content, origin, expr.line);
  return scalarOf(expr) ?? unreadable(expr, origin);
}

export function fromJson(value: unknown, origin: Origin): Value {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return [{ kind: 'list', items: value.map((item) => fromJson(item, origin)) }];
  if (isRecord(value)) {
    const entries = Object.entries(value).map(([name, item]): [string, Value] => [name, fromJson(item, origin)]);
    return mapOf(entries, origin, 1);
  }
  if (typeof value === 'string') return stringOf(value, origin, 1);
  return typeof value === 'boolean' ? text(String(value)) : number(String(value));
}
