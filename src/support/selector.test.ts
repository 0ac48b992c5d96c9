import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSelector } from './selector.ts';

const labels = { env: 'dev', 'nigari.dev/dir-1': 'live', empty: '' };

test.each([
  ['', true],
  ['env=dev', true],
  ['env == dev , nigari.dev/dir-1=live', true],
  ['env=dev,nigari.dev/dir-1=other', false],
  ['env!=dev', false],
  ['team!=a', true],
  ['env in (prod, dev),empty', true],
  ['env notin (prod,dev)', false],
  ['team notin (a)', true],
  ['empty=', true],
  ['team=', false],
  ['!team', true],
  ['!env', false],
  ['constructor', false],
])('%j gives %s', (text, selected) => expect(parseSelector(text)(labels)).toBe(selected));

test.each(['=dev', 'env=a b', 'env in dev', 'env in (a', 'a,,b', 'env>1', 'a,'.repeat(3000)])(
  'no selector %#',
  (text) => expect(parseSelector(text)).toBeUndefined(),
);

test('a requirement and its negation never agree', () => {
  const word = fc.constantFrom('a', 'b', 'c.d', 'in');
  fc.assert(
    fc.property(word, word, fc.dictionary(word, word), (key, value, given) => {
      for (const [yes, no] of [
        [key, `!${key}`],
        [`${key}=${value}`, `${key}!=${value}`],
        [`${key} in (${value},x)`, `${key} notin (${value},x)`],
      ])
        expect(parseSelector(yes)(given)).toBe(!parseSelector(no)(given));
      expect(parseSelector(`${key}=${value}`)(given)).toBe(given[key] === value);
    }),
  );
});
