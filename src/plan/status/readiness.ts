import { breakGlassAnnotation, type Terraform } from '../../model/objects.ts';
import { conflictOf, type Ledger, type RecordedFailure } from '../../model/records/ledger.ts';
import type { Stamp } from '../../model/records/plan.ts';
import type { ConditionState } from '../../model/status.ts';
import { approveCommand, asArgument, partialNote } from '../describe.ts';
import type { Facts } from '../facts.ts';
import { hotfixSituation, mustDestroy, situationOf } from '../situation.ts';
import { gaveUp, retryNote } from '../timing/retry.ts';
import { outstanding, type VerificationKind } from '../verification.ts';
import { pendingReading } from './pending-plan.ts';

const progressing = (message: string): ConditionState => ({ status: 'Unknown', reason: 'Progressing', message });

/** The Ready condition. A check under unchanged inputs leaves it as it is until the check finds something. */
export function readiness(facts: Facts): ConditionState {
  const reading = progressOf(facts);
  const waitsForOther =
    reading.reason === 'DeletionBlockedByDependantsReason' || reading.reason === 'NamespaceTerminating';
  if (!facts.object.deletion || !mustDestroy(facts) || waitsForOther) return reading;
  const note =
    'Deletion waits for the destroy. To delete it and leave its resources, set spec.destroyResourcesOnDeletion to false.';
  return { ...reading, message: `${reading.message}\n${note}` };
}

function progressOf(facts: Facts): ConditionState {
  const { ledger, job, object } = facts;
  if (job?.state === 'running' && job.obstacle) return { status: 'False', ...job.obstacle };
  if (ledger.claim?.glass) return progressing(breakGlassMessage(object));
  if (ledger.claim?.kind === 'apply') return progressing(`Applying ${ledger.run?.plan?.id}`);

  const situation = situationOf(facts);
  const waiting = (message: string): ConditionState =>
    object.spec.suspend && !ledger.claim
      ? { status: 'Unknown', reason: 'Suspended', message: 'Suspended: the current inputs have not been planned.' }
      : progressing(message);
  switch (situation.type) {
    case 'blocked':
      return {
        status: 'False',
        reason: situation.problem.reason,
        message: [situation.problem.message, ...hotfixNote(facts)].join('.\n'),
      };
    case 'fetching':
      return waiting('Fetching the source');
    case 'unplanned':
      return waiting(`Planning: ${situation.stamp.revision}`);
    case 'failed':
      return failed(facts, situation.failure);
    case 'pending':
      return unverified('webhooks', facts) ?? pendingReading(situation, facts);
    case 'settled':
      return settled(facts, situation.stamp);
  }
}

/** What has become of a plan that a person asked for while a dependency is not ready. */
function hotfixNote(facts: Facts): string[] {
  const situation = hotfixSituation(facts);
  if (situation?.type === 'failed' && situation.failure.kind === 'apply')
    return [`Its last apply has failed: ${situation.failure.message}`];
  if (situation?.type !== 'pending' || situation.verdict.type !== 'waiting') return [];
  const { object } = facts;
  return [`To apply its plan before that: ${approveCommand(object, situation.run.plan.id)}`];
}

function breakGlassMessage(object: Terraform): string {
  const command = `nigari break-glass ${asArgument(object)}`;
  const paused = `Breaking the glass: the plan is paused for up to an hour, until somebody has entered and left "${command}".`;
  if (object.spec.breakTheGlass) return `${paused} Every plan is paused while spec.breakTheGlass is set.`;
  const annotated = breakGlassAnnotation in (object.annotations ?? {});
  return annotated ? `${paused} Every plan is paused while it has the annotation ${breakGlassAnnotation}.` : paused;
}

function failed({ object, ledger }: Facts, { reason, message: cause }: RecordedFailure): ConditionState {
  const message = [cause, ...(ledger.conflicts ?? []).map((conflict) => conflict.message), ...retryNote(ledger)].join(
    '\n',
  );
  if (!gaveUp(object.spec, ledger)) return { status: 'False', reason, message };
  return {
    status: 'False',
    reason: 'RetryLimitReached',
    message: `Gave up after ${ledger.failures} failures: ${message}`,
  };
}

export function unverified(kind: VerificationKind, facts: Facts): ConditionState | undefined {
  const check = outstanding(kind, facts);
  if (!check?.result)
    return check && progressing(kind === 'webhooks' ? 'Asking webhooks about the plan' : 'Running health checks');
  return {
    status: 'False',
    reason: kind === 'webhooks' ? 'PostPlanningWebhookFailed' : 'HealthChecksFailed',
    message: check.result.message ?? '',
  };
}

function settled(facts: Facts, { revision }: Stamp): ConditionState {
  const { ledger, outputs } = facts;
  if (outputs.state === 'failed') return { status: 'False', reason: 'OutputsWritingFailed', message: outputs.message };
  if (outputs.state === 'outdated') return progressing('Writing outputs');
  const hook = ledger.afterApply?.find(({ action }) => action === 'deny');
  if (hook) {
    const clear = `Once that is dealt with, run: nigari replan ${asArgument(facts.object)}`;
    const message = `${ledger.lastApply?.planId} is applied, and the hook ${hook.name} then failed. ${hook.message}\n${clear}`;
    return { status: 'False', reason: 'HookFailed', message };
  }
  const unhealthy = unverified('health', facts);
  if (unhealthy) return unhealthy;
  const shared = conflictOf(ledger, 'shared-state');
  if (shared) return { status: 'Unknown', reason: 'StateShared', message: shared.message };
  const outdated = conflictOf(ledger, 'renamed');
  if (outdated) return { status: 'False', reason: 'StateChanged', message: outdated.message };
  const partial = facts.object.deletion ? [] : partialNote(facts.object.spec);
  const ready = (reason: ConditionState['reason'], ...lines: string[]): ConditionState => ({
    status: 'True',
    reason,
    message: lines.join('\n'),
  });
  if (ledger.baseline?.how === 'no-drift') return ready('NoDrift', `No drift: ${revision}`, ...partial);
  if (ledger.baseline?.how === 'no-changes')
    return ready('TerraformPlannedNoChanges', `Plan no changes: ${revision}`, ...partial);
  // Scripts expect these two to end with the revision.
  const applied = ledger.lastApply?.revision;
  if (outputs.state === 'published') return ready('TerraformOutputsWritten', ...partial, `Outputs written: ${applied}`);
  return ready('TerraformAppliedSucceed', ...partial, `${appliedMessage(ledger)}: ${applied}`);
}

export function appliedMessage({ lastApply }: Ledger): string {
  if (lastApply?.partial) return 'Partial plan applied successfully';
  return lastApply?.destroy ? 'Destroy applied successfully' : 'Applied successfully';
}
