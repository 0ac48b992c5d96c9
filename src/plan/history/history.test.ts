import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  approvalBy,
  blob,
  claimOf,
  factsOf,
  now,
  plannedRun,
  resultOf,
  savedPlan,
  stampOf,
  waiting,
} from '../../../test/support/facts.ts';
import { numberedRun, runJson } from '../../client/runs.ts';
import { emptyLedger, inUse, type Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { withApprover } from '../approval/approval.ts';
import { withClaim } from '../ledger/claim.ts';
import { record } from '../ledger/record.ts';
import { withCancelRequest, withJob } from './attribution.ts';
import { gistOf } from './repeats.ts';
import { beganApply, expiredRuns, mayLackApplies, omittedFrom, placesOf, type Retention } from './retention.ts';

const succeeds = { type: 'applied', lineage: 'lineage', outputs: { blob: blob('outputs'), names: [] } } as const;
const fails = (message: string, began = true) =>
  ({ type: 'failed', reason: 'TFExecApplyFailed', message, began }) as const;

interface Step {
  ends: 'unapplied' | 'unplanned' | 'applied' | 'failed';
  inputs?: string;
  address?: string;
  scope?: string;
  error?: string;
  by?: string;
}

/** An object's records, pruned after each job as a home does. */
function recordsOf(steps: Step[], retention: Retention = { applies: 3, others: 2 }) {
  let ledger: Ledger = emptyLedger;
  let history: Run[] = [];
  const applies: Run[] = [];
  function end(claim, outcome): void {
    const recorded = record(ledger, claim, resultOf(outcome));
    ledger = recorded.ledger;
    if (recorded.retired) history.unshift(recorded.retired);
    const expired = expiredRuns(ledger.run, history, retention);
    history = history.filter((run) => !expired.includes(run));
  }
  for (const [index, { ends, inputs = 'a', address = 'a.a', scope, error = 'No.', by }] of steps.entries()) {
    const summary = { counts: { create: 1 }, changes: [{ action: 'create' as const, address }] };
    const plan = savedPlan({ id: `plan-main-${index}`, summary, scope });
    const claim = claimOf('plan', { id: `plan-${index}`, stamp: stampOf(inputs) });
    end(claim, ends === 'unplanned' ? fails('No plan.', false) : { type: 'changes', plan });
    if (ends === 'unplanned' || ends === 'unapplied') continue;
    if (by) ledger = withApprover(ledger, { ...approvalBy(by), run: ledger.run.number, planId: plan.id }, now);
    const approval = by ? { by, via: 'command' as const } : { by: 'auto', via: 'auto' as const };
    ledger = withClaim(factsOf({ ledger }), { type: 'apply', approval }, `apply-${index}`, now);
    end(ledger.claim, ends === 'applied' ? succeeds : fails(error));
    applies.unshift(ledger.run);
  }
  const runs = ledger.run ? [ledger.run, ...history] : [];
  return { ledger, history, runs, places: placesOf(runs), applies };
}

const times = (count: number, step: Step): Step[] => Array(count).fill(step);
const numbers = (runs: Run[]) => runs.map(({ number }) => number);

describe('retention', () => {
  test('plans do not push an apply out, and applies are bounded by themselves', () => {
    const { places, runs } = recordsOf([...times(5, { ends: 'applied' }), ...times(30, { ends: 'unapplied' })]);
    expect([numbers(places), omittedFrom(places), mayLackApplies(runs, true)]).toEqual([[35, 34, 5, 4, 3], 30, true]);
  });

  test('dropped plans are not taken for dropped applies', () => {
    const { runs } = recordsOf([...times(9, { ends: 'unapplied' }), { ends: 'applied' }]);
    expect([omittedFrom(runs) > 0, mayLackApplies(runs, true)]).toEqual([true, false]);
  });

  test('an apply that an earlier release has dropped is missed', () => {
    expect([true, false].map((hasApplied) => mayLackApplies([plannedRun({ number: 30 })], hasApplied))).toEqual([
      true,
      false,
    ]);
  });

  test('no apply goes while the archive may lack it', () => {
    const steps = [...times(5, { ends: 'applied' }), ...times(4, { ends: 'failed' })];
    expect(recordsOf(steps, { applies: 1, others: 1, holdsApplies: true }).runs).toHaveLength(9);
  });

  test('in any history, the last applies stay whole, and what is gone is counted', () => {
    const step = fc.record({
      ends: fc.constantFrom('unapplied', 'unplanned', 'applied', 'failed', 'failed', 'failed'),
      inputs: fc.constantFrom('a', 'a', 'a', 'b'),
      address: fc.constantFrom('a.a', 'a.a', 'a.a', 'b.b'),
      by: fc.constantFrom(undefined, undefined, undefined, 'ann'),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps: Step[]) => {
        const { ledger, history, runs, places, applies } = recordsOf(steps);
        const kept = placesOf(applies).slice(0, 3);
        expect(places.filter(beganApply)).toEqual(kept);
        expect(runs.length).toBeLessThanOrEqual(2 * 3 + 2);
        expect(inUse(ledger, history).jobs).toEqual(expect.arrayContaining(kept.flatMap(({ jobs }) => jobs)));
        expect(mayLackApplies(runs, applies.length > 0)).toBe(placesOf(applies).length > 3);

        const tries = (list: Run[]) => list.reduce((sum, { repeats }) => sum + (repeats?.count ?? 1), 0);
        expect(tries(placesOf(applies))).toBe(applies.length);
        expect(omittedFrom(places) + tries(kept) + places.length - kept.length).toBe(ledger.run?.number ?? 0);
        const folded = applies.filter((run) => !placesOf(applies).includes(run));
        for (const run of folded) expect([run.result, run.approval.via]).toEqual(['failed', 'auto']);
      }),
    );
  });
});

