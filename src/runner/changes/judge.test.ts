import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlanJson } from '../../engine/formats/plan-json.ts';
import { masksFor } from '../../masking/masks.ts';
import { isNoise } from './ignored-drift.ts';
import { judge } from './judge.ts';
import { shownChanges } from './shown/changes.ts';

function planOf(...changes) {
  const json = JSON.stringify({
    resource_changes: changes.map(([address, change, rest]) => ({
      address,
      mode: 'managed',
      type: 'db',
      change,
      ...rest,
    })),
  });
  return { json, changes: readPlanJson(json).changes };
}
const update = (before, after, rest = {}) => ({ actions: ['update'], before, after, ...rest });

test.each([
  ['resource_changes.exists(r, r.change.after.size > 3 && r.change.after.size == 4)', 'warn'],
  ['plan.resource_changes.filter(r, "update" in r.change.actions).size() == 1', 'warn'],
  ['size(output_changes) > 0', undefined],
  ['resource_changes.exists(r, r.change.after.?acl.orValue("") == "public")', undefined],
  ['resource_changes[0].change.after.acl == "public"', 'hold'],
  ['int(resource_changes[0].change.after.password) > 0', 'hold'],
  ['{"a": true}[resource_changes[0].change.after.password]', 'hold'],
  ['size(resource_changes)', 'hold'],
  ['resource_changes.exists(', 'hold'],
])('the rule %s gives %s', async (when, action) => {
  const plan = planOf(['db.a', update({ size: 1 }, { size: 4, password: 'hunter2' })]);
  const { verdicts } = await judge({ rules: [{ name: 'r', when, action: 'warn' }] }, plan, String);
  expect(verdicts[0]?.action).toBe(action);
  expect(JSON.stringify(verdicts)).not.toContain('hunter2');
});

test('a resource stays protected through a move', async () => {
  const plan = planOf(['db.other', { actions: ['delete', 'create'] }, { previous_address: 'db.main' }]);
  expect((await judge({ protect: ['db.main'] }, plan, String)).verdicts).toMatchObject([{ action: 'deny' }]);
});

test.each([
  [['forget'], {}, ['deny', 'hold'], 'It forgets db.main'],
  [['forget', 'create'], {}, ['deny', 'hold'], 'It forgets db.main'],
  [['create', 'forget'], {}, ['deny', 'hold'], 'It forgets db.main'],
  [['forget'], { deposed: '00000001' }, ['deny', 'hold'], 'It forgets db.main'],
  [['delete'], { deposed: '00000001' }, ['deny', 'hold'], 'replaces db.main (deposed object 00000001)'],
  [['forget'], { address: 'db.other', previous_address: 'db.main' }, ['deny', 'hold'], 'It forgets db.other'],
  [['no-op'], { address: 'db.other', previous_address: 'db.main' }, ['hold'], 'It moves db.main to db.other'],
  [['update'], { address: 'db.other', previous_address: 'db.main' }, ['hold'], 'It moves db.main to db.other'],
  [['no-op'], { address: 'db.main[0]', previous_address: 'db.main' }, [], ''],
  [['no-op'], { previous_address: 'db.other' }, [], ''],
])('protect and holdDestructive answer %j of %j with %j', async (actions, rest, expected, message) => {
  const plan = planOf(['db.main', { actions }, rest]);
  const { verdicts } = await judge({ protect: ['db.main'], holdDestructive: true }, plan, String);
  expect(verdicts).toMatchObject(expected.map((action) => ({ action, message: expect.stringContaining(message) })));
});

test('ignoreDrift does not reach into modules as protect does', () => {
  expect(isNoise(planOf(['module.m.db.a', update({ size: 1 }, { size: 2 })]).changes, ['db.*'])).toBe(false);
});

test('drift is noise only if all of it is', () => {
  const tagged = [
    'db.a',
    update({ tags: { 'a/b': '1' }, arn: 'x' }, { tags: { 'a/b': '2' } }, { after_unknown: { arn: true } }),
  ];
  const resized = ['db.a', update({ tags: { 'a/b': '1' }, size: 1 }, { tags: {}, size: 2 })];
  const noise = (patterns, ...changes) => isNoise(planOf(...changes).changes, patterns);
  expect([noise(['*.tags'], tagged), noise(['db.a.tags["a/b"]'], tagged), noise(['db.a'], resized)]).toEqual([
    true,
    true,
    true,
  ]);
  const gone = ['db.b', { actions: ['create'], after: { tags: {} } }];
  expect([noise(['*.tags'], resized), noise(['*.tags'], tagged, gone), noise(['db.b'], tagged)]).toEqual([
    false,
    false,
    false,
  ]);
});

test('a replacement names what forces it, and marks what is unknown', () => {
  const change = {
    actions: ['delete', 'create'],
    before: { id: '1', same: 1, disk: [{ zone: 'a' }] },
    after: { same: 1, disk: [{ zone: 'b' }] },
    after_unknown: { id: true },
    replace_paths: [['disk']],
  };
  expect(shownChanges(planOf(['db.a', change]).changes, masksFor([]))[0].attributes).toEqual([
    { path: 'disk[0].zone', before: { text: '"a"' }, after: { text: '"b"' }, forces: true },
    { path: 'id', before: { text: '"1"' }, after: { hidden: 'unknown' } },
  ]);
});

test('a secret is not shown, wherever it stands and whichever side marks it', () => {
  const path = fc.array(fc.oneof(fc.constantFrom('a', 'b c'), fc.constant(0)), { maxLength: 25 });
  const nest = (keys, leaf) => keys.reduceRight((value, key) => (key === 0 ? [value] : { [key]: value }), leaf);
  fc.assert(
    fc.property(path, fc.nat(), fc.jsonValue(), fc.constantFrom('before', 'after'), (keys, depth, other, side) => {
      const mask = nest(keys.slice(0, depth % (keys.length + 1)), true);
      const change = {
        ...update({ v: other }, { v: other }),
        [side]: { v: nest(keys, 'marked-value'), copy: 'marked-value', more: 'a from-secret b' },
        [`${side}_sensitive`]: { v: mask },
      };
      expect(JSON.stringify(shownChanges(planOf(['db.a', change]).changes, masksFor(['from-secret'])))).not.toMatch(
        /marked-value|from-secret/,
      );
    }),
  );
});
