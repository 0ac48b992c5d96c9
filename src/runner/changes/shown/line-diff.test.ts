import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOutJson } from '../../../plan/json-layout.ts';
import { aligner } from './align.ts';
import { lineDiff } from './line-diff.ts';

const diffOf = (before, after, size = 1e9, align = aligner()) =>
  lineDiff(...[before, after].map((texts) => texts.map((text) => ({ text }))), align, size);

const line = fc
  .array(fc.constantFrom('a', 'b', ' ', '😀', '😁', 'long '.repeat(50)), { maxLength: 5 })
  .map((all) => all.join(''));
const lines = fc.array(line, { maxLength: 30, size: 'max' });
const versions = fc
  .array(
    fc.oneof(
      { weight: 5, arbitrary: line.map((text) => [[text], [text]]) },
      fc.tuple(lines, lines),
      fc.tuple(line, line),
    ),
  )
  .map((stretches) => [0, 1].map((side) => stretches.flatMap((stretch) => stretch[side])));

/** Each entry has to stand for the next lines of its side. */
function expectToCover(diff, texts, otherKind) {
  let at = 0;
  for (const { parts, omitted } of diff.filter(({ kind }) => kind !== otherKind)) {
    let rest = texts[at];
    for (const part of parts ?? []) {
      if (part.text) expect([rest.startsWith(part.text), part.text.isWellFormed()]).toEqual([true, true]);
      rest = rest.slice(part.omitted ?? part.text.length);
    }
    if (parts) expect(rest).toBe('');
    at += omitted ?? 1;
  }
  expect(at).toBe(texts.length);
}

test('a diff accounts for every line and character of both texts, also once time has run out', () => {
  fc.assert(
    fc.property(versions, fc.constantFrom(0, 10_000), ([before, after], totalMs) => {
      fc.pre(JSON.stringify(before) !== JSON.stringify(after));
      const diff = diffOf(before, after, 1e9, aligner(totalMs));
      expectToCover(diff, before, 'added');
      expectToCover(diff, after, 'removed');
    }),
  );
});

test('a diff that is cut still counts every changed line', () => {
  const count = (diff, kind) => diff.reduce((sum, entry) => sum + (entry.kind === kind ? (entry.omitted ?? 1) : 0), 0);
  fc.assert(
    fc.property(versions, fc.integer({ min: 1, max: 2000 }), ([before, after], size) => {
      const [cut, whole] = [diffOf(before, after, size), diffOf(before, after)];
      for (const kind of ['removed', 'added']) expect(count(cut, kind)).toBe(count(whole, kind));
    }),
  );
});

test('one edited line has three lines on each side', () => {
  const before = Array.from({ length: 40 }, (_, index) => `line ${index + 1}`);
  const diff = diffOf(before, before.with(27, 'line 28 edited'));
  expect(diff.map(({ line, omitted }) => line ?? -omitted)).toEqual([-24, 25, 26, 27, 28, 28, 29, 30, 31, -9]);
  expect(diff[5].parts).toEqual([{ text: 'line 28' }, { text: ' edited', changed: true }]);
});

test.each([
  ['rewritten lines', (word) => Array.from({ length: 50_000 }, (_, index) => `${word} ${index}`)],
  ['every other line', (word) => Array.from({ length: 10_000 }, (_, index) => `${index % 2 ? word : ''} ${index}`)],
  ['one long line', (word) => [`${word} same words `.repeat(100_000)]],
])('%s stay within the size, with both sides and a word of the cut', (_, textOf) => {
  const diff = diffOf(textOf('old'), textOf('new'), 4000);
  const json = JSON.stringify(diff);
  expect(json.length).toBeLessThan(30_000);
  expect(json).toMatch(/old.*new.*("kind":"added","omitted"|"omitted":\d+,"changed":true)/);
});

test('JSON that is laid out is the same JSON', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.constantFrom('sorted', 'as written'), fc.nat(2), (value, keys, indent) => {
      const json = JSON.stringify(value, null, indent);
      const text = layOutJson(json, keys).map(({ text, comma }) => text + (comma ? ',' : ''));
      expect(JSON.parse(text.join('\n'))).toEqual(JSON.parse(json));
    }),
  );
  expect(['[1,', '"a"', '['.repeat(99) + ']'.repeat(99)].map((text) => layOutJson(text, 'sorted'))).toEqual(
    Array(3).fill(undefined),
  );
});