describe('repeats', () => {
  test('take one place, with a count, and with the first and the last try whole', () => {
    const { places, runs } = recordsOf([{ ends: 'applied' }, ...times(50, { ends: 'failed' })]);
    expect([numbers(places), numbers(runs), omittedFrom(places)]).toEqual([[51, 1], [51, 2, 1], 0]);
    expect(places[0].repeats).toMatchObject({ count: 50, firstRun: 2 });
    expect([2, 3, 50, 52, 0].map((number) => numberedRun(runs, number)?.number)).toEqual([
      2,
      51,
      51,
      undefined,
      undefined,
    ]);
  });

  test('go on across a failure to plan, whose own retries share a run', () => {
    const { places } = recordsOf([{ ends: 'failed' }, ...times(3, { ends: 'unplanned' }), { ends: 'failed' }]);
    expect(places.map(({ number, repeats }) => [number, repeats.count])).toEqual([
      [3, 2],
      [2, 3],
    ]);
  });

  test.each<[string, Partial<Step>]>([
    ['other inputs', { inputs: 'b' }],
    ['other changes', { address: 'b.b' }],
    ['other changes past the summary', { scope: 'other' }],
    ['another error', { error: 'Never.' }],
    ["a person's approval", { by: 'ann' }],
    ['a success', { ends: 'applied' }],
  ])('are ended by %s', (_, difference) => {
    const { places } = recordsOf([{ ends: 'failed' }, { ends: 'failed', ...difference }, { ends: 'failed' }]);
    expect(numbers(places)).toEqual([3, 2, 1]);
  });

  test.each([
    ['RequestID: 4f9c2a1e-77aa-4bcd-9e01-0a1b2c3d4e5f', 'RequestID: 11aa22bb-0000-4bcd-9e01-ffff00001111', true],
    ['at 2026-01-05T12:00:01.5Z, after 1m30s', 'at 2026-01-06T08:10:44Z, after 12s', true],
    ['read tcp 10.0.0.1:50312', 'read tcp 10.0.0.1:41877', true],
    ['a failed\nb failed', 'b failed\na failed', true],
    ['StatusCode: 403', 'StatusCode: 500', false],
    ['aws_s3_bucket.a[0]', 'aws_s3_bucket.a[1]', false],
  ])('%j and %j are one error: %s', (a, b, same) => expect(gistOf(a) === gistOf(b)).toBe(same));
});

describe('attribution', () => {
  const claimed = (ledger: Ledger) =>
    withClaim(factsOf({ ledger }), { type: 'apply', approval: { by: 'bob', via: 'command' } }, 'job-2', now);

  test('every approver is named, with a time between the plan and the controller', () => {
    let ledger = waiting();
    for (const [by, at] of [
      ['ann', 0],
      ['ann', now],
      ['cy', undefined],
      ['bob', now * 2],
    ] as const)
      ledger = withApprover(ledger, { ...approvalBy(by), at }, now);
    const { run } = claimed(ledger);
    expect(run.approvals.map(({ at }) => at)).toEqual([run.startedAt, now, now]);
    expect(runJson(run).approvedBy).toBe('ann, cy, bob');
  });

  test('a run of an earlier release shows its approvers without times', () => {
    const run = plannedRun({
      result: 'applied',
      approval: { by: 'ann, bob', via: 'command' },
      approvers: ['ann', 'bob'],
    });
    expect(runJson(run).approvers).toEqual(['ann', 'bob'].map((by) => ({ by, via: 'command' })));
  });

  test.each([
    ['job-2', fails('Cancelled.'), { by: 'ann', at: now }],
    ['job-1', fails('Cancelled.'), { at: now }],
    ['job-2', succeeds, undefined],
  ])('who cancelled is noted if they named the job, and it stopped', (job, outcome, cancelled) => {
    const { object } = factsOf({ requests: { cancel: 'job-2' }, object: { canceller: { job, by: 'ann' } } });
    const ledger = withCancelRequest(claimed(waiting()), object, now);
    expect(record(ledger, ledger.claim, resultOf(outcome)).ledger.run.cancelled).toEqual(cancelled);
  });

  test('a run keeps the logs of its first and last jobs, and counts the rest', () => {
    let run = plannedRun();
    for (const job of 'abcdefgh') run = { ...run, ...withJob(run, { id: job, kind: 'plan' }) };
    expect([run.jobs, run.omittedJobs]).toEqual([['job-1', ...'defgh'], 3]);
  });
});
