// What several commands need to know about an object.

import type { Outputs } from '../model/job.ts';
import { fromPrivateBlob } from '../model/records/blobs.ts';
import { conflictOf, type Ledger, pendingRun } from '../model/records/ledger.ts';
import { readyOf } from '../model/status.ts';
import { verdictOn, withApprover } from '../plan/approval/approval.ts';
import { withMarks } from '../plan/ledger/hidden-outputs.ts';
import type { Client, Details, Resource } from './client.ts';

/** The ledger with an approval that no controller has counted yet. */
export const countedLedger = ({ ledger, approval }: Pick<Details, 'ledger' | 'approval'>): Ledger =>
  withApprover(ledger, approval);

/** The run whose plan can be approved or applied now. */
export function waitingRun({ ledger, resource: { status } }: Details) {
  const run = pendingRun(ledger);
  const planned = status?.conditions?.some(({ type, status }) => type === 'Plan' && status === 'True');
  // Under `approvePlan: disable` status names no plan.
  return planned && (status?.plan?.pending ?? run?.plan.id) === run?.plan.id ? run : undefined;
}

/** Whether the controller could not bring the object as far as a plan that can be approved, or an apply. */
export function isStopped({ status }: Resource): boolean {
  const ready = readyOf(status);
  return ready?.status === 'False' && ready.reason !== 'DriftDetected';
}

/** Whether nothing more happens to the object until a person or a timer acts. */
export function isIdle(details: Details): boolean {
  const { object, ledger, resource, approval } = details;
  const { status } = resource;
  if (object.spec.suspend) return true;
  const caughtUp =
    status?.observedGeneration === object.generation && status.lastHandledReconcileAt === ledger.handledReconcile;
  if (!caughtUp || readyOf(status)?.reason === 'Progressing') return false;
  if (ledger.claim) return readyOf(status)?.reason === 'RunnerUnavailable';
  const isHotfix = conflictOf(ledger, 'dependency');
  if (isStopped(resource) && !((ledger.strayed || isHotfix) && waitingRun(details) && !ledger.failure)) return true;
  if (!pendingRun(ledger)) return !status.plan?.pending;
  const run = waitingRun(details);
  if (
    run &&
    (status.plan?.waitsForDependants || status.plan?.waitsForWindow || readyOf(status)?.reason === 'OutsideWindow')
  )
    return true;
  return run !== undefined && verdictOn(run, object.spec, ledger, approval).type !== 'approved';
}

/** Whether a later plan found nothing to do, so that the last run's plan is outdated. */
export function foundNothingSince(details: Details): boolean {
  const { run, baseline } = details.ledger;
  if (!baseline || waitingRun(details)) return false;
  return baseline.how !== 'applied' && baseline.at >= (run?.startedAt ?? 0) && run?.result !== 'applied';
}

/** Each value is JSON text. There is no result if the stored outputs are gone. */
export async function readOutputs(client: Client, { object, ledger }: Details, showSensitive = false) {
  const blob = (ledger.stateOutputs ?? ledger.outputs)?.blob;
  if (!blob) return [];
  const stored = await client.readBlob(object, blob);
  if (!stored) return undefined;
  return Object.entries(withMarks(fromPrivateBlob<Outputs>(stored), ledger)).map(([name, { value, sensitive }]) => ({
    name,
    sensitive,
    value: sensitive && !showSensitive ? undefined : value,
  }));
}
