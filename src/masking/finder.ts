// Finds secret values in a text, however they are encoded, by decoding the text and searching each result.
import { isUtf8 } from 'node:buffer';
import { LRUCache } from 'lru-cache';
import { leavesOf, structureIn } from '../support/json.ts';
import {
  backslashes,
  base64Reader,
  type Decoded,
  escapes,
  fromBytes,
  query,
  type Span,
  singleSpaced,
  textIn,
  toBytes,
  withoutInsides,
} from './decodings.ts';
import { searcher } from './searcher.ts';

/** Values that say nothing, and whose masking would blank a plan. */
const trivial = /^(true|false|null|yes|no|on|off|\d{1,3}|.{0,2}|[^\p{L}\p{N}]{0,7})$/isu;

/** How many encodings may lie over a value. */
const deepest = 10;

/** A secret, and what is secret inside it: an engine lays JSON out anew, and modules decode JSON and base64. */
function valuesIn(secret: string, depth = 0): string[] {
  if (depth >= deepest) return [secret];
  const inner = leavesOf(structureIn(secret));
  const plain = !inner.length && backslashes(toBytes(secret));
  if (plain) inner.push(fromBytes(plain.text));
  const decoded = /^[A-Za-z\d+/]{10,}=*\s*$/.test(secret) && Buffer.from(secret, 'base64');
  if (decoded && isUtf8(decoded)) inner.push(decoded.toString());
  return [secret, ...inner.flatMap((value) => valuesIn(value, depth + 1))];
}

function needlesOf(secrets: string[]): string[] {
  // The engine normalises every string.
  const values = new Set(secrets.flatMap((secret) => valuesIn(secret)).flatMap((value) => [value, value.normalize()]));
  const pieces = [...values]
    .flatMap((value) => [value, ...value.split(/[\n\x85\u2028\u2029]/)])
    .map((piece) => piece.trim());
  const needles = pieces.filter((piece) => !trivial.test(piece)).map(toBytes);
  return [...new Set(needles.flatMap((needle) => [needle, singleSpaced(needle)?.text ?? needle]))].sort();
}

/** Sorts spans, and joins those that overlap. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) result.push([start, end]);
  }
  return result;
}

/** The same spans, counted in the characters of a string and not in its bytes. */
function inCharacters(spans: Span[], bytes: string): Span[] {
  let [byte, character] = [0, 0];
  const advance = (to: number) => {
    character += fromBytes(bytes.slice(byte, to)).length;
    byte = to;
    return character;
  };
  return spans.map(([start, end]) => [advance(start), advance(end)]);
}

/** Where secrets stand in a text: in order, and without overlaps. */
export type Find = (text: string) => Span[];

export function finder(secrets: string[]): Find {
  const needles = needlesOf(secrets);
  if (!needles.length) return () => [];
  const search = searcher(needles);
  const spaced = needles.some((needle) => needle.includes(' '));
  const decodings = spaced ? [...escapes, query] : escapes;
  const shortest = needles.reduce((least, { length }) => Math.min(least, length), Number.POSITIVE_INFINITY);
  const asBase64 = base64Reader(shortest);

  const through = (decoded: Decoded | undefined, find: Find) => (decoded ? find(decoded.text).map(decoded.origin) : []);
  function asItIs(text: string): Span[] {
    const single = spaced ? singleSpaced(text) : undefined;
    return single ? through(single, search) : search(text);
  }

  function findAll(whole: string): Span[] {
    const bytes = toBytes(whole);
    // Decodings in another order often give the same text.
    const known = new Map<string, Span[]>();
    let budget = 2 ** 22 + 50 * bytes.length;

    function find(text: string, depth: number): Span[] {
      if (text.length < shortest) return [];
      let spans = known.get(text);
      if (spans) return spans;
      budget -= text.length + 100;
      // What has too many readings to search them all is not shown.
      if (budget < 0) return [[0, text.length]];
      const deeper: Find = (inner) => (depth < deepest ? find(inner, depth + 1) : []);
      const encoded: Find = (rest) => [
        ...decodings.flatMap((decode) => through(decode(rest), deeper)),
        ...through(asBase64(rest), (noisy) => [...search(noisy), ...through(textIn(noisy, shortest), deeper)]),
      ];
      const plain = merged(asItIs(text));
      const rest = withoutInsides(text, plain);
      spans = merged([...plain, ...(rest ? through(rest, encoded) : encoded(text))]);
      known.set(text, spans);
      return spans;
    }
    const spans = find(bytes, 0);
    return bytes.length === whole.length ? spans : inCharacters(spans, bytes);
  }

  // A long value is searched for each attribute and output that holds it, and by several steps.
  const recent = new LRUCache<string, Span[]>({ max: 8, memoMethod: findAll });
  return (text) => (text.length > 10_000 && text.length < 2 ** 20 ? recent.memo(text) : findAll(text));
}
