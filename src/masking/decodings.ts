// The ways in which a text can stand for another. All texts here are UTF-8, with one character for each byte.
import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';

export type Span = [start: number, end: number];

export interface Decoded {
  text: string;
  /** Where a part of it stood before it was decoded. */
  origin(span: Span): Span;
}

export const toBytes = (text: string): string => Buffer.from(text).toString('latin1');
export const fromBytes = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

/** The index of the last entry of a sorted list that is at most `value`, or -1. */
export function lastAtMost<T extends string | number>(sorted: T[], value: T): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as T) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Builds a text from parts of `source`, each copied or replaced. Parts that are passed over are left out. */
function rewriter(source: string) {
  const [starts, sourceStarts, sourceEnds, copied]: [number[], number[], number[], boolean[]] = [[], [], [], []];
  let text = '';
  function add(start: number, end: number, replacement?: string): void {
    const part = replacement ?? source.slice(start, end);
    if (!part) return;
    starts.push(text.length);
    sourceStarts.push(start);
    sourceEnds.push(end);
    copied.push(replacement === undefined);
    text += part;
  }
  function originOfByte(at: number): Span {
    const part = lastAtMost(starts, at);
    const [start = 0, end = 0] = [sourceStarts[part], sourceEnds[part]];
    const exact = start + at - (starts[part] ?? 0);
    return copied[part] ? [exact, exact + 1] : [start, end];
  }
  const origin = ([start, end]: Span): Span => [originOfByte(start)[0], originOfByte(end - 1)[1]];
  return { add, done: (): Decoded => ({ text, origin }) };
}

/** What is encoded may begin or end with this much of a secret that stands there as it is. */
const margin = 2000;

/** Leaves out the inner lines of long secrets that have been found, since nothing more can be masked there. */
export function withoutInsides(text: string, found: Span[]): Decoded | undefined {
  const { add, done } = rewriter(text);
  let position = 0;
  for (const [start, end] of found.filter(([from, to]) => to - from > 2 * margin)) {
    const inside = text.slice(start + margin, end - margin);
    const [from = 0, to = 0] = [inside.indexOf('\n'), inside.lastIndexOf('\n')].map((at) => start + margin + at);
    if (from === to) continue;
    add(position, from);
    position = to;
  }
  if (!position) return undefined;
  add(position, text.length);
  return done();
}

/** Gives nothing where it would change nothing. */
type Decoding = (text: string) => Decoded | undefined;

/**
 * Replaces each match. Lines that are more than `reach` bytes from any match are left out: they have been searched
 * as they are, and a large plan would otherwise be read again for each kind of escape in it.
 */
const replacing =
  (pattern: RegExp, replace: (match: string) => string, reach = 500): Decoding =>
  (text) => {
    if (text.search(pattern) < 0) return undefined;
    const { add, done } = rewriter(text);
    let position = 0;
    let changed = false;
    function copyUpTo(end: number): void {
      const far = end - position > 2 * reach;
      const from = far ? text.slice(position + reach, end - reach).indexOf('\n') : -1;
      if (from >= 0) {
        add(position, position + reach + from + 1);
        position = text.lastIndexOf('\n', end - reach) + 1;
      }
      add(position, end);
    }
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const replacement = replace(match);
      if (replacement === match) continue;
      copyUpTo(index);
      add(index, index + match.length, replacement);
      position = index + match.length;
      changed = true;
    }
    copyUpTo(text.length);
    return changed ? done() : undefined;
  };

const codePoint = (code: number, otherwise: string) =>
  code <= 0x10ffff ? toBytes(String.fromCodePoint(code)) : otherwise;

