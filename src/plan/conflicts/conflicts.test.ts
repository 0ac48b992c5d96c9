import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyLedger } from '../../model/records/ledger.ts';
import { verdictOn } from '../approval/approval.ts';
import { looksRenamed, renamed } from './renames.ts';
import { sharedState } from './shared-state.ts';

const object = (name, spec = {}) => ({ namespace: 'ns', name, spec });
const on = (state) => ({ ...emptyLedger, state });
const shares = (own, other) => sharedState(object('a'), own, [{ ...object('b'), ledger: other }]).length > 0;
const pending = (counts, addresses = [], parts = { path: 'p' }) => ({
  result: 'pending',
  stamp: { parts },
  plan: { summary: { counts, changes: addresses.map((address) => ({ action: 'create', address })) } },
});

test.each([
  ['one location and lineage', { lineage: 'x' }, { lineage: 'x', server: 'alias' }, true],
  ['one location with no state yet', { lineage: '' }, { lineage: '' }, true],
  ['one location, seen before the other applied', { lineage: '' }, { lineage: 'x' }, true],
  ['equal settings on two servers', { lineage: '' }, { lineage: '', server: 'other' }, false],
  ['equal settings under other credentials', { lineage: 'x' }, { lineage: 'y' }, false],
  ['a copy of a state', { lineage: 'x' }, { lineage: 'x', location: 'other' }, false],
])('%s', (_, a, b, expected) => {
  const here = { location: 'here', server: 'server' };
  expect(shares(on({ ...here, ...a }), on({ ...here, ...b }))).toBe(expected);
});

test('both objects see a shared state, or neither does', () => {
  const state = fc.record({
    lineage: fc.constantFrom('', 'x', 'y'),
    location: fc.constantFrom('l', 'm'),
    server: fc.constantFrom('s', 't'),
  });
  fc.assert(
    fc.property(state, state, (a, b) => {
      expect(shares(on(a), on(b))).toBe(shares(on(b), on(a)));
    }),
  );
});

test('against a ledger of an earlier release, only a plan that destroys is suspect', () => {
  const [own, earlier] = [on({ lineage: 'x', location: 'here' }), on({ lineage: 'x' })];
  expect(shares({ ...own, run: pending({ create: 1 }) }, earlier)).toBe(false);
  expect(shares({ ...own, run: pending({ delete: 1 }) }, earlier)).toBe(true);
});

test.each([
  ['the same folder', 'p', 'edited', ['a.a'], true],
  ['the same folder of another repository', 'p', 'edited', ['z.z'], false],
  ['the same code in a moved folder', 'moved', 'code', ['a.a'], true],
  ['a moved and edited module', 'moved', 'edited', ['a.a', 'a.b', 'a.c', 'z.z'], true],
  ['another module with one usual address', 'other', 'edited', ['a.a'], false],
])('a rename is told by %s', (_, path, code, creates, expected) => {
  const old = { ...emptyLedger, code: 'code', baseline: { stamp: { parts: { path: 'p' } } } };
  const fresh = { ...emptyLedger, code, run: pending({ create: creates.length }, creates, { path }) };
  expect(looksRenamed(fresh, old, ['a.a', 'a.b', 'a.c'])).toBe(expected);
});

test('of several old objects, the one with the same variables is named', () => {
  const old = (name) => ({
    ...object(name),
    ledger: { ...emptyLedger, baseline: { stamp: { parts: { path: 'p', 'variable env': name } } } },
  });
  const fresh = { run: pending({ create: 1 }, [], { path: 'p', 'variable env': 'prod' }) };
  expect(renamed(object('new'), fresh, [old('dev'), old('prod'), old('qa')])).toMatchObject([
    { other: { name: 'prod' } },
  ]);
});

const id = 'plan-main-0123456789abcdef';

test.each([
  ['was approved in the spec', { spentApprovals: [id] }, 'waiting'],
  [
    'was approved in the spec, under 0.1.0',
    { run: { stamp: { parts: {} }, plan: { id }, approval: { via: 'spec' } } },
    'waiting',
  ],
  ['was applied under auto', { run: { stamp: { parts: {} }, plan: { id }, approval: { via: 'auto' } } }, 'approved'],
  ['had another ID', { spentApprovals: ['plan-main-fedcba9876543210'] }, 'approved'],
])("the ID in a renamed object's spec, where the old object's first plan %s", (_, old, verdict) => {
  const run = { ...pending({ create: 1 }), firstFor: [], plan: { id } };
  const conflicts = renamed(object('new'), { run }, [{ ...object('old'), ledger: { ...emptyLedger, ...old } }]);
  expect(verdictOn(run, { approvePlan: id }, { ...emptyLedger, conflicts }).type).toBe(verdict);
});
