// Stores a plan with changes, unless the one that waits stands for it.

import type { ShownPlan } from '../../engine/formats/plan-json.ts';
import { mask } from '../../masking/masks.ts';
import type { ShownChange } from '../../model/changes.ts';
import type { Judgement } from '../../model/guardrails.ts';
import type { Outcome, PlanJob } from '../../model/job.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import { isGuardrail } from '../../plan/describe.ts';
import { differencesBetween } from '../../plan/differences.ts';
import { newerParts } from '../../plan/fingerprint.ts';
import { samePlan } from '../../plan/plan-id.ts';
import { frozenInputsOf, outlineOf } from '../changes/identity.ts';
import { changesOutputs, savePlannedOutputs } from '../changes/planned-outputs.ts';
import { readablePlan } from '../changes/readable.ts';
import type { Remark } from '../changes/remarks.ts';
import { type DescribedPlan, saveChanges } from '../changes/summary.ts';
import type { Review } from '../hooks/review.ts';
import type { EngineServices, Services } from '../services.ts';
import { planIdOf } from '../steps.ts';
import { packAttachments } from '../workspace/attachments.ts';
import { foldersIn } from '../workspace/plan-folders.ts';
import type { CheckedPlan } from './checked-plan.ts';

/** A plan that equals the waiting one takes its ID, and is stored only if that one is stale. */
export async function savePlan(
  services: EngineServices<PlanJob>,
  plan: CheckedPlan & { content: ShownPlan },
  { shown, ...described }: DescribedPlan,
  review: Review,
  remarks: Remark[],
): Promise<Outcome> {
  const { job, host, driver } = services;
  const { content, state, remote } = plan;
  const fresh = planIdOf(driver, job.ref, job.idKey, content, state);
  const same = job.pending && samePlan(job.pending.id, fresh) ? job.pending : undefined;
  // A hook may judge the same plan in another way today, or have another report for the person who asks.
  const isJudgedAnew =
    outsideVerdicts(review.guardrails) !== outsideVerdicts(job.pending?.guardrails) ||
    (job.asked && review.reports.length > 0);
  if (same && !same.stale && !isJudgedAnew) return { type: 'same-plan' };
  // The service has already discarded the run of a remote plan that is not equal.
  const outline = remote ? undefined : outlineOf(job, content, driver.installed().versions, state);
  if (outline && outline === job.pending?.outline && !isJudgedAnew) {
    host.log(`Only planned values differ, so ${job.pending.id} still waits. To replace it: nigari replan`);
    return { type: 'same-plan', similar: true };
  }

  const id = same?.id ?? fresh;
  const { text: readable, reportsAt } = readablePlan(services, plan.text, remarks, review);
  const shownNow = shown();
  const [attachments, text, file, copy, payload, changes, differences, outputs] = await Promise.all([
    host.blobs.put('attachments', packAttachments(host, driver, plan), id),
    host.blobs.put('text', readable, id),
    host.blobs.put('plan', plan.file, id),
    job.copy && host.blobs.put(job.copy, job.copy === 'human' ? readable : content.json, id),
    job.payload ? host.blobs.put('payload', content.json, id) : undefined,
    saveChanges(services, shownNow),
    same ? undefined : compareWithWaiting(services, shownNow),
    changesOutputs(content) || job.inputs.destroy ? savePlannedOutputs(services, content) : undefined,
  ]);
  const { lineage, serial, empty } = state;
  const saved: SavedPlan = {
    id,
    ...described,
    guardrails: review.guardrails,
    reportsAt,
    honoured: newerParts,
    state: { lineage, serial, empty },
    ...{ file, attachments, text, copy, payload, changes, outputs },
    remote,
    folders: foldersIn(host, job.inputs, content),
    outline,
    frozen: { ...frozenInputsOf(job), reads: content.readsExpiring },
  };
  return { type: 'changes', plan: saved, differences };
}

const outsideVerdicts = (judgement: Judgement | undefined): string =>
  (judgement?.verdicts ?? []).flatMap(({ name, action }) => (isGuardrail(name) ? [] : `${action} ${name}`)).join();

async function compareWithWaiting({ job, host }: Services<PlanJob>, changes: ShownChange[]) {
  const earlier = job.pending?.changes && (await host.blobs.get(job.pending.changes));
  return earlier && differencesBetween(JSON.parse(earlier.toString()), changes, mask);
}
