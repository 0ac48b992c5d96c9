// What a merged pull request means for one object. None of this does I/O.

import type { Terraform } from '../model/objects.ts';
import { type Ledger, pendingRun, withPreview } from '../model/records/ledger.ts';
import type { Stamp } from '../model/records/plan.ts';
import type { Preview } from '../model/records/previews.ts';
import { verdictOn } from '../plan/approval/approval.ts';
import { describeCounts } from '../plan/describe.ts';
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
const mergeLifeMs = 7 * 86_400_000;

/** The ledger with the waiting plan judged, or with the pull request's result. It is the same one if nothing is new. */
export function afterMerge({ spec }: Terraform, ledger: Ledger, preview: Preview, merge: Merge, now: number): Ledger {
  const { pull, approvedAt } = preview;
  const finished = preview.result ? undefined : resultOf(ledger, preview, merge);
  const result =
    finished ?? (!preview.result && now - merge.at > mergeLifeMs ? 'nothing was applied within a week.' : undefined);
  if (result) return withPreview(ledger, pull, { ...preview, result });

  const run = pendingRun(ledger);
  const used = approvedAt !== undefined && (ledger.lastAttempt?.at ?? 0) >= approvedAt;
  if (preview.result || used || spec.approvePlan !== 'merged' || !run || run.merge?.by) return ledger;
  if (run.cause.kind === 'drift' || !(preview.manifest || merge.isIn(run.stamp))) return ledger;
  if (run.plan.effect && merge.showed(run.plan.effect)) {
    return withPreview({ ...ledger, run: { ...run, merge: { pull, by: merge.by } } }, pull, {
      ...preview,
      approvedAt: now,
    });
  }
  return run.merge ? ledger : { ...ledger, run: { ...run, merge: { pull } } };
}

function resultOf({ run, baseline }: Ledger, preview: Preview, merge: Merge): string | undefined {
  // A changed manifest reaches the object by another way than the commit does, sooner or later.
  const follows = (stamp: Stamp, at = 0) =>
    stamp.fingerprint === preview.fingerprint || (at >= merge.at && merge.isIn(stamp));
  if (
    run?.plan &&
    run.finishedAt &&
    (run.merge?.by ? run.merge.pull === preview.pull : follows(run.stamp, run.finishedAt))
  ) {
    const plan = `${code(run.plan.id)} (${describeCounts(run.plan.summary)})`;
    if (run.result === 'applied') return `applied ${plan}, approved by ${code(run.approval?.by ?? '')}.`;
    if (run.result === 'failed') return `**the apply failed:** ${code(run.error?.message.slice(0, 300) ?? '')}`;
  }
  const settled = baseline && baseline.how !== 'applied' && run?.result !== 'pending';
  const exact = baseline?.stamp.fingerprint === preview.fingerprint;
  if (settled && (exact || (!preview.manifest && follows(baseline.stamp, baseline.at))))
    return 'there was nothing to apply.';
  const applied = baseline?.how === 'applied' && run?.merge?.by && follows(baseline.stamp, baseline.at);
  return applied && !preview.manifest ? `applied together with pull request ${run.merge?.pull}.` : undefined;
}

/** What to say while there is no result. */
export function progressOf(
  { name, spec }: Terraform,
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
  return `**waits for approval** (${describeCounts(run.plan.summary)}).${differs} ${code(`nigari approve ${name} ${run.plan.id}`)}`;
}
