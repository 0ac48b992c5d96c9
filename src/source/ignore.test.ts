import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../test/support/vitest/runs.ts';
import { fluxIgnore } from './flux/exclusions.ts';
import { ignoreTexts, sourceIgnore } from './ignore.ts';

const kept = (paths, field, files = {}, rules = sourceIgnore) => {
  const ignored = rules(new Map(Object.entries(files)), field);
  return paths.filter((path) => !ignored(path));
};

test("only .git is left out by default, while Flux's exclusions apply until the source has a pattern", () => {
  const paths = ['main.tf', 'a/code.zip', '.github/ci.yml', 'a/.sops.yaml', 'a/.gitignore', 'LOGO.PNG'];
  expect(kept([...paths, '.git/config'], '')).toEqual(paths);
  expect(kept(paths, '# only a comment\n', {}, fluxIgnore)).toEqual(['main.tf', 'LOGO.PNG']);
  const withoutDefaults = paths.filter((path) => path !== 'a/.gitignore');
  expect(kept(paths, '*.md', {}, fluxIgnore)).toEqual(withoutDefaults);
  expect(kept(paths, '', { 'b/.sourceignore': '*.md' }, fluxIgnore)).toEqual(withoutDefaults);
});

test('a file can be brought back from an excluded folder', () => {
  const paths = ['README', 'infra/prod/main.tf', 'infra/prod/notes.md', 'infra/dev/main.tf'];
  expect(kept(paths, '/*\r\n!/infra/prod/\r\n*.md\r\n')).toEqual(['infra/prod/main.tf']);
});

test('a .sourceignore covers its folder and overrides those above; the field overrides all', () => {
  const files = { 'a/.sourceignore': '!keep.txt\n/local', '.sourceignore': '*.txt' };
  const paths = ['keep.txt', 'a/keep.txt', 'local', 'a/local', 'a/b/local', 'ab/keep.txt'];
  expect(kept(paths, '', files)).toEqual(['a/keep.txt', 'local', 'a/b/local']);
  expect(kept(paths, 'keep.txt\n!local', files)).toEqual(['local', 'a/local', 'a/b/local']);
});

test.each(['# only a comment\n', '!a.zip\n', '\n', 'b.md\n'])('%j means the same as Windows saves it', (text) => {
  const keptWith = (content) => {
    const texts = ignoreTexts(new Map([['.sourceignore', { kind: 'file' }]]), () => Buffer.from(content));
    return kept(['a.zip', 'b.md', 'c.png'], '', Object.fromEntries(texts));
  };
  expect(keptWith(`\ufeff${text.replace('\n', '\r\n')}`)).toEqual(keptWith(text));
});

test('whatever comes before, the last matching pattern decides', () => {
  const noise = fc.string({ unit: fc.constantFrom(...'ab*?/![]-\\#( .\n') });
  const path = fc.stringMatching(/^[ab]{1,2}(\/[ab]{1,2}){0,2}$/);
  fc.assert(
    fc.property(noise, path, (before, file) => {
      expect(kept([file, 'other'], `${before}\n/${file}`)).not.toContain(file);
      expect(kept([file, 'other'], `${before}\n!/${file}`)).toContain(file);
    }),
    { numRuns: runs(1000) },
  );
});
