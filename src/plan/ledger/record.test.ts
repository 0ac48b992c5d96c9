import { describe, expect, test } from 'vitest';
import {
  applied,
  blob,
  claimOf,
  current,
  earlier,
  failed,
  now,
  planId,
  resultOf,
  savedPlan,
  settled,
  stampOf,
  waiting,
} from '../../../test/support/facts.ts';
import { fieldsOf } from '../../../test/support/fields.ts';
import type { JobResult, Outcome } from '../../model/job.ts';
import type { Reason } from '../../model/problem.ts';
import { type Claim, emptyLedger, type Ledger } from '../../model/records/ledger.ts';
import { record } from './record.ts';

interface Row {
  name: string;
  before?: Ledger;
  claim?: Claim;
  /** The fields of the outcome, and of the rest of the result, that differ from the plainest ones. */
  outcome?: object;
  result?: Partial<JobResult>;
  /** The fields that matter in the new ledger, and in the run that joins the history. */
  after: object;
  retired?: object;
}

const outputs = { blob: blob('outputs'), names: ['url'] };
const outcomes: { [Type in Outcome['type']]: Extract<Outcome, { type: Type }> } = {
  changes: { type: 'changes', plan: savedPlan() },
  'same-plan': { type: 'same-plan' },
  'no-changes': { type: 'no-changes', message: 'No changes.', lineage: 'lineage', outputs },
  applied: { type: 'applied', lineage: 'lineage', outputs },
  held: { type: 'held', message: 'The hook check failed.', hooks: ['check'] },
  stale: { type: 'stale', message: 'State has changed.' },
  failed: { type: 'failed', reason: 'TFExecPlanFailed', message: 'It went wrong.', began: false },
  previewed: { type: 'previewed' },
  obeyed: { type: 'obeyed', message: 'Done.' },
};

const drift = { kind: 'drift' as const, changed: [] };
const driftCheck = claimOf('plan', { cause: drift });
const replan = claimOf('plan', { requests: { replan: 'token' } });
const apply = claimOf('apply');
const stateCommand = claimOf('state', { requests: { order: 'token' } });
const request = { pull: 7, commit: 'c1', key: 'k1' };
const preview = claimOf('plan', { preview: request, stamp: stampOf('pull') });

const approval = { by: 'ann', via: 'command' as const };
const applying = (more: Partial<Ledger> = {}) => waiting({ result: 'applying', approval }, more);
const otherPlan = savedPlan({ id: 'plan-main-00000000000000bb' });
const destructive = savedPlan({ summary: { counts: { delete: 1 }, changes: [] } });
const state = { lineage: 'lineage', serial: 2, empty: false };
const because = (reason: Reason, began = false) => ({ reason, began });

