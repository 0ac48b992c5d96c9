// Moves a job's result into the ledger.

import type { JobResult, Outcome } from '../../model/job.ts';
import { type Answer, type Claim, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import type { Run } from '../../model/records/run.ts';
import { acceptedAfter, comesBack, holdsFor, judged, repairsAfter } from '../approval/hold.ts';
import { supersession } from '../differences.ts';
import type { Facts } from '../facts.ts';
import { withMovedVersions } from '../fingerprint.ts';
import { cancellationOf, withJob } from '../history/attribution.ts';
import { afterFailedApply, oneMoreTry } from '../history/repeats.ts';
import { recordPreview } from '../previews.ts';
import { endedJob, toPlanAgain } from '../situation.ts';
import { failingAfter } from './failed-checks.ts';
import { afterFruitlessPartial, afterPartialApply } from './partial.ts';
import { withStateReport } from './state-report.ts';

/** The new ledger, and the run that it no longer holds. */
export interface Recorded {
  ledger: Ledger;
  retired?: Run;
}

type Of<T extends Outcome['type']> = Extract<Outcome, { type: T }>;

const remember = (list: string[], item: string, limit: number) =>
  [...list.filter((old) => old !== item), item].slice(-limit);

/** The facts as they will be once an ended job is recorded: a result counts even while no controller runs. */
export function withResult(facts: Facts): Facts {
  const ended = endedJob(facts);
  if (!ended) return facts;
  const { ledger } = record(facts.ledger, ended.claim, ended.result);
  return { ...facts, ledger, job: undefined, planStored: facts.planStored || ended.result.outcome.type === 'changes' };
}

export function record(before: Ledger, claimed: Claim, result: JobResult): Recorded {
  if (claimed.preview) return { ledger: recordPreview(before, claimed, claimed.preview, result) };
  const claim = { ...claimed, cause: withMovedVersions(claimed.cause, before.baseline?.versions, result.versions) };
  const sameInputs = (before.failure ?? before.checked)?.fingerprint === claim.stamp.fingerprint;
  const ledger: Ledger = {
    ...withStateReport(before, claim, result),
    claim: undefined,
    lastJob: claim.id,
    masks: result.masks ?? before.masks,
    inForce: result.inputs ? { inputs: result.inputs, stamp: claim.stamp } : before.inForce,
    versions: result.versions ?? before.versions,
    failing: failingAfter(before, claim, result),
    unlocked: result.unlocked ?? before.unlocked,
    handledReconcile: claim.requests.reconcile ?? before.handledReconcile,
    failures: sameInputs ? before.failures : 0,
  };
  if (claim.requests.order)
    return { ledger: recordCommand({ ...ledger, failures: before.failures }, claim.requests.order, result) };
  const recorded =
    claim.kind === 'plan' ? recordAnyPlan(before, ledger, claim, result) : recordApply(ledger, claim, result);
  const token = claim.requests.replan;
  if (!token) return recorded;
  const answer: Answer = {
    token,
    job: claim.id,
    warnings: result.warnings,
    ...answerFor(result.outcome, recorded.ledger.run?.plan),
  };
  return { ...recorded, ledger: { ...recorded.ledger, answer } };
}

/** A failure here goes into the command's reply, and does not make the object fail. */
function recordCommand(ledger: Ledger, token: string, { outcome, state, doubt }: JobResult): Ledger {
  const reply = {
    token,
    done: outcome.type === 'obeyed',
    message: 'message' in outcome ? outcome.message : '',
    listing: outcome.type === 'obeyed' ? outcome.listing : undefined,
  };
  return { ...(state || doubt ? toPlanAgain(ledger) : ledger), reply, renamedBy: undefined };
}

function answerFor(outcome: Outcome, plan?: SavedPlan): Omit<Answer, 'token'> {
  if (outcome.type === 'no-changes') return { outcome: 'no-changes', message: outcome.message };
  if (outcome.type === 'failed') return { outcome: 'error', message: outcome.message };
  return { outcome: 'changes', message: 'Plan generated', plan };
}

function recordAnyPlan(before: Ledger, ledger: Ledger, claim: Claim, result: JobResult): Recorded {
  const fruitless = afterFruitlessPartial(before, ledger, claim, result);
  if (fruitless) return { ledger: fruitless };
  const recorded = recordPlan(ledger, claim, result);
  const { run } = recorded.ledger;
  const replaces = run && supersession(before, run, result);
  return replaces ? { ...recorded, ledger: { ...recorded.ledger, run: { ...run, replaces } } } : recorded;
}

function recordPlan(ledger: Ledger, claim: Claim, result: JobResult): Recorded {
  const { outcome, finishedAt } = result;
  if (outcome.type === 'failed') return planFailed(ledger, claim, result, outcome);
  const { revision } = claim.stamp;
  // A plan that is kept in place of a similar one is not this revision's, so the revision's name must not approve it.
  const isSimilar = outcome.type === 'same-plan' && outcome.similar;
  const firstFor = isSimilar || ledger.plannedRevisions.includes(revision) ? [] : [revision];
  const planned: Ledger = {
    ...succeeded(ledger, claim, finishedAt),
    // A plan that only leads to the same failed apply must not reset the back-off.
    failures: ledger.failure?.kind === 'plan' && !ledger.disturbed ? 0 : ledger.failures,
    plannedRevisions: remember(ledger.plannedRevisions, revision, 50),
    warnings: result.warnings,
    code: result.code,
  };
  const lastPlan = { at: finishedAt, revision, generation: claim.generation };
  if (outcome.type === 'no-changes') return foundNothing({ ...planned, lastPlan }, claim, finishedAt, outcome);

  const pending = pendingRun(ledger);
  const plan = outcome.type === 'changes' ? judged(outcome.plan, claim, ledger) : pending?.plan;
  if (!plan) throw new Error(`A plan job cannot end as "${outcome.type}" here.`);
  const made = { at: finishedAt, generation: claim.generation };
  if (pending?.plan.id === plan.id) {
    const remade = plan.file.hash === pending.plan.file.hash ? [] : [pending.plan.file.hash];
    const run: Run = {
      ...pending,
      ...(remade.length ? withJob(pending, claim.id) : {}),
      plan,
      ...(outcome.type === 'changes' && { stamp: claim.stamp, made }),
      stale: undefined,
      whyStale: undefined,
      hold: pending.hold ?? result.holds?.join(' '),
      warnings: result.warnings,
      firstFor: [...pending.firstFor.slice(0, 20), ...firstFor],
      earlierHashes: [...pending.earlierHashes, ...remade].slice(-10),
    };
    return { ledger: { ...planned, run } };
  }
  const lastDriftAt = claim.cause.kind === 'drift' ? finishedAt : ledger.lastDriftAt;
  const hold = [...holdsFor(ledger, claim, plan), ...(result.holds ?? [])].join(' ') || undefined;
  const recurs = claim.cause.kind === 'drift' && comesBack(ledger, plan) ? true : undefined;
  return startRun({ ...planned, lastPlan, lastDriftAt }, claim, result, {
    result: 'pending',
    plan,
    made,
    partial: claim.partial,
    firstFor,
    hold,
    warnings: result.warnings,
    recurs,
  });
}

function foundNothing(ledger: Ledger, claim: Claim, at: number, outcome: Of<'no-changes'>): Recorded {
  const how = claim.cause.kind === 'drift' && !claim.requests.replan ? 'no-drift' : 'no-changes';
  return { ledger: { ...settle(ledger, claim, at, outcome, how), run: superseded(ledger.run, at) } };
}

function planFailed(ledger: Ledger, claim: Claim, result: JobResult, outcome: Of<'failed'>): Recorded {
  const checksDrift = claim.cause.kind === 'drift' && outcome.reason === 'TFExecPlanFailed';
  const error = { reason: checksDrift ? ('DriftDetectionFailed' as const) : outcome.reason, message: outcome.message };
  const next = failed(ledger, claim, result.finishedAt, { ...outcome, ...error });
  const { run } = ledger;
  const { cancelled } = claim;
  if (run?.stamp.fingerprint === claim.stamp.fingerprint) {
    // The plan that waits is still the plan for these inputs.
    if (run.result === 'pending') return { ledger: next };
    // Retries of one failure share a record, so that they do not push real runs out of history.
    if (!run.plan && ledger.failure) {
      const again = { error, cancelled, repeats: oneMoreTry(run), jobs: [claim.id], finishedAt: result.finishedAt };
      return { ledger: { ...next, run: { ...run, ...again } } };
    }
  }
  return startRun(next, claim, result, { result: 'failed', error, cancelled, finishedAt: result.finishedAt });
}

function recordApply(ledger: Ledger, claim: Claim, { outcome, finishedAt: at, timings }: JobResult): Recorded {
  if (!ledger.run?.plan) throw new Error('An apply ended without a run.');
  const planId = ledger.run.plan.id;
  const run: Run = {
    ...ledger.run,
    ...withJob(ledger.run, claim.id),
    cancelled: cancellationOf(claim, outcome),
    timings: { ...timings, ...ledger.run.timings },
  };
  const waitsAgain: Run = { ...run, result: 'pending', approval: undefined };
  const spentApprovals = claim.spends ? remember(ledger.spentApprovals, claim.spends, 100) : ledger.spentApprovals;

  switch (outcome.type) {
    case 'applied':
      return {
        ledger: {
          ...(run.partial
            ? afterPartialApply(ledger, outcome)
            : settle(succeeded(ledger, claim, at), claim, at, outcome, 'applied')),
          run: { ...run, result: 'applied', finishedAt: at },
          spentApprovals,
          lastAttempt: { planId, at },
          precededBy: undefined,
          lastApply: {
            planId,
            at,
            revision: run.stamp.revision,
            destroy: run.stamp.destroy,
            partial: run.partial && true,
          },
          accepted: acceptedAfter(ledger),
          repairs: repairsAfter(ledger, run),
          lastDriftRepairAt: run.cause.kind === 'drift' ? at : ledger.lastDriftRepairAt,
        },
      };
    case 'stale': {
      // A plan that goes stale again and again is a failure, with its back-off.
      const problem = { reason: 'TFExecApplyFailed' as const, message: outcome.message };
      const counted = { ...ledger, failure: undefined, failures: ledger.failures + 1 };
      const next = ledger.failures > 1 ? failed(ledger, claim, at, problem) : counted;
      return { ledger: { ...next, run: { ...waitsAgain, stale: true, whyStale: outcome.message } } };
    }
    case 'failed': {
      const next = failed(ledger, claim, at, outcome);
      if (!outcome.began) return { ledger: { ...next, run: waitsAgain } };
      const { reason, message } = outcome;
      return {
        ledger: {
          ...next,
          ...afterFailedApply(ledger, { ...run, result: 'failed', error: { reason, message }, finishedAt: at }),
          spentApprovals,
          lastAttempt: { planId, at, error: message },
          precededBy: undefined,
          disturbed: true,
        },
      };
    }
    default:
      throw new Error(`An apply job cannot end as "${outcome.type}".`);
  }
}

const succeeded = (ledger: Ledger, claim: Claim, at: number): Ledger => ({
  ...ledger,
  failure: undefined,
  checked: { job: claim.number, at, fingerprint: claim.stamp.fingerprint, generation: claim.generation },
});

function failed(
  ledger: Ledger,
  { kind, stamp, credentials, generation, number }: Claim,
  at: number,
  { reason, message, lockId, lasting }: Pick<Of<'failed'>, 'reason' | 'message' | 'lockId' | 'lasting'>,
): Ledger {
  const failure = {
    reason,
    message,
    lockId,
    lasting,
    kind,
    fingerprint: stamp.fingerprint,
    credentials,
    generation,
    job: number,
    at,
  };
  return { ...ledger, failure, failures: ledger.failures + 1 };
}

function settle(
  ledger: Ledger,
  { stamp }: Claim,
  at: number,
  { lineage, outputs, inventory, resources }: Of<'applied' | 'no-changes'>,
  how: NonNullable<Ledger['baseline']>['how'],
): Ledger {
  return {
    ...ledger,
    baseline: { stamp, at, how, lineage, versions: ledger.versions },
    outputs,
    inventory,
    resources,
    repairs: undefined,
    failures: 0,
    disturbed: undefined,
    incomplete: undefined,
    streak: undefined,
    imports: undefined,
    inherited: undefined,
    restoredBehind: undefined,
    onlyTargeted: ('targets' in stamp.parts && (!ledger.baseline || ledger.onlyTargeted)) || undefined,
  };
}

const superseded = (run: Run | undefined, at: number): Run | undefined =>
  run?.result === 'pending' ? { ...run, result: 'superseded', finishedAt: at } : run;

function startRun(
  ledger: Ledger,
  claim: Claim,
  result: JobResult,
  fields: Pick<Run, 'result'> & Partial<Run>,
): Recorded {
  const run: Run = {
    number: (ledger.run?.number ?? 0) + 1,
    cause: claim.cause,
    stamp: claim.stamp,
    firstFor: [],
    earlierHashes: [],
    jobs: [claim.id],
    startedAt: claim.startedAt,
    timings: result.timings,
    ...fields,
  };
  return { ledger: { ...ledger, run }, retired: superseded(ledger.run, result.finishedAt) };
}
