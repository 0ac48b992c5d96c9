// Sums a plan up, and judges it by the guardrails.

import {
  invocationAsChange,
  type PlanContent,
  type PlannedChange,
  type ShownPlan,
} from '../../engine/formats/plan-json.ts';
import { finder } from '../../masking/finder.ts';
import type { Redact } from '../../masking/masks.ts';
import { replacedSecrets } from '../../masking/old-values.ts';
import type { ShownChange } from '../../model/changes.ts';
import type { Judgement } from '../../model/guardrails.ts';
import type { PlanJob } from '../../model/job.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { PlanSummary } from '../../model/records/plan.ts';
import { actionOrder, changeCount, countsAs, describeCounts, describeVerdict } from '../../plan/describe.ts';
import { maskHiddenOutputs } from '../output/sensitive-outputs.ts';
import type { Services } from '../services.ts';
import { effectOf, scopeOf } from './identity.ts';
import { judge } from './judge.ts';
import { listedChange, shownChanges } from './shown/changes.ts';

export interface DescribedPlan {
  summary: PlanSummary;
  scope?: string;
  guardrails?: Judgement;
  /** Equal for two plans of an object that change the same things in the same way. */
  effect: string;
  /** The plan by resource and attribute. */
  shown(): ShownChange[];
}

/** From here on, the old values of hidden outputs, and of the secrets that the plan replaces, are masked too. */
export async function describePlan(services: Services<PlanJob>, plan: ShownPlan): Promise<DescribedPlan> {
  const { job, host, output } = services;
  maskHiddenOutputs(services, plan);
  maskReplacedSecrets(services, plan);
  const sorted = sortedChanges(plan);
  const summary = summaryOf(sorted, output.redact);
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

/** With the invocations, and the most alarming first. */
export const sortedChanges = ({ changes, invocations }: PlanContent): PlannedChange[] =>
  [...changes, ...invocations.map(invocationAsChange)].sort(
    (a, b) => actionOrder.indexOf(a.action) - actionOrder.indexOf(b.action),
  );

export function summaryOf(sorted: PlannedChange[], redact: Redact): PlanSummary {
  const unmasked = sorted.map((change) => listedChange(change, String));
  const counts: PlanSummary['counts'] = {};
  for (const action of actionOrder) {
    const { length } = unmasked.filter((change) => countsAs(change, action));
    if (length) counts[action] = length;
  }
  const changes = sorted.slice(0, 20).map((change) => {
    const listed = listedChange(change, redact);
    return { ...listed, address: listed.address.slice(0, 300), movedFrom: listed.movedFrom?.slice(0, 300) };
  });
  return changeCount({ counts, changes }) > sorted.length
    ? { counts, total: sorted.length, changes }
    : { counts, changes };
}
