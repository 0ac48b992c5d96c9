import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir } from '../../../test/support/files.ts';
import { gather, indexIn, joined, partBytes, rangeOf } from './bytes.ts';

test('ranges and joins read as the same Buffer would', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.nat(12), fc.nat(12), (first, second, start, length) => {
      const both = joined(rangeOf(Buffer.from(`--${first}`), 2), Buffer.from(second));
      expect(both.toString()).toBe(first + second);
      expect(both.subarray(start, start + length).toString()).toBe((first + second).slice(start, start + length));
    }),
  );
});

test('large content is searched across its parts, and cannot be read once its job is over', () => {
  const job = new AbortController();
  const content = gather(['a'.repeat(partBytes - 2), 'needle', 'b'], tempDir(), job.signal);
  expect([indexIn(content, 'needle'), indexIn(content, 'needle', partBytes)]).toEqual([partBytes - 2, -1]);
  job.abort(new Error('over'));
  expect(content.toString).toThrow('over');
});
