import type { PlanContent } from '../../engine/formats/plan-json.ts';
import { finder } from '../../masking/finder.ts';
import { redactAddress } from '../../masking/masks.ts';
import { replacedSecrets } from '../../masking/old-values.ts';
import type { PlanSummary } from '../../model/records/plan.ts';
import { actionOrder, describeCounts, describeVerdict } from '../../plan/describe.ts';
import { keyedHash } from '../../support/hash.ts';
import { addSecrets, type Context } from '../context.ts';
import { judge } from './judge.ts';
import { shownChanges } from './shown-changes.ts';

/** Sums a plan up, and judges it. From here on, the old values of secrets that it replaces are masked too. */
export async function describePlan(context: Context, { changes, digest }: PlanContent, json: string) {
  if (context.secrets.length) {
    const { find } = context.masks;
    const current = finder([...context.job.inputs.secrets, ...context.host.secrets]);
    addSecrets(
      context,
      changes.flatMap(({ change: { before, after } }) => replacedSecrets(before, after, find, current)),
    );
  }
  const counts: PlanSummary['counts'] = {};
  for (const { action } of changes) counts[action] = (counts[action] ?? 0) + 1;
  const sorted = changes.toSorted((a, b) => actionOrder.indexOf(a.action) - actionOrder.indexOf(b.action));
  const summary: PlanSummary = {
    counts,
    changes: sorted
      .slice(0, 20)
      .map(({ action, address }) => ({ action, address: redactAddress(address, context.redact).slice(0, 300) })),
  };
  context.host.log(`Plan: ${describeCounts(summary)}.`);
  const { job, host, redact, masks } = context;
  const guardrails =
    job.kind === 'plan' && job.guardrails ? await judge(job.guardrails, { changes, json }, redact) : undefined;
  for (const verdict of guardrails?.verdicts ?? []) host.log(describeVerdict(verdict));
  return {
    summary,
    guardrails,
    effect: keyedHash(job.salt, 'effect', digest).slice(0, 32),
    storeChanges: () => host.blobs.put('changes', Buffer.from(JSON.stringify(shownChanges(sorted, masks)))),
  };
}
