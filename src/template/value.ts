import { LosslessNumber } from 'lossless-json';
import { isRecord } from '../support/json.ts';
import { raise } from './fault.ts';
import { deeper, limits, spend, spendOnText } from './limits.ts';

/** Go's integers are bigints and its floats are numbers. `null` is nil, and `undefined` is "no value". */
export type Value = undefined | null | boolean | string | bigint | number | LosslessNumber | Value[] | Dict;
export type Dict = Map<string, Value>;
export type Numeric = bigint | number | LosslessNumber;

/** Copies JSON data, so that a template can neither change it nor reach a prototype. */
export function fromData(data: unknown, depth = 0): Value {
  if (typeof data === 'string' || typeof data === 'boolean' || typeof data === 'bigint') return data;
  if (typeof data === 'number') return Number.isSafeInteger(data) ? BigInt(data) : data;
  if (data instanceof LosslessNumber) return isWhole(data.value) ? BigInt(data.value) : data;
  if (typeof data !== 'object' || data === null) return null;
  if (depth >= limits.nesting) raise(`the data is nested deeper than ${limits.nesting} levels`);
  if (Array.isArray(data)) return data.map((item) => fromData(item, depth + 1));
  const entries = isRecord(data) ? Object.entries(data).filter(([, item]) => item !== undefined) : [];
  return new Map(entries.map(([key, item]) => [key, fromData(item, depth + 1)]));
}

const isWhole = (digits: string) => digits.length <= limits.digits && /^-?\d+$/.test(digits);

export const isNil = (value: Value): value is null | undefined => value === null || value === undefined;

export const isNumeric = (value: Value): value is Numeric =>
  typeof value === 'bigint' || typeof value === 'number' || value instanceof LosslessNumber;

export const floatOf = (value: Numeric): number => Number(value instanceof LosslessNumber ? value.value : value);

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  return isNumeric(value) ? floatOf(value) !== 0 : Boolean(value);
}

/** The name of a value's type in Go. */
export function typeOf(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (Array.isArray(value)) return '[]interface {}';
  if (value instanceof Map) return 'map[string]interface {}';
  if (isNumeric(value)) return typeof value === 'bigint' ? 'int' : 'float64';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

export function kindOf(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (Array.isArray(value)) return 'slice';
  return value instanceof Map ? 'map' : typeOf(value);
}

export const wrongType = (wanted: string, value: Value): never =>
  raise(`expected ${wanted}, got ${isNil(value) ? 'no value' : kindOf(value)}`);

export const asText = (value: Value): string => (typeof value === 'string' ? value : wrongType('a string', value));
export const asList = (value: Value): Value[] => (Array.isArray(value) ? value : wrongType('a list', value));
export const asBool = (value: Value): boolean => (typeof value === 'boolean' ? value : wrongType('a bool', value));
export const asInt = (value: Value): number =>
  typeof value === 'bigint' ? Number(value) : wrongType('an integer', value);

export function asDict(value: Value): Dict {
  if (isNil(value)) return new Map();
  return value instanceof Map ? value : wrongType('a map', value);
}

/** Go orders strings by code point, where JavaScript would put surrogates before the end of the first plane. */
export function compareTexts(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  spend((at + 4) / 32);
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

export function sortedEntries(dict: Dict): [string, Value][] {
  spend(dict.size);
  return [...dict].sort(([a], [b]) => compareTexts(a, b));
}

export function deepEqual(a: Value, b: Value, depth = 0): boolean {
  const next = deeper(depth);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => deepEqual(item, b[index], next));
  }
  if (a instanceof Map && b instanceof Map) {
    return a.size === b.size && [...a].every(([key, item]) => b.has(key) && deepEqual(item, b.get(key), next));
  }
  if (a instanceof LosslessNumber && b instanceof LosslessNumber) return a.value === b.value;
  return typeof a === 'string' ? spendOnText(a) === b : (a ?? null) === (b ?? null);
}
