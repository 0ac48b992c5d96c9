import { expect, test } from 'vitest';
import { applied, claimOf, factsOf, minute, now, planId, settled, waiting } from '../../../test/support/facts.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { decide } from '../decide.ts';
import { idKeyFor } from '../plan-id.ts';
import { fromStore, spent, toStore } from './stored-plan.ts';

const stored = toStore(waiting({ hold: 'Held.' }, { lastAttempt: { planId: 'before', at: 0 } }), undefined, now - 1);

test('a new data folder takes the plan with its hold, and gives an equal plan the same ID', () => {
  const { ledger } = fromStore(emptyLedger, stored, now);
  const decision = (approvePlan) =>
    decide(factsOf({ ledger, spec: { approvePlan }, demand: { timers: false } }), now).type;
  expect([decision(planId), decision('auto')]).toEqual(['apply', 'wait']);
  expect(idKeyFor('key', 'f', ledger)).toBe(idKeyFor('key', 'f', { lastAttempt: { planId: 'before' } }));
});

test('approvals by command stay behind, with the record of who gave them', () => {
  const approved = { ...stored.waiting.run, approvers: ['ann'], approvals: [{ by: 'ann', at: now }] };
  const { ledger } = fromStore(emptyLedger, { ...stored, waiting: { run: approved } }, now);
  expect(ledger.run).toMatchObject({ approvers: undefined, approvals: undefined });
});

test.each([
  ['has checked since', settled({}, undefined, now)],
  ['has applied that plan, whatever its clock says', applied({ lastAttempt: { planId, at: 0 } }, undefined, 0)],
  ['has a job', { ...emptyLedger, claim: claimOf('plan') }],
])('a data folder that %s takes nothing', (_name, ledger) => {
  expect(fromStore(ledger, stored, now)).toBeUndefined();
});

test('a plan that another job has spent stops waiting, and its ID does not come back', () => {
  const { ledger } = fromStore(waiting(), spent(planId, now), now + minute);
  expect(ledger).toMatchObject({ run: { result: 'superseded' }, checked: undefined });
  expect(idKeyFor('key', 'f', ledger)).not.toBe(idKeyFor('key', 'f', waiting()));
  expect(toStore(ledger, spent(planId, now), now + minute)).toMatchObject({
    precededBy: planId,
    spentAt: now,
    waiting: undefined,
  });
});
