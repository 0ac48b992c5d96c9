// What a merged pull request means for one object. None of this does I/O.

import type { Terraform } from '../model/objects.ts';
import { type Ledger, pendingRun, withPreview } from '../model/records/ledger.ts';
import type { Stamp } from '../model/records/plan.ts';
import type { Preview } from '../model/records/previews.ts';
import { verdictOn } from '../plan/approval/approval.ts';
import { approveCommand, describeCounts } from '../plan/describe.ts';
import { code } from './comment/markdown.ts';

export interface Merge {
  by: string;
  at: number;
  /** Whether the comment showed a plan with this effect when the pull request was merged. */
  showed(effect: string): boolean;
  /** Whether these inputs are from the merge or from after it. */
  isIn(stamp: Stamp): boolean;
}

/** A merge approves nothing after this long. */
const mergeValidityMs = 7 * 86_400_000;

/**
 * Records the pull request's result, or else whether its merge approves the pending plan. Returns the same ledger if
 * there is nothing new to record.
 */
export function afterMerge({ spec }: Terraform, ledger: Ledger, preview: Preview, merge: Merge, now: number): Ledger {
  const { pull, approvedAt } = preview;
  if (preview.result) return ledger;
  const isExpired = now - merge.at > mergeValidityMs;
  const result = resultOf(ledger, preview, merge) ?? (isExpired ? 'nothing was applied within a week.' : undefined);
  if (result) return withPreview(ledger, pull, { ...preview, result });

  const run = pendingRun(ledger);
  // A merge approves one apply only.
  const isApprovalUsed = approvedAt !== undefined && (ledger.lastAttempt?.at ?? 0) >= approvedAt;
  if (isApprovalUsed || spec.approvePlan !== 'merged' || !run || run.merge?.by) return ledger;
  if (run.cause.kind === 'drift' || !(preview.manifest || merge.isIn(run.stamp))) return ledger;
  // A preview that was made with planned outputs stands for every plan that stays within it.
  const differences = run.compared?.find(({ expected }) => expected === preview.expected?.hash)?.differences;
  const effects = [run.plan.effect, differences?.length === 0 ? preview.plan?.effect : undefined];
  if (effects.some((effect) => effect && merge.showed(effect))) {
    const approved = { ...ledger, run: { ...run, merge: { pull, by: merge.by } } };
    return withPreview(approved, pull, { ...preview, approvedAt: now });
  }
  // A merge without `by` records that the plan differs from the preview, and approves nothing.
  return run.merge ? ledger : { ...ledger, run: { ...run, merge: { pull, differences } } };
}

function resultOf({ run, baseline }: Ledger, preview: Preview, merge: Merge): string | undefined {
  // A changed manifest is deployed apart from the source, so its run is recognised by fingerprint and not by commit.
  const includesMerge = (stamp: Stamp, at = 0) =>
    stamp.fingerprint === preview.fingerprint || (at >= merge.at && merge.isIn(stamp));
  const isFromMerge =
    run?.plan && (run.merge?.by ? run.merge.pull === preview.pull : includesMerge(run.stamp, run.finishedAt));
  if (isFromMerge && run.plan && run.finishedAt) {
    const plan = `${code(run.plan.id)} (${describeCounts(run.plan.summary)})`;
    if (run.result === 'applied') return `applied ${plan}, approved by ${code(run.approval?.by ?? '')}.`;
    if (run.result === 'failed') return `**the apply failed:** ${code(run.error?.message.slice(0, 300) ?? '')}`;
  }
  const hadNoChanges = baseline && baseline.how !== 'applied' && run?.result !== 'pending';
  const matchesPreview = baseline?.stamp.fingerprint === preview.fingerprint;
  if (hadNoChanges && (matchesPreview || (!preview.manifest && includesMerge(baseline.stamp, baseline.at))))
    return 'there was nothing to apply.';
  const applied = baseline?.how === 'applied' && run?.merge?.by && includesMerge(baseline.stamp, baseline.at);
  return applied && !preview.manifest ? `applied together with pull request ${run.merge?.pull}.` : undefined;
}

/** The comment's line about an object while the pull request has no result yet. */
export function progressOf(
  { name, namespace, spec }: Terraform,
  ledger: Ledger,
  preview: Preview,
  merge: Merge,
): string | undefined {
  const { run, failure } = ledger;
  if (!run || !(merge.isIn(run.stamp) || run.merge?.pull === preview.pull)) return undefined;
  if (failure && !run.plan) return `**the plan failed:** ${code(failure.message.slice(0, 300))}`;
  const waiting = pendingRun(ledger);
  const verdict = waiting && verdictOn(waiting, spec, ledger);
  if (verdict?.type === 'denied') return `**cannot be applied:** ${code(verdict.message.slice(0, 300))}`;
  if (verdict?.type !== 'waiting' || !run.plan) return undefined;
  const differs = run.merge && !run.merge.by ? ' Its changes are not those that were shown here.' : '';
  return `**waits for approval** (${describeCounts(run.plan.summary)}).${differs} ${code(approveCommand({ name, namespace }, run.plan.id))}`;
}
