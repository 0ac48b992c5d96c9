import { expect, test } from 'vitest';
import { approvalBy, blob, factsOf, now, planId, savedPlan, waiting } from '../../../test/support/facts.ts';
import { pendingRun } from '../../model/records/ledger.ts';
import { verdictOn, withApprover } from '../approval/approval.ts';
import { decide } from '../decide.ts';
import { withoutOutdatedStep } from './rollout.ts';

const rollout = (id, by = 'ann', more = {}) => ({ ...approvalBy(by), rollout: { id }, ...more });
const cancel = (id) => ({ run: 0, planId: '', planHash: '', by: 'ann', rollout: { id, cancelled: true } });
const judged = (guardrails) => waiting({ plan: savedPlan({ guardrails: { verdicts: [], ...guardrails } }) });
const counted = (ledger, ...given) => given.reduce((next, each) => withApprover(next, each, now), ledger);
const verdictIn = (ledger) => verdictOn(pendingRun(ledger), {}, ledger).type;

const held = judged({ verdicts: [{ name: 'holdDestructive', action: 'hold', message: '' }] });
const forTwo = judged({ approvals: 2 });
const atOdds = waiting({}, { conflicts: [{ kind: 'removed-output', message: '' }] });

test.each([
  ['a rollout', waiting(), [rollout('x')], 'approved'],
  ['a rollout of another plan', waiting(), [rollout('x', 'ann', { planId: `${planId}0` })], 'waiting'],
  ['a cancelled rollout', waiting(), [rollout('x'), cancel('x')], 'waiting'],
  ['a rollout that is approved again after its cancellation', waiting(), [cancel('x'), rollout('x')], 'waiting'],
  ['a rollout that has shown its hold', held, [rollout('x')], 'approved'],
  ['a rollout, while it is at odds with another object', atOdds, [rollout('x')], 'waiting'],
  ['its own ID and then a rollout, while it is at odds', atOdds, [approvalBy('ann'), rollout('x')], 'approved'],
  ['one person twice, where two are needed', forTwo, [approvalBy('ann'), rollout('x'), rollout('y')], 'waiting'],
  ['two people in two rollouts', forTwo, [rollout('x'), rollout('y', 'bob')], 'approved'],
  [
    'two people, of whose rollouts one is cancelled',
    forTwo,
    [rollout('x'), rollout('y', 'bob'), cancel('x')],
    'waiting',
  ],
])('a plan with the approval of %s', (_, ledger, given, expected) => {
  const after = counted(ledger, ...given);
  expect(verdictIn(after)).toBe(expected);
  expect(counted(after, given.at(-1))).toBe(after);
});

test('a rollout covers no guardrail that was added after it, and nothing after a week', () => {
  const approved = counted(waiting(), rollout('x'));
  expect(verdictIn({ ...approved, run: held.run })).toBe('waiting');
  expect([6, 7].map((days) => verdictIn(withoutOutdatedStep(approved, [], now + days * 86_400_000)))).toEqual([
    'approved',
    'waiting',
  ]);
});

test('the approval of a preview carries over to a later rollout only if that shows the same', () => {
  const previewed = (hash) => ({ id: hash, expected: blob('expected', hash) });
  const ofPreview = (id, by, shown) => rollout(id, by, { run: 0, planId: shown });
  const first = counted(waiting({}, { downstream: previewed('a') }), ofPreview('x', 'ann', 'a'));
  const second = (hash) =>
    counted({ ...first, downstream: previewed(hash) }, ofPreview('y', 'bob', hash)).rollout.approvals;
  expect([second('a').length, second('b').length]).toEqual([2, 1]);
});

test('a hotfix that still waits when its dependency is ready is planned again, and not applied by auto', () => {
  expect(decide(factsOf({ ledger: waiting({ hotfix: true }), spec: { approvePlan: 'auto' } }), now).type).toBe('plan');
});

test('a step has its object planned at its turn, but not over and over while a partial plan waits', () => {
  const step = { id: 'x', approvals: [], openedAt: now };
  const next = (run) => decide(factsOf({ ledger: waiting(run, { rollout: step }) }), now).type;
  expect([next({}), next({ partial: { targets: ['a.b'], replace: [] } })]).toEqual(['plan', 'wait']);
});
