import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyLedger } from '../../model/records/ledger.ts';
import { timestamp } from '../../support/time.ts';
import { isAhead, seeded } from './seed.ts';

const now = Date.parse('2026-06-01T12:00:00Z');
const [first, second] = ['a', 'b'].map((digit) => `main@sha1:${digit.repeat(40)}`);
const ownId = 'plan-main-0123456789abcdef';
const ledger = {
  ...emptyLedger,
  jobs: 2,
  plannedRevisions: [first],
  lastPlan: { at: now - 60_000, revision: first, generation: 1 },
  lastApply: { planId: ownId, revision: first, destroy: false, at: now - 60_000 },
};
const skew = fc.integer({ min: -86_400_000, max: 86_400_000 });

test('a plan or an apply by tofu-controller is seen once, whatever its clock says', () => {
  const plan = fc.constantFrom({ pending: 'plan-main-bbbbbbbbbb' }, { lastApplied: 'plan-main-bbbbbbbbbb' });
  fc.assert(
    fc.property(skew, plan, (offset, plan) => {
      const status = { lastPlanAt: timestamp(now + offset), lastPlannedRevision: second, plan };
      expect(isAhead(status, ledger, true, now)).toBe(true);
      const next = seeded(ledger, { spec: { approvePlan: 'plan-main-b' }, generation: 2 }, status, now);
      expect(next.spentApprovals).toEqual(['plan-main-b', 'plan-main-bbbbbbbbbb']);
      expect(isAhead(status, next, true, now)).toBe(false);
    }),
    { seed: 1 },
  );
});

test.each([
  ['an empty plan of a new revision, by a clock that is ahead', second, 3_600_000, true],
  ['a later plan of a known revision', first, -1000, true],
  ['its own status, after the clock was put back', first, 3_600_000, false],
  ['its own current status', first, -60_000, false],
])('status that shows %s', (_, lastPlannedRevision, offset, ahead) => {
  const status = { lastPlanAt: timestamp(now + offset), lastPlannedRevision, plan: { lastApplied: ownId } };
  expect(isAhead(status, ledger, true, now)).toBe(ahead);
});

test('a plan ID that fits no revision in status is not taken for the work of tofu-controller', () => {
  const plan = { pending: 'plan-main-0000000000' };
  const status = { lastPlanAt: timestamp(now - 60_000), lastPlannedRevision: first, plan };
  expect(isAhead(status, ledger, true, now)).toBe(false);
});
