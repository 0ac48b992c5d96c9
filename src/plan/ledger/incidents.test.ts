// Partial plans, `holdDrift`, failed checks and new credentials, from a decision to its record.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  applied,
  approvalBy,
  blob,
  claimOf,
  current,
  earlier,
  factsOf,
  failed,
  minute,
  now,
  planId,
  plannedRun,
  resultOf,
  savedPlan,
  settled,
  waiting,
} from '../../../test/support/facts.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { partialToken, scopeIn } from '../../model/schema/partial-request.ts';
import { notificationsFor } from '../../notify/notifications.ts';
import { hasWaited } from '../approval/waiting.ts';
import { decide } from '../decide.ts';
import { withoutOldCommand } from './inheritance.ts';
import { record } from './record.ts';

const partial = { targets: ['module.a'], replace: [] };
const token = partialToken(partial, 'nonce');
const asked = claimOf('plan', { partial, requests: { replan: token } });
const outputs = { blob: blob('outputs'), names: [] };
const changes = (plan = {}) => resultOf({ type: 'changes', plan: savedPlan(plan) });
const noChanges = (more = {}) => resultOf({ type: 'no-changes', message: '', lineage: 'lineage', outputs }, more);
const next = (given) => decide(factsOf(given), now);

test('a token gives its scope back, and no other text gives one', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.string({ minLength: 1 }), { minLength: 1 }), fc.json(), (targets, junk) => {
      expect(scopeIn(partialToken({ targets, replace: [] }, 'n'))).toEqual({
        targets: targets.toSorted(),
        replace: [],
      });
      expect([scopeIn(junk), scopeIn(`partial-${junk}`)]).toEqual([undefined, undefined]);
    }),
  );
  expect(next({ ledger: settled(), requests: { replan: 'partial-{' } }).type).toBe('answer');
});

test.each([{ approvePlan: 'auto' }, { force: true }, { approvePlan: 'plan-main-0123456789' }])(
  '%j does not approve a partial plan',
  (spec) => {
    const { ledger } = record(settled(), asked, changes());
    expect(next({ ledger, spec, requests: { replan: token } }).type).toBe('wait');
    expect(next({ ledger, spec: { approvePlan: planId }, requests: { replan: token } }).type).toBe('apply');
  },
);

test('a check has the scope of the partial plan that waits, and a replan or an edit has not', () => {
  const ledger = waiting({ partial });
  expect(next({ ledger, requests: { reconcile: 'now' } }).partial).toEqual(partial);
  for (const given of [{ requests: { replan: 'now' } }, { inputs: { state: 'ready', stamp: earlier } }])
    expect(next({ ledger, ...given })).toEqual(expect.not.objectContaining({ partial }));
});

test.each([
  noChanges(),
  resultOf({ type: 'failed', reason: 'TFExecPlanFailed', message: 'No such address.', began: false }),
])('a partial plan that gives nothing to approve leaves the waiting plan, and makes nothing ready', (result) => {
  const { ledger } = record(waiting(), asked, result);
  expect([ledger.run, ledger.baseline, ledger.failure, ledger.answer.token]).toEqual([
    waiting().run,
    undefined,
    undefined,
    token,
  ]);
});

test('a whole plan follows a partial apply, and what it finds is not drift', () => {
  const before = { ...applied(), run: plannedRun({ partial, result: 'applying' }) };
  const { ledger } = record(before, claimOf('apply'), resultOf({ type: 'applied', lineage: 'lineage', outputs }));
  expect(ledger.baseline).toEqual(before.baseline);
  expect(next({ ledger })).toEqual({
    type: 'plan',
    stamp: current,
    cause: { kind: 'rest', changed: [] },
    urgency: 'changed',
  });
});

test('a restored object does not repeat its last partial plan', () => {
  const { object } = factsOf({ requests: { replan: token } });
  expect(next({ ledger: withoutOldCommand(emptyLedger, object), requests: object.requests })).not.toHaveProperty(
    'partial',
  );
});

