import { expect, test } from 'vitest';
import { repairsIn } from './drift-repairs.ts';

const was = { id: 'i', size: 1, tags: { team: 'a' } };
const resized = { ...was, size: 9 };
const [edited, deleted] = [
  { actions: ['update'], before: was, after: resized },
  { actions: ['delete'], before: was, after: null },
];
const created = (after) => ({ before: null, after: { ...after, id: undefined }, after_unknown: { id: true } });

test.each([
  ['sets a drifted value back', true, edited, 'update', { before: resized, after: was }],
  [
    'does that beside a change of its own',
    true,
    edited,
    'update',
    { before: resized, after: { ...was, tags: { team: 'b' } } },
  ],
  [
    'removes what was added',
    true,
    { ...edited, after: { ...was, tags: { team: 'a', by: 'hand' } } },
    'update',
    { before: { ...was, tags: { team: 'a', by: 'hand' } }, after: was },
  ],
  [
    'sets the drifted attribute to a new value',
    false,
    edited,
    'update',
    { before: resized, after: { ...was, size: 5 } },
  ],
  ['leaves the drifted value alone', false, edited, 'update', { before: resized, after: { ...resized, tags: {} } }],
  ['creates what was deleted', true, deleted, 'create', created(was)],
  ['creates it with new values', false, deleted, 'create', created(resized)],
  ['destroys what has drifted', false, edited, 'delete', { before: resized, after: null }],
  ['changes what has not drifted', false, undefined, 'update', { before: was, after: resized }],
])('a plan that %s repairs drift: %s', (_name, expected, drift, action, change) => {
  const plan = { changes: [{ address: 'db.a', action, change }], drift: new Map(drift ? [['db.a', drift]] : []) };
  expect(repairsIn(plan, []).length > 0).toBe(expected);
  expect(repairsIn(plan, ['db.*'])).toEqual([]);
});

test.each([
  ['takes out what was added, and adds its own', true, ['a'], ['a', 'hand'], ['a', 'b']],
  ['takes out the only one', true, null, ['hand'], ['b']],
  ['restores what was removed, at another place', true, ['a', 'b'], ['b'], ['new', 'b', 'a']],
  ['keeps what was added, and adds its own', false, ['a'], ['a', 'hand'], ['a', 'b', 'hand']],
  ['gives an edited one a new value', false, ['a'], ['hand'], ['b']],
])('a plan of a list that %s repairs drift: %s', (_name, expected, ...lists) => {
  const [was, now, planned] = lists.map((names) => ({ settings: [{ rules: names?.map((name) => ({ name })) }] }));
  const plan = {
    changes: [{ address: 'group.a', action: 'update', change: { before: now, after: planned } }],
    drift: new Map([['group.a', { before: was, after: now }]]),
  };
  expect(repairsIn(plan, []).length > 0).toBe(expected);
});
