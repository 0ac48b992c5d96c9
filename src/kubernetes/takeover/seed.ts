// What a ledger must know of an object's past under tofu-controller. Status is the only record of that.
import type { Terraform } from '../../model/objects.ts';
import type { Ledger } from '../../model/records.ts';
import type { Status } from '../../model/status.ts';

const applyOf = (status: Status) => status.conditions?.find(({ type }) => type === 'Apply');

export const hasApplied = (status: Status | undefined): boolean =>
  Boolean(status && (status.lastAppliedRevision || status.plan?.lastApplied || applyOf(status)));

export const hasPlanned = (status: Status | undefined): boolean =>
  hasApplied(status) || Boolean(status?.lastPlanAt || status?.lastPlannedRevision || status?.plan?.pending);

/** Whether status tells of plans that the ledger does not: there is no ledger yet, or tofu-controller has been back. */
export function isAhead(status: Status | undefined, ledger: Ledger, stored: boolean): status is Status {
  if (!stored) return hasPlanned(status);
  return !ledger.claim && Date.parse(status?.lastPlanAt ?? '') > (ledger.lastPlan?.at ?? 0);
}

/** An old status holds `main/<hex>` for what a source now calls `main@sha1:<hex>`. */
const spellings = (revision: string): string[] => [
  revision,
  revision.replace(/^(.+)\/([0-9a-f]{40})$/, '$1@sha1:$2').replace(/^HEAD@/, ''),
  revision.replace(/^(.+)\/([0-9a-f]{64})$/, '$1@sha256:$2'),
];

const union = (known: string[], more: (string | undefined)[]) => [
  ...new Set([...known, ...more.flatMap((it) => it || [])]),
];

/**
 * Status keeps only the last plan and the last apply, so nothing proves that an approvePlan value is unused, or that
 * nigari's plan is the one that was read. The value therefore counts as spent, and the known revisions as planned.
 */
export function seeded(ledger: Ledger, { spec, generation }: Terraform, status: Status, now: number): Ledger {
  const { plan = {}, lastAppliedRevision, lastPlannedRevision, lastAttemptedRevision } = status;
  const revisions = union([], [lastAppliedRevision, lastPlannedRevision, lastAttemptedRevision]);
  const apply = applyOf(status);
  const planId = plan.lastApplied ?? '';
  const at = Date.parse(apply?.lastTransitionTime ?? '') || now;
  const error = apply && apply.status !== 'True' ? `The last apply did not finish: ${apply.message}` : undefined;
  return {
    ...ledger,
    checked: undefined,
    run: ledger.run?.result === 'pending' ? { ...ledger.run, result: 'superseded', finishedAt: now } : ledger.run,
    plannedRevisions: union(ledger.plannedRevisions, revisions.flatMap(spellings)),
    spentApprovals: union(ledger.spentApprovals, [spec.approvePlan, plan.lastApplied, plan.pending]),
    handledReconcile: status.lastHandledReconcileAt,
    lastPlan: {
      at: Date.parse(status.lastPlanAt ?? '') || now,
      revision: lastPlannedRevision ?? lastAttemptedRevision ?? '',
      generation: status.lastPlannedGeneration ?? generation,
    },
    lastAttempt: hasApplied(status) ? { planId, at, error } : ledger.lastAttempt,
    lastApply: lastAppliedRevision
      ? { planId, at, revision: lastAppliedRevision, destroy: Boolean(apply?.message.startsWith('Destroy')) }
      : ledger.lastApply,
  };
}
