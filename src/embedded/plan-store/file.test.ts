import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decrypt, encrypt } from './file.ts';

const app = { namespace: 'default', name: 'app' };
const contents = { 'index.json': new Uint8Array([1, 2, 3]) };
const file = encrypt('key', app, contents);

test('a file opens only under its key, and for its object', () => {
  expect(decrypt('key', app, file)).toEqual(contents);
  expect(decrypt('other', app, file)).toBe('other key');
  expect(decrypt('key', { ...app, name: 'other' }, file)).toBe('altered');
});

test('a file with any byte changed, cut off or added does not open', () => {
  fc.assert(
    fc.property(fc.nat(file.length - 1), fc.integer({ min: 1, max: 255 }), (at, bits) => {
      const changed = Buffer.from(file);
      changed[at] ^= bits;
      for (const damaged of [changed, file.subarray(0, at), Buffer.concat([file, Buffer.from([bits])])])
        expect(decrypt('key', app, damaged)).toBeTypeOf('string');
    }),
  );
});
