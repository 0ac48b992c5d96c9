import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../test/support/vitest/runs.ts';
import { labelValue, runName } from '../api/names.ts';
import { encode, isSigned, runnerKey, signatureOf } from '../runners/job-secret.ts';
import { compress, expand, split } from './chunks.ts';
import { packOf } from './packs/pack.ts';

test('parts fit in a Secret, join to the whole, and as text never cut a character', () => {
  fc.assert(
    fc.property(
      fc.nat(3),
      fc.constantFrom('a', 'é', '€', '😀'),
      fc.constantFrom(0, 1, 2 ** 19, 2 ** 20),
      (offset, char, count) => {
        const text = 'x'.repeat(offset) + char.repeat(count);
        const parts = split(Buffer.from(text), 'It', true);
        expect(parts.every(({ length }) => length <= 2 ** 20)).toBe(true);
        expect(parts.map(String).join('') === text).toBe(true);
      },
    ),
    { numRuns: runs(30) },
  );
  expect(() => split(Buffer.alloc(65 * 2 ** 20), 'The plan')).toThrow('The plan takes more than 64 MiB');
});

test('long names stay valid and distinct', () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[a-z]{1,9}$/), { minLength: 1, maxLength: 25, size: 'max' }), (words) => {
      const name = words.join('.');
      expect(labelValue(name)).toMatch(/^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/);
      expect(runName(name, 'latest')).toMatch(/^(?!.*\.[-.])[a-z0-9.-]{1,253}$/);
      expect(labelValue(`${name}x`)).not.toBe(labelValue(name));
    }),
  );
});

test('a signature holds for one runner, one job and one direction', () => {
  const key = runnerKey('installation', 'team', 'pod-a');
  const job = encode({ id: '1' });
  const signature = signatureOf(key, 'job', 'job-1', job);
  const secret = (name, data) => ({ metadata: { name }, data });
  expect([
    isSigned(key, 'job', secret('job-1', { job, 'job.seal': signature })),
    isSigned(runnerKey('installation', 'team', 'pod-b'), 'job', secret('job-1', { job, 'job.seal': signature })),
    isSigned(key, 'job', secret('job-2', { job, 'job.seal': signature })),
    isSigned(key, 'job', secret('job-1', { job: encode({ id: '2' }), 'job.seal': signature })),
    isSigned(key, 'result', secret('job-1', { result: job, 'result.seal': signature })),
    isSigned(key, 'job', secret('job-1', { job })),
  ]).toEqual([true, false, false, false, false, false]);
});

test("rescued state, whose Secret has its object's name, is never taken for a pack", () => {
  const at = ['nigari-pack-a-errored-tfstate-1'];
  expect([packOf({ kind: 'rescued', at }), packOf({ kind: 'text', at })]).toEqual([undefined, at[0]]);
});

test('what is compressed is expanded whole, and what is cut short is refused', async () => {
  for (const size of [0, 1, 64, 3_000_000]) {
    const content = Buffer.alloc(size, 'some text');
    const packed = await compress(content);
    expect((await expand(packed)).equals(content)).toBe(true);
    for (const end of [0, 3, packed.length - 1]) await expect(expand(packed.subarray(0, end))).rejects.toThrow();
  }
});
