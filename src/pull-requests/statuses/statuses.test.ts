import fc from 'fast-check';
import { expect, test } from 'vitest';
import { trusts } from '../commands.ts';
import { ghost } from '../forges/shared.ts';
import { othersOf } from './others.ts';
import { outcomeOf, overallOf, pullsIn, unaffected } from './overall.ts';

const done = ['changes', 'no-changes', 'deferred'];
const states = fc.constantFrom(...done, 'planning', 'suspended', 'error', 'left-out', 'untrusted');

test('the overall status is a success only if every token has answered, and every affected object is done', () => {
  const token = fc.option(fc.record({ needsAllowing: fc.boolean(), rows: fc.array(states, { maxLength: 3 }) }));
  fc.assert(
    fc.property(fc.array(token, { minLength: 1, maxLength: 3 }), (tokens) => {
      const rowsOf = (rows, namespace) => rows.map((state, name) => ({ object: { namespace, name }, state }));
      const outcomes = tokens.map((each, n) =>
        each ? outcomeOf('head', each.needsAllowing, rowsOf(each.rows, n)) : undefined,
      );
      const isDone = tokens.every(
        (each) => each && !each.needsAllowing && each.rows.every((row) => done.includes(row)),
      );
      expect(overallOf(outcomes).state === 'success').toBe(isDone);
      expect(overallOf(outcomes.toReversed())).toEqual(overallOf(outcomes));
    }),
  );
});

test('a merge group holds the pull requests ahead of it, and no others', () => {
  const groups = [
    { pull: 3, commit: 'c', base: 'b' },
    { pull: 1, commit: 'a', base: 'main' },
    { pull: 2, commit: 'b', base: 'a' },
    { pull: 4, commit: 'd', base: 'd' },
  ];
  expect(groups.map((group) => pullsIn(group, groups))).toEqual([[3, 2, 1], [1], [2, 1], [4]]);
});

test("a status answers for its own namespace and repository, whatever the URL's form", () => {
  const git = (url) => ({ git: { url } });
  const url = 'https://github.com/acme/infra';
  const watcher = (namespace, name, outcome?, problem?) => ({
    settings: { ...git(url), secretName: { namespace } },
    watchedObjects: new Map([[name, { object: { name } }]]),
    watchedSets: new Map(),
    outcomeFor: () => outcome,
    problem: () => problem,
  });
  const leftOut = (name, namespace, from) => ({ object: { name }, settings: git(from), statusNamespaces: [namespace] });
  const own = watcher('a', 'own');
  const { objects, outcomes } = othersOf(
    own,
    [
      own,
      watcher('a', 'slow'),
      watcher('a', 'done', unaffected('h')),
      watcher('a', 'refused', undefined, '401'),
      watcher('b', 'tenant'),
    ],
    [
      leftOut('ssh', 'a', 'ssh://git@ssh.github.com:443/Acme/infra.git'),
      leftOut('tenant', 'b', url),
      leftOut('repository', 'a', `${url}-2`),
      leftOut('host', 'a', 'https://git.example.com/acme/infra'),
    ],
    { number: 1, head: 'h' },
  );
  expect([objects.map(({ object }) => object.name), outcomes]).toEqual([
    ['ssh', 'refused'],
    [undefined, unaffected('h')],
  ]);
});

test.each([
  ['author', { login: 'Renovate[bot]', id: 1 }, true],
  ['author', { login: 'renovate', id: 2 }, false],
  ['author', ghost, false],
  ['author', { login: '557058:bot', id: '{uuid}' }, true],
  ['author', { login: 'numbered', id: 7 }, false],
  ['fork', { login: 'renovate[bot]', id: 1 }, false],
  [undefined, { login: 'writer', id: 3 }, true],
])('with the doubt %s, %j is trusted: %s', (untrusted, author, expected) => {
  const spec = { branchPlanner: { trustedAuthors: ['renovate[bot]', 'ghost', '{uuid}', '7'] } };
  expect(trusts(spec, { author }, { untrusted })).toBe(expected);
});
