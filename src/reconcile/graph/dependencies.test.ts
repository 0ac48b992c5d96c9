import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cycleFinder, describeCycle } from './cycles.ts';
import { observeDependencies } from './dependencies.ts';
import { describeMissing } from './missing.ts';
import { createViews } from './views.ts';

const object = (name, dependsOn = [], more = {}) => ({
  namespace: 'ns',
  name,
  uid: name,
  generation: 1,
  spec: { dependsOn: dependsOn.map((each) => ({ name: each })) },
  ...more,
});

/** Views of objects that are ready unless they have a `standing` of their own, or wait for a dependency. */
function viewsOf(all) {
  const made = [];
  const views = createViews({
    objects: { get: async ({ name }) => all.get(name), list: () => [...all.values()], mayCrossNamespaces: () => false },
    async make({ name, standing = 'ready' }, { fact: { blocked } }) {
      made.push(name);
      return { view: { standing: blocked ? (blocked.failing ? 'failed' : 'waiting') : standing, busy: false } };
    },
  });
  function put(next) {
    all.set(next.name, next);
    views.notice(`Terraform/ns/${next.name}`);
  }
  const blocked = async (name) =>
    (await views.begin(`ns/${name}`).dependenciesFor(all.get(name), () => {})).fact.blocked;
  return { views, made, put, blocked };
}

const byName = (objects) => new Map(objects.map((each) => [each.name, each]));
const problem = { reason: 'ManifestMissing', message: '' };

test.each([
  ['is missing', undefined, 'does not exist', true],
  ['closes a cycle', object('base', ['app']), 'forms a cycle: ns/app -> ns/base -> ns/app', true],
  [
    'closed a cycle before its manifest went',
    object('base', ['app'], { problem, standing: 'failed' }),
    'is not ready',
    true,
  ],
  ['has lost resources', object('base', [], { standing: 'lost' }), 'is not ready', true],
  ['has drifted', object('base', [], { standing: 'drifted' }), 'is not ready', false],
])('a dependency that %s', async (_, base, message, failing) => {
  const { blocked } = viewsOf(byName([object('app', ['base']), ...(base ? [base] : [])]));
  expect(await blocked('app')).toMatchObject({ message: expect.stringContaining(message), failing });
});

test.each([
  ['netwrok', 'ns/network'],
  ['Network', 'ns/network'],
  ['net', 'ns/network'],
  ['bd', undefined],
  ['dbs', 'ns/db'],
  ['ap', undefined],
  ['queue2', undefined],
  ['billing', undefined],
  ['unrelated', undefined],
])('the missing dependency %s is taken for %s', (name, meant) => {
  const existing = ['app', 'network', 'network-old', 'db', 'queue'].map((each) => object(each));
  const foreign = { namespace: 'other', name: 'billing' };
  const message = describeMissing(object('app', [name, 'queue']), object(name), [...existing, foreign]);
  expect(/Did you mean (.*)\?/.exec(message)?.[1]).toBe(meant);
  expect(message).toContain('Correct the name in spec.dependsOn');
});

test.each([
  ['ns/b', 'ns/b -> ns/a -> ns/b. Remove one of these links, such as ns/a from spec.dependsOn of ns/b.'],
  ['ns/below', 'ns/a -> ns/b -> ns/a. Remove one of these links, such as ns/b from spec.dependsOn of ns/a.'],
])('a cycle tells %s which link to remove', (key, message) => {
  expect(describeCycle(['ns/a', 'ns/b'], key)).toBe(`spec.dependsOn forms a cycle: ${message}`);
});

test('only a dependant that is destroyed too goes ahead of a dependency whose destroy waits', async () => {
  const lookup = {
    get: async () => object('base'),
    view: async () => ({ standing: 'waiting', busy: false, awaitsDestroy: true }),
  };
  const blocked = async (destroy) =>
    (await observeDependencies({ ...object('app'), spec: { destroy, dependsOn: [{ name: 'base' }] } }, lookup)).fact
      .blocked?.reason;
  expect([await blocked(true), await blocked(false)]).toEqual([undefined, 'DependencyNotReady']);
});

test('each object of a long chain is judged once, and a change that means nothing goes no further', async () => {
  const chain = Array.from({ length: 5000 }, (_, index) => object(`o${index}`, index ? [`o${index - 1}`] : []));
  const { views, made, put } = viewsOf(byName(chain));
  await Promise.all([4999, 2500, 4998].map((index) => views.see(`ns/o${index}`)));
  expect(made.splice(0)).toHaveLength(5000);
  put(object('o0'));
  expect((await views.see('ns/o4999')).view.standing).toBe('ready');
  expect(made).toEqual(['o0', 'o1']);
});

test('a long cycle is named in part, from the member that asks', async () => {
  const ring = byName(Array.from({ length: 5000 }, (_, index) => object(`o${index}`, [`o${(index + 1) % 5000}`])));
  const cycle = await cycleFinder(({ name }) => ring.get(name))(object('o7'));
  expect(describeCycle(cycle, 'ns/o4999')).toMatch(/cycle: ns\/o4999 -> ns\/o0 -> .* -> 4980 more -> ns\/o4999\. /);
});

test('after any edits of any graph, a kept view equals one that is made from nothing', async () => {
  const name = fc.constantFrom(...'abcdef');
  const objects = fc
    .tuple(name, fc.array(name, { maxLength: 2 }), fc.constantFrom('ready', 'ready', 'waiting', 'failed'))
    .map(([own, dependsOn, standing]) => object(own, dependsOn, { standing }));
  const steps = fc.array(fc.tuple(objects, name, fc.boolean()), { minLength: 10, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(steps, async (edits) => {
      const all = byName([...'abcdef'].map((each) => object(each)));
      const { views, put } = viewsOf(all);
      for (const [next, asked, overlaps] of edits) {
        // An edit may come while a view is being made.
        const running = overlaps && views.see(`ns/${asked}`);
        await undefined;
        put(next);
        await running;
        const [kept, made] = await Promise.all([views, viewsOf(all).views].map((each) => each.see(`ns/${asked}`)));
        expect(kept.signature).toBe(made.signature);
      }
    }),
  );
});
