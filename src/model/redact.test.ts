import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactor, replacedSecrets } from './redact.ts';

test('a secret never survives, as it is, quoted, or wrapped at its spaces', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 3 }), fc.string(), (inner, around) => {
      const secret = `QQ${inner}ZZ`;
      fc.pre(!/QQ|ZZ/.test(around) && !inner.includes('\n'));
      for (const form of [secret, JSON.stringify(secret), secret.replaceAll(' ', '\n  ')]) {
        expect(redactor([secret])(`${around} ${form} ${around}`)).not.toMatch(/QQ|ZZ/);
      }
    }),
  );
});

test.each([
  [['true', '1', '', '{}'], 'on = true, 1 to add {}', 'on = true, 1 to add {}'],
  [['abc'], 'abc abcd "abc"', '* abcd "*"'],
  [['abcdef', 'defghi'], 'abcdefghi', '*'],
  [['{"user":"admin-one","pin":123456}'], 'user = "admin-one" pin = 123456', 'user = "*" pin = *'],
  [['p@ss word'], 'p%40ss%20word cEBzcyB3b3Jk', '* *'],
])('with the secrets %j, %j becomes %j', (secrets, text, expected) => {
  expect(redactor(secrets)(text)).toBe(expected.replaceAll('*', '(sensitive value)'));
});

test('what a secret replaces is taken for its old value', () => {
  const [before, after] = ['old-one', 'new-one'].map((password) => ({
    list: [{ url: `same\ndb://u:${password}@host` }],
    size: password.length,
  }));
  expect(replacedSecrets(before, after, redactor(['new-one']))).toEqual(['old-one']);
});
