import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyLedger, inUse } from '../../model/records/ledger.ts';
import { afterDeletion, inherited } from '../ledger/inheritance.ts';
import { knownState } from '../state/state-check.ts';
import { verdictOn } from './approval.ts';
import { firstPlanHold, holdsFor } from './hold.ts';

const stamp = { absent: [], destroy: false, parts: {} };
const settled = { ...emptyLedger, baseline: { stamp } };
const planOf = (counts, empty = false) => ({
  id: 'plan-main-0123456789abcdef',
  summary: { counts },
  state: { empty },
  file: { hash: 'h' },
});

const targeted = { ...settled, baseline: { stamp: { parts: { targets: 't' } } }, onlyTargeted: true };
const [deleted, destroy] = [{ object: { deletion: {} }, stamp: { destroy: true } }, { stamp: { destroy: true } }];

test.each([
  ['a first plan that replaces', emptyLedger, {}, { replace: 1 }, /first plan destroys/],
  [
    'the same after tofu-controller',
    { ...emptyLedger, lastAttempt: {}, lastApply: {} },
    {},
    { delete: 1 },
    /first plan/,
  ],
  ['the same after a restore', { ...settled, inherited: true }, {}, { delete: 1 }, /since it was re-created/],
  ['the first plan without targets', targeted, {}, { delete: 1 }, /beyond its earlier targets/],
  ['a later plan with the same targets', targeted, { stamp: { parts: { targets: 't' } } }, { delete: 1 }, /^$/],
  ['a first plan that only adds and changes', emptyLedger, {}, { create: 1, update: 1 }, /^$/],
  ['a first plan with destroy: true', emptyLedger, destroy, { delete: 1 }, /^$/],
  ['a first plan on a new data folder', emptyLedger, { demand: { newDataFolder: true } }, { delete: 1 }, /^$/],
  ['what a failed first apply left', { ...emptyLedger, disturbed: true }, {}, { replace: 1 }, /^$/],
  [
    'a deletion before a re-created object has settled',
    { ...settled, inherited: true },
    deleted,
    { delete: 1 },
    /an earlier object/,
  ],
  ['any other deletion', settled, deleted, { delete: 1 }, /^$/],
  ['a later plan that destroys', settled, {}, { delete: 1 }, /^$/],
])('%s', (_, ledger, given, counts, expected) => {
  const run = { result: 'pending', plan: planOf(counts), stamp: { ...stamp, ...given.stamp } };
  expect(firstPlanHold({ object: {}, demand: {}, ...given, ledger: { ...ledger, run } }) ?? '').toMatch(expected);
});

const passed = { ...emptyLedger, baseline: { stamp: { ...stamp, passed: ['TF_VAR_n'] } } };

test.each([
  ['an emptied file', settled, { emptied: ['db.tf'] }, { delete: 1 }, /db.tf has become empty/],
  ['an emptied file of outputs', settled, { emptied: ['outputs.tf'] }, { output: 2 }, /changes outputs/],
  ['an emptied file whose content has moved', settled, { emptied: ['db.tf'] }, { create: 1 }, /^$/],
  ['a vanished Secret', settled, { stamp: { ...stamp, absent: ['Secret a/b'] } }, { delete: 1 }, /a\/b is gone/],
  ['a passed variable that this shell lacks', passed, {}, { update: 1 }, /without TF_VAR_n/],
  [
    'one that has moved to the spec',
    passed,
    { stamp: { ...stamp, parts: { 'variable n': 'x' } } },
    { delete: 1 },
    /^$/,
  ],
])('%s', (_, ledger, claim, counts, expected) => {
  expect(holdsFor(ledger, { stamp, ...claim }, planOf(counts)).join(' ')).toMatch(expected);
});

test('a held plan is approved by its ID and by nothing else in the spec', () => {
  const plan = planOf({ delete: 1 });
  const firstFor = [`main@sha1:${'a'.repeat(40)}`];
  const spec = fc.record({
    approvePlan: fc.constantFrom(undefined, 'auto', 'merged', 'plan-main-aaaaaaaaaa', plan.id),
    force: fc.boolean(),
  });
  fc.assert(
    fc.property(spec, fc.boolean(), (given, recorded) => {
      const run = { plan, firstFor, merge: { by: 'someone' }, hold: recorded ? 'Held.' : undefined };
      const ledger = { ...emptyLedger, conflicts: recorded ? undefined : [{ message: 'Held.' }] };
      expect(verdictOn(run, given, ledger).type).toBe(given.approvePlan === plan.id ? 'approved' : 'waiting');
    }),
  );
});

test('through deletion and re-creation, state and used approvals are remembered, and no plan waits', () => {
  const snapshots = [2, 1].map((number) => ({ number, blob: { kind: 'snapshot', hash: `s${number}` } }));
  const ledgers = fc.record({
    state: fc.record({ lineage: fc.constant('x'), serial: fc.nat(), empty: fc.boolean() }),
    spentApprovals: fc.array(fc.string()),
    run: fc.record({
      number: fc.nat(),
      result: fc.constantFrom('pending', 'applied'),
      plan: fc.constant(planOf({})),
      jobs: fc.constant([]),
    }),
    jobs: fc.nat(),
  });
  fc.assert(
    fc.property(ledgers, (given) => {
      const next = inherited(afterDeletion({ ...emptyLedger, ...given, snapshots }, 1), emptyLedger, 2);
      expect([knownState(next), next.spentApprovals]).toEqual([given.state, given.spentApprovals]);
      expect(next.run?.result).not.toBe('pending');
      expect(inUse(next, []).blobs).toEqual(snapshots.slice(0, given.state.empty ? 1 : 2).map(({ blob }) => blob));
    }),
  );
});
