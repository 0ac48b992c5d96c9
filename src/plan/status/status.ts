import type { Ledger } from '../../model/records/ledger.ts';
import { pendingRun } from '../../model/records/ledger.ts';
import { type Condition, type ConditionState, previewWarnings, type Status } from '../../model/status.ts';
import { optionalTimestamp, timestamp } from '../../support/time.ts';
import { approversOf, neverApplies } from '../approval/approval.ts';
import { holdsOn } from '../approval/hold.ts';
import { describeCounts } from '../describe.ts';
import { previewStatus } from '../downstream/preview.ts';
import type { Facts } from '../facts.ts';
import { withResult } from '../ledger/record.ts';
import { sharingWarnings } from '../ownership/shared.ts';
import { withoutPreviews } from '../previews.ts';
import { hotfixSituation, situationOf, usablePlan } from '../situation.ts';
import { awaitsEdit } from '../timing/retry.ts';
import { outstanding, required } from '../verification.ts';
import { nextWindowOf } from './next-window.ts';
import { appliedMessage, readiness, unverified } from './readiness.ts';

const messageLimit = 20_000;

/** The whole status. `previous` only lends its transition times to conditions that have not changed. */
export function statusOf(observed: Facts, now: number, previous?: Status): Status {
  const facts = withResult(withoutPreviews(observed));
  const { ledger, object, inputs } = facts;
  const waiting = waitingRun(facts);
  const shown = ledger.run?.result === 'applying' ? ledger.run : waiting;
  const pending = neverApplies(object.spec) === 'disable' ? undefined : shown?.plan;
  const judged = shown ?? (ledger.run?.result === 'applied' ? ledger.run : undefined);
  const { verdicts, approvals: wanted } = judged?.plan?.guardrails ?? {};
  const holds = waiting && holdsOn(waiting, ledger);
  const stamp = inputs.state === 'ready' ? inputs.stamp : undefined;

  const conditions = Object.entries(readings(facts, Boolean(shown))).flatMap(([type, reading]): Condition[] => {
    if (!reading) return [];
    const before = previous?.conditions?.find((old) => old.type === type && old.status === reading.status);
    return [
      {
        type: type as Condition['type'],
        status: reading.status,
        reason: reading.reason,
        message: reading.message.slice(0, messageLimit),
        observedGeneration: object.generation,
        lastTransitionTime: before?.lastTransitionTime ?? timestamp(now),
      },
    ];
  });

  const ready = conditions.find(({ type }) => type === 'Ready');
  return {
    conditions,
    observedGeneration: object.generation,
    lastHandledReconcileAt: ledger.handledReconcile,
    lastAppliedRevision: ledger.lastApply?.revision,
    lastAttemptedRevision: stamp?.revision ?? ledger.lastPlan?.revision,
    lastPlannedRevision: ledger.lastPlan?.revision,
    lastPlannedGeneration: ledger.lastPlan?.generation,
    lastPlanAt: optionalTimestamp(ledger.lastPlan?.at),
    lastSuccessfulReconcileAt: optionalTimestamp(ledger.baseline?.at),
    lastDriftDetectedAt: optionalTimestamp(ledger.lastDriftAt),
    lastAppliedByDriftDetectionAt: optionalTimestamp(ledger.lastDriftRepairAt),
    availableOutputs: ledger.outputs?.names.length ? ledger.outputs.names : undefined,
    plan: {
      pending: pending?.id,
      counts: pending?.summary.counts,
      changes: pending && describeCounts(pending.summary),
      lastApplied: ledger.lastApply?.planId,
      isDestroyPlan: (shown ?? ledger.baseline)?.stamp.destroy || undefined,
      isDriftDetectionPlan: shown?.cause.kind === 'drift' || undefined,
      partial: shown?.partial,
      url: shown?.plan?.remote?.url,
      ...(waiting && whatItWaitsFor(facts)),
    },
    preview: previewStatus(facts),
    rollout: ledger.rollout && { id: ledger.rollout.id, state: ledger.rollout.ended ?? 'approved' },
    sharedResources: ledger.shared?.listed,
    guardrails: verdicts?.length ? verdicts : undefined,
    holds: holds?.length ? holds : undefined,
    warnings: warningsIn(ledger, conditions),
    failedChecks: ledger.failing?.checks,
    reportedRun: ledger.run?.plan?.reportsAt === undefined ? undefined : ledger.run.number,
    targets: object.spec.targets?.length ? object.spec.targets : undefined,
    approvals: waiting && wanted ? { required: wanted, by: approversOf(waiting, ledger, facts.approval) } : undefined,
    dependencyFailed: (ready?.reason === 'DependencyNotReady' && facts.dependencies.blocked?.failing) || undefined,
    lostResources: ledger.doubt?.lost.length ? ledger.doubt.lost : undefined,
    lock:
      ledger.failure?.lockId || ledger.unlocked
        ? { pending: ledger.failure?.lockId, lastApplied: ledger.unlocked }
        : undefined,
    inventory: object.spec.enableInventory && ledger.inventory ? { entries: ledger.inventory } : undefined,
    reconciliationFailures: ledger.failures || undefined,
  };
}

