import fc from 'fast-check';
import semver from 'semver';
import { expect, test } from 'vitest';
import { highestTags, parseRange } from './semver.ts';

const tags = ['0.2.1', 'v1.0.0', 'v1.2.3', 'v1.2.9', 'v1.3.0', 'v1.4.0-rc.1', '2.0.0', '3.0.0-beta', 'v4', 'latest'];

test.each([
  ['*', '2.0.0'],
  ['>= 1.0, < 2', 'v1.3.0'],
  ['>=1.0.0 <2.0.0,!=1.3.0', 'v1.2.9'],
  ['!=2.x', 'v1.3.0'],
  ['~> 1.2', 'v1.2.9'],
  ['=>1, =<1.2', 'v1.2.9'],
  ['^0.2', '0.2.1'],
  ['v1.2.3', 'v1.2.3'],
  ['1.0 - 1.2.5', 'v1.2.3'],
  ['0.x || 1.2.*', 'v1.2.9'],
  ['>=1.0.0-0', '3.0.0-beta'],
  ['>=0-0', '3.0.0-beta'],
  ['1.x-0', 'v1.4.0-rc.1'],
  ['^1.0.0-0', 'v1.4.0-rc.1'],
  ['>=4', undefined],
])('%s picks %s', (range, tag) => {
  expect(highestTags(tags, parseRange(range))[0]).toBe(tag);
});

test.each(['', '>=', '1.2.3.4', '1 ||', '1,,2', 'one'])('%j is not a range', (range) => {
  expect(() => parseRange(range)).toThrow(/is not a version range/);
});

test("for releases, ranges agree with npm's, however the terms are separated", () => {
  const version = (minLength) => fc.array(fc.nat(3), { minLength, maxLength: 3 }).map((parts) => parts.join('.'));
  const term = fc.tuple(fc.constantFrom('', '=', '<', '<=', '>', '>= ', '~', '^'), version(1)).map((t) => t.join(''));
  const terms = fc.array(term, { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(terms, fc.constantFrom(' ', ',', ' , '), version(3), (all, separator, candidate) => {
      expect(parseRange(all.join(separator))(candidate)).toBe(semver.satisfies(candidate, all.join(' ')));
    }),
  );
});
