import fc from 'fast-check';
import { expect, test } from 'vitest';
import { refuseClashes } from '../fetch/paths.ts';
import { includeCycle } from './cycle.ts';
import { includedFiles } from './files.ts';
import { revisionsByName } from './revisions.ts';

const tree = new Map(
  ['a.tf', 'net/main.tf', 'network/main.tf'].map((path) => [path, { kind: 'file' as const, hash: path }]),
);
const included = (entries: object[], own: string[] = []) =>
  includedFiles(
    entries.map((entry) => ({ repository: { name: 'lib' }, digest: '', ...entry })),
    own,
    { readTree: () => tree },
  );

test.each([
  [{}, ['lib/a.tf', 'lib/net/main.tf', 'lib/network/main.tf']],
  [{ fromPath: './net/', toPath: '/app/shared/' }, ['app/shared/main.tf']],
  [{ fromPath: 'a.tf', toPath: 'app/main.tf' }, ['app/main.tf']],
])('%j gives %j', (entry, paths) => {
  expect([...included([entry], ['app/main.tf']).keys()]).toEqual(paths);
});

test.each([
  [[{ fromPath: 'ne' }], 'spec.include[0].fromPath: lib has no "ne"'],
  [[{ toPath: 'app' }], 'spec.include[0].toPath: "app" clashes with "app/main.tf"'],
  [[{ toPath: '.' }], '"." clashes with "app/main.tf"'],
  [[{ toPath: 'app/main.tf/x' }], 'clashes with "app/main.tf"'],
  [[{ toPath: '.git/hooks' }], 'is inside .git'],
  [[{}, {}], 'spec.include[1].toPath: "lib" clashes with "lib/a.tf"'],
])('%j is refused', (entries, message) => {
  expect(() => included(entries, ['app/main.tf'])).toThrow(message);
});

test('includes never put a file below another', () => {
  const path = fc.array(fc.constantFrom('a.tf', 'net', '.'), { maxLength: 3 }).map((names) => names.join('/'));
  fc.assert(
    fc.property(fc.array(fc.record({ fromPath: path, toPath: path }), { maxLength: 3 }), (entries) => {
      const all = new Set(['net/a.tf']);
      try {
        for (const added of included(entries, [...all]).keys()) all.add(added);
      } catch (error) {
        expect(String(error)).toContain('spec.include[');
      }
      refuseClashes(all, all, '');
    }),
  );
});

test('a cycle is reported exactly if one can be reached', () => {
  const names = ['0', '1', '2', '3', '4'];
  fc.assert(
    fc.property(fc.array(fc.subarray(names, { maxLength: 2 }), { minLength: 5, maxLength: 5 }), (links) => {
      const includesOf = (name: string) => links[Number(name)] ?? [];
      // Among five sources, only a cycle allows five steps.
      const goesOn = (name: string, steps: number): boolean =>
        steps === 0 || includesOf(name).some((next) => goesOn(next, steps - 1));
      expect(Boolean(includeCycle('0', includesOf))).toBe(goesOn('0', 5));
    }),
  );
  expect(includeCycle('a', (name) => [name === 'b' ? 'c' : 'b'])).toContain('forms a cycle: b -> c -> b.');
});

test('the revisions of included sources have those of their own includes', () => {
  const included = [{ revision: 'a', includedRevisions: { base: 'b' } }, { revision: 'c' }];
  expect(revisionsByName(['lib', 'net'], included)).toEqual({ lib: 'a', base: 'b', net: 'c' });
  expect(revisionsByName(['lib'], [])).toBeUndefined();
});
