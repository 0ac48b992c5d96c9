import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../test/support/vitest/runs.ts';
import { retryDelayMs } from '../model/spec.ts';
import { parseBulkJson, parseJson, toJson } from './json.ts';
import { parseDuration } from './time.ts';

test('a duration is the sum of its terms', () => {
  fc.assert(
    fc.property(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(999), (h, m, s, ms) => {
      expect(parseDuration(`${h}h${m}m${s}s${ms}ms`)).toBe(((h * 60 + m) * 60 + s) * 1000 + ms);
    }),
  );
  expect(['1.5h', '0', '10', '1d', '-1s', '', '1 m'].map(parseDuration)).toEqual([
    5_400_000,
    0,
    ...Array(5).fill(undefined),
  ]);
});

test('JSON keeps every digit', () => {
  fc.assert(
    fc.property(fc.bigInt(), fc.jsonValue(), (big, value) => {
      const text = `[${big},0.12345678901234567890123,${JSON.stringify(value)}]`;
      fc.pre(!text.includes('__proto__'));
      expect(toJson(parseJson(text))).toBe(text);
    }),
  );
});

test('bulk JSON is read just as exactly, however it is laid out', () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.\d{1,22})?([eE][+-]?\d{1,3})?$/);
  const around = fc.constantFrom('N', '[N]', '[1, N ,2]', '{"a":N}', '{\n  "a": [\n    N\n  ]\n}', '{"a":"N,","b":1}');
  fc.assert(
    fc.property(number, around, (digits, form) => {
      const text = form.replace('N', digits);
      expect(parseBulkJson(text)).toStrictEqual(parseJson(text));
    }),
    { numRuns: runs(2000) },
  );
  expect(() => parseBulkJson('{"password": hunter2}')).toThrow(/^A program wrote JSON that cannot be read.$/);
});

test('back-off doubles up to its limit', () => {
  const spec = { retryInterval: '1s', retryStrategy: 'ExponentialBackoff', maxRetryInterval: '5s' };
  expect([1, 2, 3, 4, 5000].map((failures) => retryDelayMs(spec, failures))).toEqual([1000, 2000, 4000, 5000, 5000]);
  expect(retryDelayMs({ retryStrategy: 'StaticInterval' }, 9)).toBe(15_000);
});
