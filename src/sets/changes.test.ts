import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applied, claimOf } from '../../test/support/facts.ts';
import { emptyLedger } from '../model/records/ledger.ts';
import { memberAnnotations as marks } from '../model/sets.ts';
import { changesFor, collisionOf, movesAmong, stamped } from './changes.ts';

const set = { name: 's', uid: 'uid' };
const member = (name, signature = name, annotations = {}) => ({
  name,
  dir: name,
  spec: { path: name },
  labels: {},
  annotations: { [marks.signatures]: signature, ...annotations },
});
const withResources = (more) => applied({ state: { empty: false }, ...more });
const vanished = { [marks.vanished]: 'true' };

function changes({ members = [], own = [], leaving = [], moving = [] }) {
  const objects = [...own, ...leaving.map(({ object }) => object)];
  const neighbours = new Map(objects.map((object) => [object.name, { object, dir: object.dir, standing: 'own' }]));
  return changesFor({ set, members, neighbours, leaving, moving: new Map(moving) }).map((change) =>
    [change.type, (change.member ?? change.object).name, change.member?.annotations[marks.movedFrom]].join(' ').trim(),
  );
}
const gone = (object, ledger = withResources()) => ({ object, ledger, isGone: true });

test.each([
  ['a new folder', { members: [member('a')] }, ['write a']],
  ['an unchanged folder', { members: [member('a')], own: [stamped(set, member('a'))] }, []],
  ['a vanished folder', { leaving: [gone(member('a'))] }, ['vanish a']],
  ['one that is known to have vanished', { leaving: [gone(member('a', 'a', vanished))] }, []],
  ['one that never had resources', { leaving: [gone(member('a'), emptyLedger)] }, ['release a']],
  [
    'one in its first apply',
    { leaving: [gone(member('a'), { ...emptyLedger, claim: claimOf('apply') })] },
    ['vanish a'],
  ],
  ['an excluded folder', { leaving: [{ ...gone(member('a')), isGone: false }] }, ['release a']],
  ['a folder that returns', { members: [member('a')], own: [member('a', 'a', vanished)] }, ['write a', 'return a']],
  ['a move', { members: [member('b', 'x')], leaving: [gone(member('a', 'x'))] }, ['write b a', 'release a']],
  [
    'a move while a job runs',
    { members: [member('b', 'x')], leaving: [gone(member('a', 'x'), withResources({ claim: claimOf('plan') }))] },
    ['write b a'],
  ],
  [
    'a move that was cut short',
    { members: [member('b')], own: [member('b')], leaving: [gone(member('a'))], moving: [['b', 'a']] },
    ['write b a', 'release a'],
  ],
  [
    'two copies of a vanished folder',
    { members: [member('b', 'x'), member('c', 'x')], leaving: [gone(member('a', 'x'))] },
    ['write b', 'write c', 'vanish a'],
  ],
])('%s', (_, situation, expected) => expect(changes(situation)).toEqual(expected));

test("state that was in the module's own file follows a move into the new folder", () => {
  const backendConfig = { localFile: 'terraform.tfstate' };
  const leaving = [gone({ ...member('a', 'x'), spec: { backendConfig } })];
  const [write] = changesFor({ set, members: [member('b', 'x')], neighbours: new Map(), leaving, moving: new Map() });
  expect(write.member.spec).toEqual({ path: 'b', backendConfig });
});

test('a move pairs one folder with one other, and neither could be any other', () => {
  const folders = fc.array(fc.subarray(['w', 'x', 'y', 'z']), { maxLength: 5 });
  const marked = (all) =>
    all.map((signatures, index) => ({ ...member(`f${index}`, signatures.join(' ')), signatures }));
  const like = (one, others) =>
    others.filter((other) => other.signatures.some((each) => one.signatures.includes(each)));
  fc.assert(
    fc.property(folders.map(marked), folders.map(marked), (old, added) => {
      for (const [to, from] of movesAmong(old, added))
        expect([like(from, added), like(to, old)]).toEqual([[to], [from]]);
    }),
  );
});

test.each([
  ['own', 'a', false],
  ['own', 'other', true],
  ['missing', 'a', false],
  ['missing', 'other', true],
  ['explicit', 'other', true],
  ['other', 'a', true],
])('the name of an object that is %s, for the folder %s', (standing, dir, collides) =>
  expect(Boolean(collisionOf(member('a'), { object: member(dir), dir, standing }))).toBe(collides),
);
