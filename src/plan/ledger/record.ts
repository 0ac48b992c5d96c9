// Moves a job's result into the ledger.

import type { JobResult, Outcome } from '../../model/job.ts';
import type { Answer, Claim, Ledger } from '../../model/records/ledger.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import { afterApply, afterPlan } from '../downstream/rollout.ts';
import type { Facts } from '../facts.ts';
import { withMovedVersions } from '../fingerprint.ts';
import { withReply } from '../history/commands.ts';
import { recordPreview } from '../previews.ts';
import { endedJob, toPlanAgain } from '../situation.ts';
import { failingAfter } from './failed-checks.ts';
import type { Recorded } from './outcomes.ts';
import { recordApply } from './record-apply.ts';
import { recordPlan } from './record-plan.ts';
import { withStateReport } from './state-report.ts';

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
    lastJobKind: claim.kind,
    masks: result.masks ?? before.masks,
    outputs: before.outputs ?? result.outputs,
    inForce: result.inputs ? { inputs: result.inputs, stamp: claim.stamp } : before.inForce,
    versions: result.versions ?? before.versions,
    failing: failingAfter(before, claim, result),
    unlocked: result.unlocked ?? before.unlocked,
    handledReconcile: claim.requests.reconcile ?? before.handledReconcile,
    failures: sameInputs ? before.failures : 0,
  };
  if (claim.requests.order)
    return { ledger: recordCommand({ ...ledger, failures: before.failures }, claim.requests.order, claim, result) };
  const ofJob = claim.kind === 'plan' ? recordPlan(before, ledger, claim, result) : recordApply(ledger, claim, result);
  const recorded = { ...ofJob, ledger: withStepAdvanced(ofJob.ledger, claim, result) };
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

function withStepAdvanced(ledger: Ledger, claim: Claim, { outcome }: JobResult): Ledger {
  if (claim.kind === 'apply') return afterApply(ledger);
  return outcome.type === 'failed' ? ledger : afterPlan(ledger, !claim.hotfix && !claim.partial);
}

/** A failure here goes into the command's reply, and does not make the object fail. */
function recordCommand(ledger: Ledger, token: string, claim: Claim, { outcome, state, doubt }: JobResult): Ledger {
  const reply = {
    token,
    done: outcome.type === 'obeyed',
    message: 'message' in outcome ? outcome.message : '',
    listing: outcome.type === 'obeyed' ? outcome.listing : undefined,
  };
  return { ...withReply(state || doubt ? toPlanAgain(ledger) : ledger, reply, claim.command), renamedBy: undefined };
}

function answerFor(outcome: Outcome, plan?: SavedPlan): Omit<Answer, 'token'> {
  if (outcome.type === 'no-changes') return { outcome: 'no-changes', message: outcome.message };
  if (outcome.type === 'failed') return { outcome: 'error', message: outcome.message };
  return { outcome: 'changes', message: 'Plan generated', plan };
}
