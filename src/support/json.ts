import { isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import type { z } from 'zod';

/** Parses JSON, keeping every digit of numbers that a double would round. */
export const parseJson = (text: string): unknown =>
  parse(text, null, (digits) => (isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits)));

const longNumber = /(?:^|[:,[])\s*-?(?=[\d.]{16}|[\d.]+[eE])[\d.eE+-]+\s*(?:[,}\]]|$)/;

/**
 * The same for the bulk that engines and the API server write. It seldom holds such a number, and Node's own parser
 * takes far less time and memory. Text that people write goes through `parseJson`, which refuses a repeated key.
 */
export function parseBulkJson(text: string): unknown {
  if (longNumber.test(text)) return parseJson(text);
  try {
    return JSON.parse(text);
  } catch {
    // Node's own message quotes the text, which may hold secrets.
    throw new SyntaxError('A program wrote JSON that cannot be read.');
  }
}

/** The counterpart of `parseJson`. It also writes bigints. */
export const toJson = (value: unknown, indent?: number): string => stringify(value, null, indent) ?? 'null';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);

export const keysOf = (value: unknown): (string | number)[] =>
  Array.isArray(value) ? [...value.keys()] : isRecord(value) ? Object.keys(value) : [];

/** What a list or map itself has under the key. */
export const entryAt = (value: unknown, key: string | number): unknown =>
  (Array.isArray(value) || isRecord(value)) && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

/** Whether a mask applies anywhere. The engine's masks have the value's shape, with `true` where they apply. */
export const isMarked = (mask: unknown): boolean =>
  mask === true || ((Array.isArray(mask) || isRecord(mask)) && Object.values(mask).some(isMarked));

/** JSON with sorted keys: equal values give equal text. */
export const canonicalJson = (value: unknown): string => toJson(sorted(value));

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sorted(value[key])]),
  );
}

/** Every string and number inside a value, as text. */
export function leavesOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  if (isRecord(value)) return Object.values(value).flatMap(leavesOf);
  return value === null || value === undefined || typeof value === 'boolean' ? [] : [String(value)];
}

/** The leaves of a value to which one of the engine's masks applies. */
export const markedLeaves = (value: unknown, mark: unknown): string[] =>
  mark === true
    ? leavesOf(value)
    : keysOf(mark).flatMap((key) => markedLeaves(entryAt(value, key), entryAt(mark, key)));

/** The list or map that a text holds as JSON, if it holds one. */
export function structureIn(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Nothing, if the text is not JSON of the given shape. It gives no reason, since a parser's would quote the text. */
export function readJson<T>(text: string | Buffer, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text.toString()));
  } catch {
    return undefined;
  }
}
