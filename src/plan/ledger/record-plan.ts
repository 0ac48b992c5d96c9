// Moves the result of a plan into the ledger.
import type { JobResult } from '../../model/job.ts';
import { type Claim, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { holdsFor } from '../approval/hold.ts';
import { comesBack } from '../approval/recurring-drift.ts';
import { supersession } from '../differences.ts';
import { judged } from '../guardrails/judgement.ts';
import { withJob } from '../history/attribution.ts';
import { oneMoreTry } from '../history/repeats.ts';
import { failed, type Of, type Recorded, remember, settle, succeeded, superseded } from './outcomes.ts';
import { afterFruitlessPartial } from './partial.ts';

/** `before` is the ledger without what `record` has already taken from the result. */
export function recordPlan(before: Ledger, ledger: Ledger, claim: Claim, result: JobResult): Recorded {
  const fruitless = afterFruitlessPartial(before, ledger, claim, result);
  if (fruitless) return { ledger: fruitless };
  const recorded = recordFindings(ledger, claim, result);
  const { run } = recorded.ledger;
  const replaces = run && supersession(before, run, result);
  return replaces ? { ...recorded, ledger: { ...recorded.ledger, run: { ...run, replaces } } } : recorded;
}

function recordFindings(ledger: Ledger, claim: Claim, result: JobResult): Recorded {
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
    // A hold lasts until a person has approved a plan.
    afterApply: ledger.afterApply?.filter(({ action }) => action === 'hold' || !claim.requests.replan),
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
      ...(remade.length ? withJob(pending, claim) : {}),
      plan,
      ...(outcome.type === 'changes' && { stamp: claim.stamp, made }),
      stale: undefined,
      whyStale: undefined,
      hold: pending.hold ?? result.holds?.join(' '),
      warnings: result.warnings,
      compared: result.compared ?? pending.compared,
      hotfix: claim.hotfix,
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
    compared: result.compared,
    hotfix: claim.hotfix,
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
