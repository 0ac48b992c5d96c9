import { raise } from '../fault.ts';
import { joinTexts } from '../limits.ts';
import { hex, show, sprint } from '../print.ts';
import { sprintf } from '../printf.ts';
import {
  asInt,
  asList,
  asText,
  compareTexts,
  floatOf,
  isNil,
  isNumeric,
  isTrue,
  kindOf,
  type Value,
  wrongType,
} from '../value.ts';
import type { Table } from './table.ts';

const entities: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&#34;', "'": '&#39;' };

export const builtIns: Table = {
  fixed: {
    not: (value) => !isTrue(value),
    len,
    ne: (a, b) => !equal(a, b),
    lt: (a, b) => order(a, b) < 0,
    le: (a, b) => order(a, b) <= 0,
    gt: (a, b) => order(a, b) > 0,
    ge: (a, b) => order(a, b) >= 0,
  },
  variadic: {
    // The evaluator stops at the first operand that decides, so the last one is what is left.
    and: (first, ...rest) => [first, ...rest].at(-1),
    or: (first, ...rest) => [first, ...rest].at(-1),
    eq: (a, b, ...more) => [b, ...more].some((other) => equal(a, other)),
    index: (subject, ...keys) => keys.reduce(index, subject),
    slice,
    call: (subject) => wrongType('a function', subject),
    print: (...values) => sprint(values),
    println: (...values) =>
      `${joinTexts(
        values.map((value) => show(value)),
        ' ',
      )}\n`,
    printf: (format, ...values) => sprintf(asText(format), values),
    html: (...values) => escapable(values).replace(/[<>&"'\0]/g, (char) => entities[char] ?? '\ufffd'),
    js: (...values) => escapable(values).replace(/[\\'"<>&=]|[^\p{L}\p{M}\p{N}\p{P}\p{S} \x7f]/gu, escapeForScript),
    urlquery: (...values) =>
      Buffer.from(escapable(values))
        .toString('latin1')
        .replace(/[^\w.~-]/g, escapeForQuery),
  },
};

const escapable = (values: Value[]) => sprint(values.map((value) => value ?? '<no value>'));

const escapeForScript = (char: string) =>
  '\\\'"'.includes(char) ? `\\${char}` : `\\u${hex(char.codePointAt(0) ?? 0, 4).toUpperCase()}`;

const escapeForQuery = (byte: string) => (byte === ' ' ? '+' : `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`);

function len(value: Value): bigint {
  if (typeof value === 'string') return BigInt(Buffer.byteLength(value));
  if (value instanceof Map) return BigInt(value.size);
  return Array.isArray(value) ? BigInt(value.length) : wrongType('a string, list or map', value);
}

function equal(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  return typeof a === 'boolean' && typeof b === 'boolean' ? a === b : order(a, b) === 0;
}

/** Unlike Go, this compares integers with floats, since JSON does not tell them apart. */
function order(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') return compareTexts(a, b);
  if (typeof a === 'bigint' && typeof b === 'bigint') return Number(a - b);
  if (isNumeric(a) && isNumeric(b)) return floatOf(a) === floatOf(b) ? 0 : floatOf(a) - floatOf(b);
  return raise(`cannot compare ${kindOf(a)} with ${kindOf(b)}`);
}

function index(subject: Value, key: Value): Value {
  if (subject instanceof Map) return subject.get(asText(key));
  if (typeof subject !== 'string' && !Array.isArray(subject)) return wrongType('a string, list or map', subject);
  const items = typeof subject === 'string' ? Buffer.from(subject) : subject;
  const at = asInt(key);
  if (at < 0 || at >= items.length) raise('the index is out of range');
  return Array.isArray(items) ? items[at] : BigInt(items.readUInt8(at));
}

function slice(subject: Value, ...bounds: Value[]): Value {
  const items = typeof subject === 'string' ? Buffer.from(subject) : asList(subject);
  const [from = 0, to = items.length, ...more] = bounds.map(asInt);
  if (more.length > 1) raise('there are too many indexes');
  if (from < 0 || from > to || to > items.length) raise('an index is out of range');
  return Array.isArray(items) ? items.slice(from, to) : items.toString('utf8', from, to);
}