test.each([
  ['drift', applied(), 'wait'],
  ['inputs', applied({}, earlier), 'apply'],
  ['first', emptyLedger, 'apply'],
  ['retry', applied({ disturbed: true }), 'wait'],
  // The commit whose apply failed has been reverted.
  ['retry', applied({ disturbed: true, inForce: { stamp: earlier } }), 'apply'],
])('under holdDrift and auto, only a repair waits: %s, case %#', (kind, before, action) => {
  const claim = claimOf('plan', { cause: { kind, changed: [] }, guardrails: { key: 'k' }, holdDrift: true });
  const { ledger } = record(before, claim, changes({ guardrails: { key: 'k', verdicts: [] } }));
  expect(next({ ledger, spec: { approvePlan: 'auto' } }).type).toBe(action);
});

test('a check that fails is notified of once, and again after it has passed or when another joins it', () => {
  let ledger = settled();
  const keys = [['a'], ['a'], ['a', 'b'], ['a'], [], ['a']].map((names, step) => {
    const failedChecks = names.map((address) => ({ address, message: `At step ${step}.` }));
    ledger = record(ledger, claimOf('plan'), noChanges({ failedChecks, finishedAt: step })).ledger;
    return notificationsFor(factsOf({ ledger }), now).find(({ event }) => event === 'check-failed')?.key;
  });
  expect(keys).toEqual(['0', '0', '2', '2', undefined, '5']);
});

test.each([
  [{ credentials: 'old' }, 'plan'],
  [{ credentials: 'new' }, 'wait'],
  [{ credentials: 'old', reason: 'Cancelled' }, 'wait'],
  [{}, 'wait'],
])('after the failure %j, new credentials lead to %s', (failure, action) => {
  const inputs = { state: 'ready', stamp: current, credentials: 'new' };
  expect(next({ ledger: failed(failure), inputs, demand: { timers: false } }).type).toBe(action);
});

test.each([
  ['applied at once', false, { at: now, generation: 1 }, undefined],
  ['made again after its approval', false, { at: now, generation: 1 }, 'earlier-hash'],
  ['approved by command', true, { at: now, generation: 1 }, approvalBy('ann').planHash],
  ['approved by an edit', true, { at: now, generation: 0 }, undefined],
  ['kept by a window', true, { at: now - 5 * minute, generation: 1 }, undefined],
  ['from a plan store', true, undefined, undefined],
])('a plan that is %s has waited: %s', (_name, expected, made, approvedHash) => {
  expect(hasWaited(plannedRun({ made }), claimOf('apply', { startedAt: now, generation: 1 }), approvedHash)).toBe(
    expected,
  );
});

test('no partial plan is made while a resource may be lost, since it would not find it', () => {
  const ledger = failed({}, { doubt: { suspects: blob('suspects'), job: 'job', forgotten: [], lost: [], count: 0 } });
  expect(next({ ledger, requests: { replan: token } })).toMatchObject({ type: 'answer' });
});

test('a partial apply ends a series of failures, so that none of them stands for it in history', () => {
  const before = {
    ...applied({ streak: { key: 'k', count: 2, firstRun: 1 } }),
    run: plannedRun({ partial, result: 'applying' }),
  };
  const { ledger } = record(before, claimOf('apply'), resultOf({ type: 'applied', lineage: 'lineage', outputs }));
  expect(ledger.streak).toBeUndefined();
});

test.each([
  [false, 2],
  [true, 1],
])('a check of a new revision that keeps the plan, similar: %s, leaves it first for %i', (similar, count) => {
  const claim = claimOf('plan', { stamp: { ...current, revision: 'main@sha1:ff' } });
  expect(record(waiting(), claim, resultOf({ type: 'same-plan', similar })).ledger.run.firstFor).toHaveLength(count);
});
