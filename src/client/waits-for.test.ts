// What status says that a plan waits for, and what a client makes of that.
import { expect, test } from 'vitest';
import { approvalBy, factsOf, failed, now, planId, savedPlan, settled, waiting } from '../../test/support/facts.ts';
import { closedAt } from '../plan/guardrails/windows.ts';
import { statusOf } from '../plan/status/status.ts';
import { isApprovable, runToApprove, uncountedApprovals } from './approve.ts';
import { replanOf } from './replan.ts';

function detailsOf(given) {
  const facts = factsOf({ ledger: waiting(), ...given });
  return { ...facts, resource: { spec: facts.object.spec, status: statusOf(facts, now) } };
}

const problem = { reason: 'ArtifactFailed', message: 'No such folder.' };
const notReady = { busy: false, blocked: { reason: 'DependencyNotReady', message: 'Not ready', failing: false } };
const behind = { dependencies: { ...notReady, allowsHotfix: true } };
const twoPeople = waiting({ plan: savedPlan({ guardrails: { verdicts: [], approvals: 2 } }) });

test.each([
  ['inputs that cannot be read', { inputs: { state: 'failed', ...problem } }],
  ['a faulty manifest', { object: { problem } }],
  ['a missing dependency', { dependencies: notReady }],
  ['faulty inputs behind a dependency', { ...behind, inputs: { state: 'failed', ...problem } }],
  ['a deletion that waits', { object: { deletion: { dependants: ['default/b'], hadResources: true } } }],
])('with %s, the plan stays and cannot be approved', async (_, given) => {
  const details = detailsOf(given);
  expect(details.resource.status.plan).toMatchObject({ pending: planId, isBlocked: true, waitsForApproval: undefined });
  expect(isApprovable(details)).toBe(false);
  await expect(runToApprove({ attended: () => true }, details, planId)).rejects.toThrow('app is blocked');
});

test.each([
  ['nothing else', {}, true],
  ['one approval of two', { ledger: twoPeople, approval: approvalBy('ann') }, true],
  ['an approval', { approval: approvalBy('ann'), closed: {} }, undefined],
  ['planOnly', { spec: { planOnly: true } }, undefined],
  ['a dependency that is not ready', behind, undefined],
  ['a hotfix', { ...behind, ledger: waiting({ hotfix: true }) }, true],
])('with %s, waitsForApproval is right', (_, given, waitsForApproval) => {
  expect(detailsOf(given).resource.status.plan).toMatchObject({ waitsForApproval, isBlocked: undefined });
});

test('the next window is named in the zone of the one that opens last, before and after approval', () => {
  const lists = [[{ start: '00:00', end: '23:00' }], [{ start: '09:30', end: '10:00', timeZone: 'Asia/Tokyo' }]];
  for (const spec of [{}, { approvePlan: 'auto' }]) {
    const { status } = detailsOf({ spec, closed: closedAt(lists, now) }).resource;
    expect(status.plan.nextWindow).toEqual({ opensAt: '2026-01-06T00:30:00Z', timeZone: 'Asia/Tokyo' });
    expect(status.conditions[0].message).toContain('(Tue 2026-01-06 09:30 Asia/Tokyo)');
  }
  expect(closedAt(lists.slice(0, 1), now)).toBeUndefined();
});

const replacing = waiting({ number: 2, replaces: { run: 1, planId: 'plan-old', differences: [] } });

test.each([
  [{ ledger: replacing, approval: { ...approvalBy('ann'), planId: 'plan-old' } }, ['ann', 'it was for plan-old']],
  [{ ledger: waiting({ number: 2, heldBy: ['gate'] }), approval: approvalBy('ann') }, ['before a hook']],
  [{ ledger: twoPeople, spec: { approvePlan: planId } }, ['a named person']],
  [{ spec: { approvePlan: 'plan-main-ffff' } }, ['plan-main-ffff is not the ID']],
  [{ ledger: waiting({ number: 2 }), approval: approvalBy('ann') }, []],
  [{ ledger: waiting({}, { spentApprovals: ['plan-main-ffff'] }), spec: { approvePlan: 'plan-main-ffff' } }, []],
])('an approval that does not count says why, and one that has been used says nothing (%#)', (given, parts) => {
  expect(uncountedApprovals(detailsOf(given))).toEqual(parts.length ? [expect.stringMatching(parts.join('.*'))] : []);
});

test("a replan's answer holds until something else happens", () => {
  const requests = { replan: 't' };
  const nothing = { answer: { token: 't', outcome: 'no-changes', message: '', job: 'j' }, lastJob: 'j' };
  const error = { answer: { token: 't', outcome: 'error', message: 'It went wrong.', job: 'j' } };
  const outdated = (given) => replanOf(detailsOf({ requests, ...given })).outdated;
  expect(replanOf(detailsOf({ requests }))).toEqual({ token: 't', state: 'queued' });
  expect([settled(nothing), failed({}, error)].map((ledger) => outdated({ ledger }))).toEqual([false, false]);
  expect(outdated({ ledger: settled({ ...nothing, lastJob: 'later' }) })).toBe(true);
  expect(outdated({ ledger: settled(nothing), object: { problem } })).toBe(true);
  expect(outdated({ ledger: settled(error) })).toBe(true);
});
