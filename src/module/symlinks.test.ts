import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir } from '../../test/support/files.ts';
import { link, sourceOf } from '../../test/support/source-view.ts';
import { checkSymlinks, resolve, staysInside } from './symlinks.ts';

test.each([
  [{ 'a/l': link('../b'), b: '' }, undefined],
  [{ 'a/l': link('missing') }, undefined],
  [{ 'a/l': link('..') }, undefined],
  [{ 'a/l': link('../..') }, 'leaves the source'],
  [{ 'a/l': link('/a') }, 'leaves the source'],
  [{ 'a/l': link('m'), 'a/m': link('../../x') }, 'leaves the source'],
  [{ 'a/l': link('top/..'), 'a/top': link('..') }, 'leaves the source'],
  [{ 'a/l': link('m'), 'a/m': link('l') }, 'leads into a loop'],
])('%j: %s', (files, fault) => {
  const view = sourceOf(files);
  const check = expect(() => checkSymlinks(view, ['a', 'missing', 'a/l']));
  if (fault) check.toThrow(`The symlink a/l ${fault}`);
  else check.not.toThrow();
  expect(staysInside(view, 'a/l')).toBe(!fault);
});

test('resolves as the operating system does', () => {
  const base = tempDir();
  let runs = 0;
  const target = fc.array(fc.constantFrom('..', '.', 'a', 'l', 'm'), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(target, target, (first, second) => {
      const root = join(base, String(runs++), 'source');
      const links = { 'a/l': first.join('/'), m: second.join('/') };
      mkdirSync(join(root, 'a'), { recursive: true });
      for (const [path, to] of Object.entries(links)) symlinkSync(to, join(root, path));
      let real: string;
      try {
        real = relative(root, realpathSync.native(join(root, 'a/l')));
      } catch {
        return;
      }
      const resolved = resolve(sourceOf({ 'a/l': link(links['a/l']), m: link(links.m) }), 'a/l');
      expect(resolved).toMatchObject(real.startsWith('..') ? { ends: 'outside' } : { ends: 'inside', path: real });
    }),
  );
});
