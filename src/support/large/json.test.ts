import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../hash.ts';
import { canonicalJson, parseBulkJson, parseJson } from '../json.ts';
import { hashCanonicalJson, parseLargeJson } from './json.ts';

const awkward = fc.string({ unit: fc.constantFrom(...'"\\,:[]{} é😀a10') });
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, fc.jsonValue({ maxDepth: 0 }), awkward, tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  map: fc.dictionary(awkward, tie('value'), { maxKeys: 4 }),
}));

test('a document read entry by entry equals the same read at once', () => {
  fc.assert(
    fc.property(values, fc.constantFrom(0, 2), fc.nat(40), (value, indent, limit) => {
      const text = `${JSON.stringify(value, null, indent)}\n`;
      expect(canonicalJson(parseLargeJson(Buffer.from(text), { limit }))).toBe(canonicalJson(parseBulkJson(text)));
    }),
  );
});

test('large numbers stay whole, and what is of no use is left out', () => {
  const json = Buffer.from('{"a":[{"n":9007199254740993,"b":1}],"c":{"b":[ ]}}');
  const read = parseLargeJson(json, { limit: 3, skips: (path) => path.join() === 'a,b' });
  expect(canonicalJson(read)).toBe('{"a":[{"n":9007199254740993}],"c":{"b":[]}}');
});

test.each(['{"a":[1,2', '{"a":"secret', '[1,,2]', '{"a":secret}'])('%s is refused, and not quoted', (text) => {
  expect(() => parseLargeJson(Buffer.from(text), { limit: 1 })).toThrow('A program wrote JSON that cannot be read.');
});

test('a value has the hash of its canonical text', () => {
  fc.assert(
    fc.property(values, (value) => {
      const whole = [value, undefined, parseJson('9007199254740993'), { b: undefined, 10: 1, 9: 'x'.repeat(70_000) }];
      const hash = createHash('sha256');
      hashCanonicalJson(hash, whole);
      expect(hash.digest('hex')).toBe(sha256(canonicalJson(whole)));
    }),
  );
});
