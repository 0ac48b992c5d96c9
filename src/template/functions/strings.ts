import { posix } from 'node:path';
import { raise } from '../fault.ts';
import { checkLength, joinTexts, spend } from '../limits.ts';
import { quote, show } from '../print.ts';
import { asInt, asText, compareTexts, isNil, type Value } from '../value.ts';
import { onText, onTexts, type Table } from './table.ts';

export const strings: Table = {
  fixed: {
    upper: onText((text) => recase(text, (char) => char.toUpperCase())),
    lower: onText((text) => recase(text, (char) => char.toLowerCase())),
    title: onText((text) => text.replace(/(?<![\p{L}\p{Nd}_])\p{Ll}/gu, (char) => char.toUpperCase())),
    untitle: onText((text) => text.replace(/(?<!\S)\p{Lu}/gu, (char) => char.toLowerCase())),
    trim: onText((text) => trimWhile(text, (char) => /\p{White_Space}/u.test(char))),
    trimAll: onTexts((chars, text) => trimWhile(text, Set.prototype.has.bind(new Set(chars)))),
    trimPrefix: onTexts((prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
    trimSuffix: onTexts((suffix, text) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text)),
    nospace: onText((text) => text.replace(/\p{White_Space}+/gu, '')),
    contains: onTexts((part, text) => text.includes(part)),
    hasPrefix: onTexts((prefix, text) => text.startsWith(prefix)),
    hasSuffix: onTexts((suffix, text) => text.endsWith(suffix)),
    replace: (old, replacement, text) => replace(asText(text), asText(old), asText(replacement)),
    repeat: (count, text) => repeat(asText(text), asInt(count)),
    trunc: (count, text) => trunc(Buffer.from(asText(text)), asInt(count)),
    substr: (from, to, text) => substr(Buffer.from(asText(text)), asInt(from), asInt(to)),
    indent,
    nindent: (width, text) => `\n${indent(width, text)}`,
    plural: (one, many, count) => asText(asInt(count) === 1 ? one : many),
    splitList: onTexts((separator, text) => split(text, separator)),
    split: onTexts((separator, text) => new Map(split(text, separator).map((part, index) => [`_${index}`, part]))),
    join: (separator, items) => joinTexts(textsOf(items), asText(separator)),
    sortAlpha: (items) => textsOf(items).sort(compareTexts),
    toString: (value: Value) => show(value),
    toStrings: textsOf,
    base: onText((path) => posix.basename(path) || (path ? '/' : '.')),
    dir: onText((path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
    ext: onText((path) => (path.lastIndexOf('.') > path.lastIndexOf('/') ? path.slice(path.lastIndexOf('.')) : '')),
    clean: onText(clean),
  },
  variadic: {
    quote: (...values) =>
      joinTexts(
        textsOf(values).map((text) => quote(text)),
        ' ',
      ),
    squote: (...values) =>
      joinTexts(
        textsOf(values).map((text) => `'${text}'`),
        ' ',
      ),
    cat: (...values) => joinTexts(textsOf(values), ' '),
  },
};

function textsOf(items: Value): string[] {
  return (Array.isArray(items) ? items : [items]).filter((item) => !isNil(item)).map((item) => show(item));
}

/** Go maps one character to one, so ß stays, where JavaScript would make SS of it. */
function recase(text: string, change: (part: string) => string): string {
  return text.replace(/[ -~]+|./gsu, (part) => (change(part).length === part.length ? change(part) : part));
}

function trimWhile(text: string, drops: (char: string) => boolean): string {
  const chars = [...text];
  const keeps = (char: string) => !drops(char);
  return chars.slice(Math.max(chars.findIndex(keeps), 0), chars.findLastIndex(keeps) + 1).join('');
}

function split(text: string, separator: string): string[] {
  const parts = separator ? text.split(separator) : [...text];
  spend(parts.length / 2);
  return parts;
}

function replace(text: string, old: string, replacement: string): string {
  return joinTexts(old ? split(text, old) : ['', ...split(text, ''), ''], replacement);
}

function repeat(text: string, count: number): string {
  if (count < 0) raise('the count is negative');
  checkLength(Math.max(text.length, 1) * count);
  return text.repeat(count);
}

function indent(width: Value, text: Value): string {
  const margin = repeat(' ', asInt(width));
  return margin + replace(asText(text), '\n', `\n${margin}`);
}

function trunc(bytes: Buffer, count: number): string {
  return (count < 0 ? bytes.subarray(count) : bytes.subarray(0, count)).toString();
}

function substr(bytes: Buffer, from: number, to: number): string {
  const end = from >= 0 && (to < 0 || to > bytes.length) ? bytes.length : to;
  if (end < Math.max(from, 0) || end > bytes.length) raise('an index is out of range');
  return bytes.toString('utf8', Math.max(from, 0), end);
}

function clean(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/s, '');
}
