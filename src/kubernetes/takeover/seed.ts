// What a ledger must know of an object's past under tofu-controller. Status is the only record of that.

import type { Terraform } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { Status } from '../../model/status.ts';
import { superseded } from '../../plan/ledger/outcomes.ts';
import { isOwnPlanId, upstreamPlanId } from '../../plan/plan-id.ts';

const applyOf = (status: Status) => status.conditions?.find(({ type }) => type === 'Apply');

export const hasApplied = (status: Status | undefined): boolean =>
  Boolean(status && (status.lastAppliedRevision || status.plan?.lastApplied || applyOf(status)));

export const hasPlanned = (status: Status | undefined): boolean =>
  hasApplied(status) || Boolean(status?.lastPlanAt || status?.lastPlannedRevision || status?.plan?.pending);

/**
 * Whether status tells of plans that the ledger does not: there is no ledger yet, or tofu-controller has been back.
 * Its node's clock may be ahead of ours or behind it, so the plans and revisions that status names count before its time.
 */
export function isAhead(status: Status | undefined, ledger: Ledger, stored: boolean, now: number): status is Status {
  if (!stored) return hasPlanned(status);
  if (!status || ledger.claim) return false;
  if (namesUnknownUpstreamPlan(status, ledger)) return true;
  const plannedAt = Date.parse(status.lastPlanAt ?? '');
  if (!(plannedAt > (ledger.lastPlan?.at ?? 0))) return false;
  // A time in the future with a known revision is nigari's own status, written before the clock was put back.
  return plannedAt <= now || ledger.jobs === 0 || namesUnknownRevision(status, ledger);
}

/** tofu-controller makes a plan's ID from the revision, so an ID that fits neither revision is not its work. */
function namesUnknownUpstreamPlan(status: Status, { spentApprovals, lastApply }: Ledger): boolean {
  const { plan, lastPlannedRevision, lastAppliedRevision } = status;
  return union([], [lastPlannedRevision, lastAppliedRevision])
    .map(upstreamPlanId)
    .filter((id) => id === plan?.pending || id === plan?.lastApplied)
    .some((id) => id !== lastApply?.planId && !spentApprovals.includes(id));
}

function namesUnknownRevision({ lastPlannedRevision: revision }: Status, ledger: Ledger): boolean {
  return Boolean(revision && revision !== ledger.lastPlan?.revision && !ledger.plannedRevisions.includes(revision));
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
    // nigari's own IDs show a status that has outlived its ledger.
    engine: [plan.lastApplied, plan.pending].some((id) => id && isOwnPlanId(id))
      ? (ledger.engine ?? {})
      : { migrated: true },
    run: superseded(ledger.run, now),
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
