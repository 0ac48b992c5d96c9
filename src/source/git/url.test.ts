import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../support/errors.ts';
import { parseRemote, submoduleRemote } from './url.ts';

test.each([
  ['https://u:p@Host.invalid:443/a/b.git', 'https://host.invalid/a/b.git', 'https://host.invalid'],
  ['ssh://git:pw@host.invalid/a', 'ssh://git@host.invalid/a', 'ssh://host.invalid:22'],
  ['git@host.invalid:a/b.git', 'git@host.invalid:a/b.git', 'ssh://host.invalid:22'],
  ['file:///a b/c', 'file:///a%20b/c', 'file://'],
])('%s is understood', (text, url, origin) => {
  expect(parseRemote(text)).toMatchObject({ url, origin });
});

test.each([
  '',
  '--help',
  'ext::true',
  'git://host.invalid/a',
  'ssh://-v/a',
  'ssh://-v@host.invalid/a',
  'https:/host.invalid/a',
  'https://u:p/w@host.invalid/a',
  'https://host.invalid/a?token=1',
  'https://host.invalid/a\n',
  'file://relative/path',
])('%j is refused', (text) => {
  expect(() => parseRemote(text)).toThrow(/^The Git URL is not valid/);
});

test.each([
  ['https://host.invalid/a/b.git/', '../c.git', 'https://host.invalid/a/c.git'],
  ['https://host.invalid/a/b', './c', 'https://host.invalid/a/b/c'],
  ['git@host.invalid:a/b', '../../c/d', 'git@host.invalid:c/d'],
  ['git@host.invalid:/srv/b', '../c', 'git@host.invalid:/srv/c'],
])('under %s, %s is %s', (parent, relative, url) => {
  expect(submoduleRemote(parseRemote(parent), relative).url).toBe(url);
});

test('an embedded password comes out intact, and leaves the URL', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (password) => {
      const remote = parseRemote(`https://u:${encodeURIComponent(password)}@host.invalid/a`);
      expect(remote).toMatchObject({ url: 'https://host.invalid/a', login: { username: 'u', password } });
    }),
  );
});

test('a relative URL stays on its server, or is refused', () => {
  const parent = parseRemote('https://host.invalid/a/b');
  const parts = fc.array(fc.oneof(fc.constantFrom('..', '.', '', '@other.invalid', '%2e%2e', '\\'), fc.string()));
  fc.assert(
    fc.property(parts, (path) => {
      let origin = parent.origin;
      try {
        origin = submoduleRemote(parent, `../${path.join('/')}`).origin;
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
      expect(origin).toBe(parent.origin);
    }),
  );
});