const letterEscapes: Record<string, string> = {
  ...{ 0: '\0', a: '\x07', b: '\b', e: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' },
  ...{ N: '\x85', _: '\xa0', L: '\u2028', P: '\u2029' },
};

function unescaped(sequence: string): string {
  const kind = sequence.charAt(1);
  if (sequence.length === 2) return toBytes(letterEscapes[kind] ?? kind);
  if (kind === 'U') return codePoint(Number.parseInt(sequence.slice(2), 16), sequence);
  const codes = sequence.split(`\\${kind}`).slice(1);
  const text = codes.map((code) => String.fromCharCode(Number.parseInt(code, 16))).join('');
  // `\x` is a byte in Go and Python, and a code point in YAML.
  return kind === 'x' && isUtf8(Buffer.from(text, 'latin1')) ? text : toBytes(text);
}

/** The escapes of JSON, Go, HCL, YAML and shells. */
export const backslashes = replacing(
  /\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\x[c-fC-F][\da-fA-F](?:\\x[89abAB][\da-fA-F]){1,3}|\\x[\da-fA-F]{2}|\\[0abefnrtvNLP\t -/:-@[-`{-~]/g,
  unescaped,
);

const percent = (match: string) => (match === '+' ? ' ' : String.fromCharCode(Number.parseInt(match.slice(1), 16)));

const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function entity(match: string): string {
  const name = match.slice(1, -1);
  return entities[name] ?? codePoint(Number(name.replace('#', '0')), match);
}

const inflatedLimit = 4 * 2 ** 20;

function inflated(encoded: string): string {
  try {
    return gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: inflatedLimit }).toString('latin1');
  } catch {
    return encoded;
  }
}

export const escapes: Decoding[] = [
  backslashes,
  replacing(/%[\da-fA-F]{2}/g, percent),
  // HCL's templates.
  replacing(/\$\$\{|%%\{/g, (match) => match.slice(1)),
  // Single quotes in YAML, SQL and shells.
  replacing(/'\\''|'"'"'|''/g, () => "'"),
  replacing(/&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});/g, entity),
  // base64 that is broken into lines.
  replacing(/\r?\n(?<=[A-Za-z\d+/]{60}\r?\n) *(?=[A-Za-z\d+/])/g, () => ''),
  // What `base64gzip` and cloud-init give.
  replacing(/H4sI[A-Za-z\d+/]+=*/g, inflated),
];

/** A URL's query, in which `+` is a space. */
export const query = replacing(/%[\da-fA-F]{2}|\+(?! )/g, percent);

/** With the three line breaks that only YAML has. */
const lineBreak = String.raw`[\t\r\n]|\xc2\x85|\xe2\x80[\xa8\xa9]`;

/** Engines and YAML wrap and indent text, so any white space counts as one space. */
export const singleSpaced = replacing(
  new RegExp(`(?: |${lineBreak}){2,1000}|${lineBreak}`, 'g'),
  () => ' ',
  Number.POSITIVE_INFINITY,
);

/** Keeps only these parts, with zero bytes after each. */
function keeping(text: string, spans: Span[]): Decoded {
  const starts: number[] = [];
  let length = 0;
  for (const [start, end] of spans) {
    starts.push(length);
    length += end - start + 2;
  }
  function originOf(at: number): number {
    const part = lastAtMost(starts, at);
    const [start = 0, end = 0] = spans[part] ?? [];
    return Math.min(start + at - (starts[part] ?? 0), end);
  }
  return {
    text: spans.map((span) => `${text.slice(...span)}\0\0`).join(''),
    origin: ([start, end]) => [originOf(start), originOf(end)],
  };
}

/** Reads all that could be base64 for at least `shortest` bytes, from each of the four places where it could begin. */
export function base64Reader(shortest: number): Decoding {
  const runs = new RegExp(`[\\w+/-]{${Math.ceil((Math.min(shortest, 24) * 4) / 3)},}`, 'g');
  return (text) => {
    const spans = Array.from(text.matchAll(runs), ({ 0: run, index }): Span => [index, index + run.length]);
    if (!spans.length) return undefined;
    const kept = keeping(text, spans);
    // The end of a run reads as zero bits.
    const digits = `${kept.text.replaceAll('\0\0', 'AA')}AAAAAAA`;
    const size = Math.ceil(kept.text.length / 4) * 3;
    const readings = Buffer.allocUnsafe(4 * size);
    for (const skip of [0, 1, 2, 3]) readings.write(digits.slice(skip, skip + (size / 3) * 4), skip * size, 'base64');
    function origin([start, end]: Span): Span {
      const skip = Math.floor(start / size);
      const digit = (byte: number) => skip + ((byte - skip * size) * 4) / 3;
      const [from, to] = kept.origin([Math.floor(digit(start)), Math.ceil(digit(end))]);
      return [from, to + (/^={1,2}/.exec(text.slice(to, to + 2))?.[0].length ?? 0)];
    }
    return { text: readings.toString('latin1'), origin };
  };
}

/** How many bytes the printable character or the white space at this place has. Zero if there is none. */
function characterAt(bytes: Uint8Array, at: number): number {
  const first = bytes[at] ?? 0;
  if (first < 0x80) return first >= 0x20 || first === 0x09 || first === 0x0a || first === 0x0d ? 1 : 0;
  if (!(first >= 0xc2 && first <= 0xf4)) return 0;
  const length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  for (let next = 1; next < length; next += 1) if ((bytes[at + next] ?? 0) >> 6 !== 2) return 0;
  return length;
}

/** Most of what is read as base64 was none, and gives noise. This keeps the text in it. */
export function textIn(noisy: string, shortest: number): Decoded {
  const bytes = Buffer.from(noisy, 'latin1');
  const spans: Span[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = start;
    for (let length = 1; length; end += length) length = characterAt(bytes, end);
    // Noise often holds a few characters, but seldom from the first byte of a run to its last.
    const isRun = !(start && bytes[start - 1]) && !bytes[end];
    if (end - start >= (isRun ? shortest : Math.max(shortest, 8))) spans.push([start, end]);
  }
  return keeping(noisy, spans);
}