const rows: Record<Outcome['type'], Row[]> = {
  held: [
    {
      name: 'the plan waits again as a new run, for which no earlier approval counts',
      before: applying(),
      claim: apply,
      after: { run: { number: 2, result: 'pending', plan: { id: planId }, heldBy: ['check'], approval: undefined } },
      retired: { number: 1, result: 'superseded' },
    },
  ],
  changes: [
    {
      name: 'the first plan starts a run that waits',
      after: {
        run: { number: 1, result: 'pending', plan: { id: planId }, firstFor: [current.revision], jobs: ['job-2'] },
        checked: { job: 2, at: now, fingerprint: current.fingerprint },
        lastPlan: { at: now, revision: current.revision },
        lastJob: 'job-2',
        baseline: undefined,
      },
    },
    {
      name: 'another plan supersedes the one that waits',
      before: waiting({ approvers: ['ann'] }),
      outcome: { plan: otherPlan },
      after: { run: { number: 2, plan: otherPlan, approvers: undefined } },
      retired: { number: 1, result: 'superseded', finishedAt: now },
    },
    {
      name: 'an applied run joins the history as it is',
      before: applied(),
      outcome: { plan: otherPlan },
      after: { run: { number: 2 } },
      retired: { result: 'applied' },
    },
    {
      name: 'a plan that is made again with the same ID keeps its run and its approvals',
      before: waiting({ stale: true, approvers: ['ann'] }),
      outcome: { plan: savedPlan({ file: blob('plan', 'new') }) },
      after: { run: { number: 1, stale: undefined, approvers: ['ann'], earlierHashes: [blob('plan').hash] } },
    },
    {
      name: 'a later plan of a revision is not its first',
      before: settled({ plannedRevisions: [current.revision] }),
      after: { run: { firstFor: [] } },
    },
    {
      name: 'drift is noted',
      before: settled(),
      claim: driftCheck,
      after: { run: { cause: drift }, lastDriftAt: now },
    },
    {
      name: 'a provider that has moved is a changed input, and not drift',
      before: settled({
        baseline: { stamp: current, at: 0, how: 'applied', lineage: 'lineage', versions: { random: '1' } },
      }),
      claim: driftCheck,
      result: { versions: { random: '2' } },
      after: { run: { cause: { kind: 'inputs', changed: ['random'] } }, lastDriftAt: undefined },
    },
    {
      name: "the runner's reasons to hold a plan are kept",
      result: { holds: ['One.', 'Two.'] },
      after: { run: { hold: 'One. Two.' } },
    },
    {
      name: 'a plan that destroys since an optional Secret is gone is held',
      before: settled(),
      claim: claimOf('plan', { stamp: stampOf('next', { absent: ['Secret vars'] }) }),
      outcome: { plan: destructive },
      after: { run: { hold: 'It destroys resources now that Secret vars is gone.' } },
    },
    {
      name: 'a plan that the runner did not judge by the guardrails is denied',
      claim: claimOf('plan', { guardrails: { key: 'key' } }),
      after: { run: { plan: { guardrails: { verdicts: [{ action: 'deny' }] } } } },
    },
    {
      name: 'it ends the failures of plans',
      before: failed({}, { failures: 3 }),
      after: { failure: undefined, failures: 0 },
    },
    {
      name: 'it keeps the back-off of a failed apply',
      before: failed({ kind: 'apply' }, { failures: 3, disturbed: true }),
      after: { failure: undefined, failures: 3 },
    },
    {
      name: 'it answers a replan with the plan',
      claim: replan,
      after: { answer: { token: 'token', job: 'job-2', outcome: 'changes', plan: { id: planId } } },
    },
    {
      name: 'it answers a reconcile request',
      claim: claimOf('plan', { requests: { reconcile: 'token' } }),
      after: { handledReconcile: 'token', answer: undefined },
    },
  ],

  'same-plan': [
    {
      name: 'the run stays, and only the time of the check moves',
      before: waiting(),
      after: { run: { number: 1, result: 'pending', jobs: ['job-1'] }, checked: { at: now } },
    },
    {
      name: 'it becomes the first plan of a new revision too',
      before: waiting({}, { plannedRevisions: [current.revision] }),
      claim: claimOf('plan', { stamp: { ...current, revision: 'next' } }),
      after: { run: { stamp: current, firstFor: [current.revision, 'next'] } },
    },
    { name: 'a hold stays', before: waiting({ hold: 'Why.' }), after: { run: { hold: 'Why.' } } },
    {
      name: 'it answers a replan with the plan that waits',
      before: waiting(),
      claim: replan,
      after: { answer: { outcome: 'changes', plan: { id: planId } } },
    },
  ],

  'no-changes': [
    {
      name: 'it sets the baseline and makes no run',
      after: { baseline: { stamp: current, at: now, how: 'no-changes' }, outputs, run: undefined },
    },
    {
      name: 'a drift check finds no drift, and ends a series of repairs',
      before: applied({ repairs: { drift: 'd', count: 2 } }),
      claim: driftCheck,
      after: { baseline: { how: 'no-drift' }, repairs: undefined, run: { result: 'applied' } },
    },
    {
      name: 'it supersedes the plan that waits',
      before: waiting(),
      after: { run: { result: 'superseded', finishedAt: now } },
    },
    {
      name: 'it clears what failures, imports and an earlier object left',
      before: failed({}, { disturbed: true, inherited: true, imports: [{ to: 'random_id.a', id: 'x' }] }),
      after: { failure: undefined, failures: 0, disturbed: undefined, inherited: undefined, imports: undefined },
    },
    {
      name: 'it answers a replan',
      before: applied(),
      claim: { ...replan, cause: drift },
      after: { answer: { outcome: 'no-changes', message: 'No changes.' }, baseline: { how: 'no-changes' } },
    },
  ],

  applied: [
    {
      name: 'it ends the run and sets the baseline',
      before: applying({ disturbed: true, failures: 2 }),
      claim: apply,
      result: { state },
      after: {
        run: { result: 'applied', approval, jobs: ['job-1', 'job-2'], finishedAt: now },
        baseline: { stamp: current, how: 'applied' },
        lastAttempt: { planId, at: now },
        lastApply: { planId, revision: current.revision, destroy: false },
        outputs,
        state,
        disturbed: undefined,
        failures: 0,
      },
    },
    {
      name: "it uses up the spec's approval",
      before: applying(),
      claim: claimOf('apply', { spends: 'plan-main-01' }),
      after: { spentApprovals: ['plan-main-01'] },
    },
    {
      name: 'a repair of drift is counted',
      before: waiting({ result: 'applying', cause: drift }),
      claim: apply,
      after: { repairs: { count: 1 }, lastDriftRepairAt: now },
    },
    {
      name: 'it settles a conflict that needs one approval',
      before: applying({
        conflicts: [
          { kind: 'replaced', message: 'Once.', once: true },
          { kind: 'shared-state', message: 'Always.' },
        ],
      }),
      claim: apply,
      after: { accepted: ['Once.'] },
    },
  ],

  stale: [
    {
      name: 'the plan waits to be made again, and no approval is used up',
      before: applying(),
      claim: claimOf('apply', { spends: planId }),
      after: {
        run: { result: 'pending', stale: true, approval: undefined },
        failure: undefined,
        failures: 1,
        spentApprovals: [],
        lastAttempt: undefined,
      },
    },
    {
      name: 'the third time in a row is a failure',
      before: applying({ failures: 2 }),
      claim: apply,
      after: { failure: { reason: 'TFExecApplyFailed', message: 'State has changed.' }, failures: 3 },
    },
  ],

  failed: [
    {
      name: 'a plan leaves a failed run',
      after: {
        failure: { reason: 'TFExecPlanFailed', kind: 'plan', job: 2, at: now },
        failures: 1,
        run: { number: 1, result: 'failed' },
        checked: undefined,
      },
    },
    {
      name: 'a drift check has a reason of its own',
      before: settled(),
      claim: driftCheck,
      after: { failure: { reason: 'DriftDetectionFailed' } },
    },
    {
      name: 'retries of a plan share one run',
      before: record(emptyLedger, claimOf('plan', { id: 'job-1' }), resultOf(outcomes.failed)).ledger,
      after: { failures: 2, run: { number: 1, jobs: ['job-2'] } },
    },
    {
      name: 'under new inputs the count starts again',
      before: failed({ fingerprint: earlier.fingerprint }, { failures: 5 }),
      after: { failures: 1 },
    },
    {
      name: 'a plan that waits for the same inputs stays',
      before: waiting(),
      after: { failures: 1, run: { number: 1, result: 'pending' } },
    },
    {
      name: 'a plan that waits for other inputs is superseded',
      before: waiting({ stamp: earlier }),
      after: { run: { number: 2, result: 'failed' } },
      retired: { result: 'superseded' },
    },
    {
      name: 'the ID of a held lock is kept',
      outcome: { ...because('LockHeld'), lockId: 'lock' },
      after: { failure: { reason: 'LockHeld', lockId: 'lock' } },
    },
    {
      name: 'it answers a replan with the error',
      claim: replan,
      after: { answer: { outcome: 'error', message: 'It went wrong.' } },
    },
    {
      name: 'an apply that never began leaves its plan waiting',
      before: applying(),
      claim: claimOf('apply', { spends: planId }),
      outcome: because('TFExecInitFailed'),
      after: {
        run: { result: 'pending', approval: undefined },
        spentApprovals: [],
        lastAttempt: undefined,
        doubt: undefined,
      },
    },
    {
      name: 'an apply that began uses up its plan, and may have lost resources',
      before: applying(),
      claim: claimOf('apply', { spends: planId }),
      outcome: because('RunnerLost', true),
      after: {
        run: { result: 'failed', error: { reason: 'RunnerLost' } },
        spentApprovals: [planId],
        lastAttempt: { planId, error: 'It went wrong.' },
        lastApply: undefined,
        disturbed: true,
        doubt: { suspects: blob('attachments'), job: 'job-2' },
      },
    },
    {
      name: 'an apply that has accounted for its resources leaves no doubt',
      before: applying(),
      claim: apply,
      outcome: because('TFExecApplyFailed', true),
      result: { doubt: null },
      after: { disturbed: true, doubt: undefined },
    },
    {
      name: 'state that an apply could not save is kept',
      before: applying(),
      claim: apply,
      outcome: because('StateNotSaved', true),
      result: { rescued: blob('rescued') },
      after: { rescued: blob('rescued') },
    },
    {
      name: 'a state command fails alone, and not its object',
      before: settled(),
      claim: stateCommand,
      after: {
        reply: { token: 'token', done: false, message: 'It went wrong.' },
        failure: undefined,
        failures: 0,
        checked: settled().checked,
      },
    },
    {
      name: 'a preview fails alone, and not its object',
      before: settled(),
      claim: preview,
      after: { previews: [{ pull: 7, error: 'It went wrong.', again: undefined }], failure: undefined, failures: 0 },
    },
    {
      name: 'a cancelled preview leaves no record',
      claim: preview,
      outcome: because('Cancelled'),
      after: { previews: undefined },
    },
    {
      name: 'a preview whose runner is lost is made again',
      claim: preview,
      outcome: because('RunnerLost'),
      after: { previews: [{ again: true }] },
    },
    {
      name: 'a preview whose runner is lost twice is not',
      before: settled({ previews: [{ ...request, fingerprint: '', job: 'job-0', at: 0, again: true }] }),
      claim: preview,
      outcome: because('RunnerLost'),
      after: { previews: [{ again: undefined }] },
    },
  ],

  previewed: [
    {
      name: "nothing changes but the pull request's preview",
      before: waiting(),
      claim: preview,
      outcome: { plan: { effect: 'effect' } },
      result: { state, warnings: ['Careful.'] },
      after: {
        ...waiting(),
        state: undefined,
        warnings: undefined,
        lastJob: undefined,
        previews: [{ ...request, job: 'job-2', plan: { effect: 'effect' } }],
      },
    },
    {
      name: 'it replaces the preview of an earlier commit only',
      before: settled({
        previews: [7, 8].map((pull) => ({ pull, commit: 'c0', key: 'k0', fingerprint: '', job: 'job-0', at: 0 })),
      }),
      claim: preview,
      after: {
        previews: [
          { pull: 8, commit: 'c0' },
          { pull: 7, commit: 'c1', plan: undefined },
        ],
      },
    },
  ],

  obeyed: [
    {
      name: 'a listing is the reply, and the plan that waits stays',
      before: waiting(),
      claim: stateCommand,
      outcome: { listing: blob('addresses') },
      after: {
        reply: { token: 'token', done: true, listing: blob('addresses') },
        run: { stale: undefined },
        checked: waiting().checked,
      },
    },
    {
      name: 'after a change of state, everything is planned again',
      before: waiting({}, { renamedBy: 'token' }),
      claim: stateCommand,
      result: { state },
      after: { state, run: { stale: true }, checked: undefined, renamedBy: undefined },
    },
  ],
};

describe.each(Object.values(outcomes))('$type', (plainest) => {
  for (const { name, before = emptyLedger, claim = claimOf('plan'), outcome, result, after, retired } of rows[
    plainest.type
  ])
    test(name, () => {
      const recorded = record({ ...before, claim }, claim, resultOf({ ...plainest, ...outcome }, result));
      const wanted = { ledger: { ...after, claim: undefined }, retired };
      expect(fieldsOf(recorded, wanted)).toEqual(wanted);
    });
});

test.for([
  ['a plan job that applied', emptyLedger, claimOf('plan'), outcomes.applied, 'A plan job cannot end as "applied"'],
  ['the same plan, where none waits', emptyLedger, claimOf('plan'), outcomes['same-plan'], 'cannot end as "same-plan"'],
  ['an apply job that planned', applying(), apply, outcomes.changes, 'An apply job cannot end as "changes"'],
  ['an apply without a plan', emptyLedger, apply, outcomes.applied, 'An apply ended without a run'],
] as const)('it refuses %s', ([, before, claim, outcome, message]) => {
  expect(() => record(before, claim, resultOf(outcome))).toThrow(message);
});
