import { mkdtempSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../test/support/files.ts';
import { syncWorkdir } from './workdir.ts';

function folder(parent) {
  const dir = mkdtempSync(join(parent, 'w'));
  const root = join(dir, 'root');
  const tree = (files) =>
    new Map(Object.entries(files).map(([path, hash]) => [path, { kind: hash ? 'file' : 'folder', hash }]));
  return {
    root,
    sync: (files) => syncWorkdir({ root, indexFile: join(dir, 'index') }, tree(files), (hash) => [Buffer.from(hash)]),
    files: () =>
      Object.fromEntries(
        readdirSync(root, { recursive: true })
          .filter((path) => statSync(join(root, path)).isFile())
          .map((path) => [path, readFileSync(join(root, path), 'utf8')]),
      ),
  };
}

test('after any series of trees the folder holds the last one, and what the module wrote', () => {
  const parent = tempDir();
  const trees = fc
    .dictionary(fc.constantFrom('a', 'a/b', 'a/b/c', 'd', 'e/f'), fc.constantFrom('1', '2', ''))
    .filter((files) =>
      Object.keys(files).every((path) => !Object.keys(files).some((other) => other.startsWith(`${path}/`))),
    );
  fc.assert(
    fc.property(fc.array(trees, { minLength: 1, maxLength: 5 }), (series) => {
      const { root, sync, files } = folder(parent);
      writeFiles(root, { 'e/made': 'by the module' });
      for (const tree of series) sync(tree);
      const last = Object.entries(series.at(-1));
      expect(files()).toEqual({ ...Object.fromEntries(last.filter(([, hash]) => hash)), 'e/made': 'by the module' });
      for (const [path] of last.filter(([, hash]) => !hash)) expect(readdirSync(join(root, path))).toEqual([]);
    }),
  );
});

test('edited code is put back, and state that the engine has written is never replaced or dropped', () => {
  const { root, sync, files } = folder(tempDir());
  sync({ 'main.tf': 'code', 'a.tfstate': 'old', 'b.tfstate': 'old' });
  writeFiles(root, { 'main.tf': 'edited', 'a.tfstate': 'newer', 'b.tfstate': 'newer' });
  sync({ 'main.tf': 'code', 'a.tfstate': 'committed' });
  expect(files()).toEqual({ 'main.tf': 'code', 'a.tfstate': 'newer', 'b.tfstate': 'newer' });
});
