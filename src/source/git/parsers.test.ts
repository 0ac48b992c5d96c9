import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBlobs } from './files/blobs.ts';
import { parseListing } from './files/listing.ts';
import { parseSubmoduleUrls } from './files/walk.ts';
import { parseAdvertisement } from './refs.ts';

const hash = fc.stringMatching(/^[0-9a-f]{40}$/);
const text = fc.string({ unit: fc.constantFrom(...'a .=\t\n"é😀') });
const byFirst = (...parts) => fc.uniqueArray(fc.tuple(...parts), { selector: ([first]) => first });
const listing = (paths) =>
  Buffer.from(paths.map((path) => `100644 blob ${'a'.repeat(40)}      12\t${path}\0`).join(''));

test('ls-remote: annotated tags are peeled', () => {
  fc.assert(
    fc.property(byFirst(fc.stringMatching(/^refs\/tags\/[\w+é-]+$/), hash, fc.option(hash)), (tags) => {
      const lines = tags.map(([ref, own, peeled]) => `${own}\t${ref}\n${peeled ? `${peeled}\t${ref}^{}\n` : ''}`);
      expect(parseAdvertisement(`ref: refs/heads/main\tHEAD\n${lines.join('')}`)).toEqual({
        head: 'refs/heads/main',
        commits: new Map(tags.map(([ref, own, peeled]) => [ref, peeled ?? own])),
        tags: new Map(tags.flatMap(([ref, own, peeled]) => (peeled ? [[ref, own]] : []))),
      });
    }),
  );
});

test('ls-tree: any safe name comes through', () => {
  fc.assert(
    fc.property(fc.uniqueArray(text.map((name) => `folder/x${name}`)), (paths) => {
      expect(parseListing(listing(paths))).toMatchObject(paths.map((path) => ({ path, kind: 'file', bytes: 12 })));
    }),
  );
});

test.each([[['/a']], [['a/./b']], [['a/.g\u200cit/b']], [['a', 'a']], [['a/b/c', 'a/b']]])(
  'ls-tree: %j is unsafe',
  (paths) => {
    expect(() => parseListing(listing(paths))).toThrow(/unsafe path/);
  },
);

test('cat-file: any content comes through, around missing objects', () => {
  fc.assert(
    fc.property(byFirst(hash, fc.option(text.map((content) => Buffer.from(content)))), (blobs) => {
      const records = blobs.map(([name, blob]) =>
        blob ? `${name} blob ${blob.length}\n${blob}\n` : `${name} missing\n`,
      );
      expect(parseBlobs(Buffer.from(records.join('')))).toEqual(new Map(blobs.filter(([, blob]) => blob)));
    }),
  );
});

test('.gitmodules: each path gets the URL of its section', () => {
  fc.assert(
    fc.property(byFirst(text, text), (modules) => {
      const sections = modules.map(
        ([path, url], n) => `submodule.m.${n}.url\n${url}\0submodule.m.${n}.path\n${path}\0`,
      );
      expect(parseSubmoduleUrls(sections.join(''))).toEqual(new Map(modules));
    }),
  );
});
