// Reads and hashes JSON documents of hundreds of megabytes, without ever holding their text.

import type { Hash } from 'node:crypto';
import { isRecord, parseBulkJson, toJson } from '../json.ts';
import { type Bytes, partBytes, partsOf, rangeOf } from './bytes.ts';

interface Options {
  /** Whether the value under these keys is of no use. It may then be missing from the result. */
  skips?(path: string[]): boolean;
  /** The size up to which a value is parsed in one call. */
  limit?: number;
}

const code = (character: string) => character.charCodeAt(0);
const [quote, backslash, comma, colon] = [code('"'), code('\\'), code(','), code(':')];
const [openList, closeList, openMap, closeMap] = [code('['), code(']'), code('{'), code('}')];

/** The positions of a list's or map's own brackets, commas and colons. Nothing, for any other value. */
function punctuationOf(json: Bytes): number[] | undefined {
  const found: number[] = [];
  let [offset, depth, inString, isEscaped] = [0, 0, false, false];
  function readOutsideString(byte: number | undefined, at: number): void {
    if (byte === openList || byte === openMap) depth += 1;
    else if (byte !== comma && byte !== colon && byte !== closeList && byte !== closeMap) return;
    if (depth === 1) found.push(at);
    if (byte === closeList || byte === closeMap) depth -= 1;
  }
  for (const part of partsOf(json)) {
    for (let at = 0; at < part.length; at += 1) {
      const byte = part[at];
      if (isEscaped) isEscaped = false;
      else if (byte === backslash) isEscaped = true;
      else if (byte === quote) inString = !inString;
      else if (!inString) readOutsideString(byte, offset + at);
    }
    offset += part.length;
  }
  if (depth || inString) throw new SyntaxError('A program wrote JSON that cannot be read.');
  return found.length ? found : undefined;
}

/** As `parseBulkJson`. A large list or map is parsed entry by entry. */
export function parseLargeJson(json: Bytes, options: Options = {}, path: string[] = []): unknown {
  const { skips, limit = 4 * partBytes } = options;
  const marks = json.length > limit ? punctuationOf(json) : undefined;
  if (!marks) return parseBulkJson(json.toString());
  const pieces = marks.slice(1).map((end, index) => rangeOf(json, (marks[index] ?? 0) + 1, end));
  const isEmpty = pieces.length === 1 && pieces.every((piece) => piece.length <= limit && !piece.toString().trim());
  if (json.subarray(marks[0], (marks[0] ?? 0) + 1)[0] === openList)
    return isEmpty ? [] : pieces.map((piece) => parseLargeJson(piece, options, path));
  const entries = pieces.flatMap((name, index) => {
    const value = pieces[index + 1];
    if (index % 2 || !value) return [];
    const inner = [...path, String(parseBulkJson(name.toString()))];
    return skips?.(inner) ? [] : [[inner.at(-1), parseLargeJson(value, options, inner)]];
  });
  return Object.fromEntries(entries);
}

/** Adds the text of `canonicalJson(value)` to a hash. */
export function hashCanonicalJson(hash: Hash, value: unknown): void {
  let waiting = '';
  function add(text: string): void {
    waiting += text;
    if (waiting.length < 2 ** 16) return;
    hash.update(waiting);
    waiting = '';
  }
  function write(item: unknown): void {
    if (Array.isArray(item)) {
      add('[');
      for (const [index, entry] of item.entries()) {
        if (index) add(',');
        write(entry);
      }
      add(']');
    } else if (isRecord(item)) {
      add('{');
      for (const [index, [key, entry]] of sortedEntries(item).entries()) {
        add(`${index ? ',' : ''}${JSON.stringify(key)}:`);
        write(entry);
      }
      add('}');
    } else add(toJson(item));
  }
  write(value);
  hash.update(waiting);
}

/** In the order of an object that was given them sorted: keys that are whole numbers come first. */
const sortedEntries = (map: Record<string, unknown>) =>
  Object.entries(Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)))).filter(
    ([, entry]) => entry !== undefined,
  );
