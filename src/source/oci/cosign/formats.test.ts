import { generateKeyPairSync, sign } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bundledSignatures, cosignKeysIn, isMadeBy, taggedSignature } from './formats.ts';

test('a layer of any other content vouches for nothing', () => {
  const { publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), fc.base64String(), (text, value) => {
      const signature = taggedSignature(Buffer.from(text), value);
      expect([signature.subjects, isMadeBy(signature, publicKey)]).toEqual([[], false]);
      expect(bundledSignatures(Buffer.from(text))).toEqual([]);
    }),
  );
});

test('a Secret without a usable key is refused by name', () => {
  expect(() => cosignKeysIn({ key: Buffer.from('') })).toThrow('has no entry whose name ends in .pub');
  expect(() => cosignKeysIn({ 'a.pub': Buffer.from('text') })).toThrow('has no public key in "a.pub"');
});

test('a plain Ed25519 signature counts for its own message', () => {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const value = sign(null, Buffer.from('one'), privateKey).toString('base64');
  expect(['one', 'two'].map((text) => isMadeBy(taggedSignature(Buffer.from(text), value), publicKey))).toEqual([
    true,
    false,
  ]);
});
