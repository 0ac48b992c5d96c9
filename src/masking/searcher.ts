// Searches a text for many values in one pass, whatever their number.
import { lastAtMost, type Span } from './decodings.ts';

/** Below this length a value is masked only where it stands as a word of its own. */
const wordLength = 5;

const isAlphanumeric = (text: string, at: number) => /[A-Za-z\d]/.test(text.charAt(at));

/** Few places pass a filter on eight bytes, even with thousands of needles. Short needles have one on three. */
const longPrefix = 8;
const slotBits = 20;
const slotOf = (low: number, high: number) =>
  Math.imul(low ^ Math.imul(high, 0x85ebca6b), 0x9e3779b1) >>> (32 - slotBits);

function prefixFilter(needles: string[]): (bytes: DataView, at: number) => boolean {
  const shortSlot = (bytes: DataView, at: number) => slotOf(bytes.getUint32(at) >>> 8, 0);
  const longSlot = (bytes: DataView, at: number) => slotOf(bytes.getUint32(at), bytes.getUint32(at + 4));
  const slots = new Uint8Array(1 << slotBits);
  const starts = padded(needles.map((needle) => needle.slice(0, longPrefix).padEnd(longPrefix)).join(''));
  for (const [index, { length }] of needles.entries())
    slots[(length < longPrefix ? shortSlot : longSlot)(starts, index * longPrefix)] = 1;
  if (needles.every(({ length }) => length >= longPrefix)) return (bytes, at) => slots[longSlot(bytes, at)] === 1;
  return (bytes, at) => slots[longSlot(bytes, at)] === 1 || slots[shortSlot(bytes, at)] === 1;
}

/** A filter can read past the text's end. */
function padded(text: string): DataView {
  const bytes = Buffer.allocUnsafe(text.length + longPrefix).fill(0, text.length);
  bytes.write(text, 'latin1');
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The needles are sorted, and each has at least three bytes. */
export function searcher(needles: string[]): (text: string) => Span[] {
  const mayStart = prefixFilter(needles);
  /** For each needle, the longest other one that it starts with. */
  const shorter: number[] = [];
  function longestPrefix(text: string, from: number): number {
    let index = from;
    while (index >= 0 && !text.startsWith(needles[index] ?? '')) index = shorter[index] ?? -1;
    return index;
  }
  let longest = 0;
  for (const [index, needle] of needles.entries()) {
    shorter.push(longestPrefix(needle, index - 1));
    longest = Math.max(longest, needle.length);
  }
  return (text) => {
    const spans: Span[] = [];
    const bytes = padded(text);
    for (let at = 0; at + 3 <= text.length; at += 1) {
      if (!mayStart(bytes, at)) continue;
      const rest = text.slice(at, at + longest);
      const { length } = needles[longestPrefix(rest, lastAtMost(needles, rest))] ?? '';
      const inWord = length < wordLength && (isAlphanumeric(text, at - 1) || isAlphanumeric(text, at + length));
      if (length && !inWord) spans.push([at, at + length]);
    }
    return spans;
  };
}
