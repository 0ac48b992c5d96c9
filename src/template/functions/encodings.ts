import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { parseJson } from '../../support/json.ts';
import { raise } from '../fault.ts';
import { deeper, joinTexts, spend, spendOnText } from '../limits.ts';
import { hex } from '../print.ts';
import { fromData, sortedEntries, type Value } from '../value.ts';
import { onText, type Table } from './table.ts';

const digest = (algorithm: string) => onText((text) => createHash(algorithm).update(text).digest('hex'));

export const encodings: Table = {
  fixed: {
    toJson: (value) => escapeJson(json(value, ''), /[<>&\u2028\u2029]/g),
    toPrettyJson: (value) => escapeJson(json(value, '  '), /[<>&\u2028\u2029]/g),
    toRawJson: (value) => escapeJson(json(value, ''), /[\u2028\u2029]/g),
    fromJson: onText((text) => fromJson(text) ?? null),
    mustFromJson: onText((text) => {
      const value = fromJson(text);
      return value === undefined ? raise('the text is not JSON') : value;
    }),
    b64enc: onText((text) => Buffer.from(text).toString('base64')),
    b64dec: onText(fromBase64),
    sha1sum: digest('sha1'),
    sha256sum: digest('sha256'),
    sha512sum: digest('sha512'),
  },
};

const escapeJson = (text: string, chars: RegExp) => text.replace(chars, (char) => `\\u${hex(char.charCodeAt(0), 4)}`);

function json(value: Value, indent: string, depth = 0): string {
  const next = deeper(depth);
  const inner = (item: Value) => json(item, indent, next);
  const line = (level: number) => indent && `\n${indent.repeat(level)}`;
  const lines = (parts: string[]) =>
    parts.length ? line(next) + joinTexts(parts, `,${line(next)}`) + line(depth) : '';
  if (Array.isArray(value)) return `[${lines(value.map(inner))}]`;
  if (value instanceof Map) {
    return `{${lines(sortedEntries(value).map(([key, item]) => `${inner(key)}:${indent && ' '}${inner(item)}`))}}`;
  }
  if (typeof value === 'number' && !Number.isFinite(value)) raise('JSON has no infinity and no NaN');
  return spendOnText(typeof value === 'string' ? JSON.stringify(value) : String(value ?? null));
}

function fromJson(text: string): Value {
  spend(text.length / 8);
  let data: unknown;
  try {
    data = parseJson(text);
  } catch {
    return undefined;
  }
  return fromData(data);
}

/** Sprig returns the error as the result, which would end up in someone's infrastructure. */
function fromBase64(text: string): string {
  const digits = text.replace(/[\r\n]/g, '');
  if (digits.length % 4 || !/^[A-Za-z\d+/]*={0,2}$/.test(digits)) raise('the text is not base64');
  const bytes = Buffer.from(digits, 'base64');
  return isUtf8(bytes) ? bytes.toString() : raise('the decoded bytes are not UTF-8 text');
}
