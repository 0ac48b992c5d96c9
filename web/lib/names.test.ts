import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortNames } from './names.ts';

test('the part in which long names differ stays, wherever it is', () => {
  const named = (region, tier) => `platform-production-payments-${region}-shared-services-${tier}-database-cluster`;
  const names = [named('eu', 'blue'), named('eu', 'green'), named('us', 'blue'), 'short'];
  expect([...shortNames(names, 32).values()]).toEqual([
    'platform-…eu-…blue-…cluster',
    'platform-…eu-…green-…cluster',
    'platform-production-…us-…cluster',
    'short',
  ]);
});

test('different names never look the same, and none grows', () => {
  const word = fc.constantFrom('a', 'b', 'prod', 'x'.repeat(30), '-', '.');
  const name = fc.array(word, { minLength: 1, maxLength: 14 }).map((words) => words.join(''));
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 30 }), fc.integer({ min: 8, max: 40 }), (names, room) => {
      const short = shortNames(names, room);
      expect(new Set(short.values()).size).toBe(names.length);
      for (const [whole, text] of short) expect(text.length).toBeLessThanOrEqual(whole.length);
    }),
  );
});