function warningsIn({ warnings = [], afterApply = [], shared }: Ledger, conditions: Condition[]): string[] | undefined {
  const failed = afterApply.map(({ name, message }) => `The hook ${name} failed after the last apply. ${message}`);
  const all = [...warnings, ...failed, ...sharingWarnings(shared), ...previewWarnings(conditions)];
  return all.length ? all : undefined;
}

function whatItWaitsFor(facts: Facts): Status['plan'] {
  const { closed, dependants, ledger } = facts;
  const inTurn = situationOf(facts);
  const situation = hotfixSituation(facts) ?? inTurn;
  const isApproved = inTurn.type === 'pending' && inTurn.verdict.type === 'approved';
  // Behind a dependency, only a plan that a person has asked for calls for an approval.
  const own = ledger.run?.hotfix ? situation : inTurn;
  return {
    waitsForApproval: (own.type === 'pending' && own.verdict.type === 'waiting') || undefined,
    isBlocked: situation.type === 'blocked' || undefined,
    nextWindow: closed && nextWindowOf(closed),
    waitsForWindow: (closed && isApproved) || undefined,
    waitsForDependants: dependants,
    isApproved: ((closed || dependants) && isApproved) || undefined,
  };
}

/** The run whose plan waits. While the inputs cannot be read, that is still the last one made. */
export function waitingRun(facts: Facts) {
  const run = pendingRun(facts.ledger);
  if (outstanding('webhooks', facts)) return undefined;
  return run && usablePlan(facts, facts.inputs.state === 'ready' ? facts.inputs.stamp : run.stamp)?.run;
}

function readings(facts: Facts, hasPlan: boolean): Record<Condition['type'], ConditionState | undefined> {
  const ready = readiness(facts);
  const situation = situationOf(facts);
  const stalled =
    ready.reason === 'RetryLimitReached' ||
    (situation.type === 'failed' && awaitsEdit(facts.object.spec, situation.failure));
  return {
    Ready: ready,
    Plan: planReading(facts, hasPlan),
    Apply: applyReading(facts),
    Output: outputReading(facts),
    HealthCheck: healthReading(facts),
    StateLocked: lockReading(facts),
    Stalled: stalled ? { ...ready, status: 'True' } : undefined,
    PullRequests: pullRequestsReading(facts),
  };
}

function planReading(facts: Facts, hasPlan: boolean): ConditionState | undefined {
  const generated: ConditionState = {
    status: 'True',
    reason: 'TerraformPlannedWithChanges',
    message: 'Plan generated',
  };
  if (hasPlan) return generated;
  const { type } = situationOf(facts);
  if (type !== 'settled') return type === 'pending' ? unverified('webhooks', facts) : undefined;
  if (facts.ledger.baseline?.how === 'applied') return generated;
  return { status: 'False', reason: 'TerraformPlannedNoChanges', message: 'Plan no changes' };
}

function applyReading({ ledger }: Facts): ConditionState | undefined {
  if (ledger.claim?.kind === 'apply') return { status: 'Unknown', reason: 'Progressing', message: 'Applying' };
  const { lastAttempt } = ledger;
  if (lastAttempt?.error) return { status: 'False', reason: 'TerraformAppliedFail', message: lastAttempt.error };
  return lastAttempt && { status: 'True', reason: 'TerraformAppliedSucceed', message: appliedMessage(ledger) };
}

function outputReading({ outputs, ledger }: Facts): ConditionState | undefined {
  if (outputs.state === 'failed') return { status: 'False', reason: 'OutputsWritingFailed', message: outputs.message };
  if (outputs.state === 'published')
    return { status: 'True', reason: 'TerraformOutputsWritten', message: 'Outputs written' };
  if (!ledger.outputs?.names.length) return undefined;
  return { status: 'True', reason: 'TerraformOutputsAvailable', message: 'Outputs available' };
}

function healthReading(facts: Facts): ConditionState | undefined {
  const passed: ConditionState = { status: 'True', reason: 'HealthChecksSucceed', message: 'Health checks succeeded' };
  return required('health', facts) && (unverified('health', facts) ?? passed);
}

function pullRequestsReading({ previewProblem }: Facts): ConditionState | undefined {
  const message = `Pull requests are not previewed. ${previewProblem}`;
  return previewProblem ? { status: 'False', reason: 'PreviewsUnavailable', message } : undefined;
}

function lockReading({ ledger: { failure, unlocked } }: Facts): ConditionState | undefined {
  if (failure?.reason === 'LockHeld') return { ...failure, status: 'True' };
  return unlocked
    ? { status: 'False', reason: 'ForceUnlock', message: `The lock ${unlocked} was broken on request.` }
    : undefined;
}
