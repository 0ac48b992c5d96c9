// Sums a plan up, and judges it by the guardrails.

import type { PlanContent, PlannedChange, ShownPlan } from '../../engine/formats/plan-json.ts';
import { finder } from '../../masking/finder.ts';
import { type Redact, redactAddress } from '../../masking/masks.ts';
import { replacedSecrets } from '../../masking/old-values.ts';
import type { ShownChange } from '../../model/changes.ts';
import type { Judgement } from '../../model/guardrails.ts';
import type { PlanJob } from '../../model/job.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { PlanSummary } from '../../model/records/plan.ts';
import { actionOrder, describeCounts, describeVerdict } from '../../plan/describe.ts';
import type { Services } from '../services.ts';
import { effectOf, scopeOf } from './identity.ts';
import { judge } from './judge.ts';
import { shownChanges } from './shown-changes.ts';

export interface DescribedPlan {
  summary: PlanSummary;
  scope?: string;
  guardrails?: Judgement;
  /** Equal for two plans of an object that change the same things in the same way. */
  effect: string;
  /** The plan by resource and attribute. */
  shown(): ShownChange[];
}

/** From here on, the old values of the secrets that the plan replaces are masked too. */
export async function describePlan(services: Services<PlanJob>, plan: ShownPlan): Promise<DescribedPlan> {
  const { job, host, output } = services;
  maskReplacedSecrets(services, plan);
  const sorted = plan.changes.toSorted((a, b) => actionOrder.indexOf(a.action) - actionOrder.indexOf(b.action));
  const summary = { counts: countsOf(plan.changes), changes: listed(sorted, output.redact) };
  host.log(`Plan: ${describeCounts(summary)}.`);
  const guardrails = job.guardrails && (await judge(job.guardrails, plan, output.redact));
  for (const verdict of guardrails?.verdicts ?? []) host.log(describeVerdict(verdict));
  return {
    summary,
    scope: sorted.length > summary.changes.length ? scopeOf(job, sorted) : undefined,
    guardrails,
    effect: effectOf(job, plan),
    shown: () => shownChanges(sorted, output.masks()),
  };
}

export const saveChanges = ({ host }: Services, changes: ShownChange[]): Promise<BlobRef> =>
  host.blobs.put('changes', Buffer.from(JSON.stringify(changes)));

function maskReplacedSecrets({ job, host, output }: Services, { changes }: PlanContent): void {
  if (!output.secrets().length) return;
  const { find } = output.masks();
  const current = finder([...job.inputs.secrets, ...(job.inputs.phaseSecrets ?? []), ...host.secrets]);
  output.addSecrets(changes.flatMap(({ change: { before, after } }) => replacedSecrets(before, after, find, current)));
}

function countsOf(changes: PlannedChange[]): PlanSummary['counts'] {
  const counts: PlanSummary['counts'] = {};
  for (const { action } of changes) counts[action] = (counts[action] ?? 0) + 1;
  return counts;
}

const listed = (changes: PlannedChange[], redact: Redact): PlanSummary['changes'] =>
  changes
    .slice(0, 20)
    .map(({ action, address }) => ({ action, address: redactAddress(address, redact).slice(0, 300) }));
