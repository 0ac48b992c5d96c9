// Plans a pull request against the object's real state. It takes no lock, and keeps no plan file that could be applied.

import type { EnginePlan } from '../../engine/driver.ts';
import type { State } from '../../engine/formats/state.ts';
import type { PlanJob } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { PreviewPlan } from '../../model/records/previews.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { checkPlan } from '../changes/checks.ts';
import { type Remark, readablePlan } from '../changes/remarks.ts';
import { type DescribedPlan, describePlan, saveChanges } from '../changes/summary.ts';
import type { Review } from '../hooks/review.ts';
import { reviewPlan, withReports } from '../hooks/review.ts';
import { identifyState } from '../recovery/state-access.ts';
import type { EngineServices, Services } from '../services.ts';
import { afterInit, initForPlan, type JobValue, prepareFolder, showChanges } from '../steps.ts';

export async function runPreview(services: EngineServices<PlanJob>): Promise<JobValue> {
  const { job, driver } = services;
  const checkedOut = await prepareFolder(services);
  const made = await afterInit(driver, initForPlan(job, checkedOut), () => driver.plan({ purpose: 'preview' }));
  refuseOtherState(services, made.state);
  const content = await showChanges(services, made);
  if (!content || content.onlyChecks) return { outcome: { type: 'previewed' } };

  const remarks = await checkPlan(services, checkedOut, { ...made, content });
  const described = await describePlan(services, content);
  const review = await reviewPlan(services, { ...made, content }, checkedOut.hooks, described.guardrails);
  return { outcome: { type: 'previewed', plan: await savePreview(services, made, described, review, remarks) } };
}

function refuseOtherState(services: EngineServices, state: State): void {
  const { recovery, object } = services.job;
  if (stateChange(recovery.known, identifyState(services, state), object.name))
    throw new Failure('StateChanged', "It was not planned against the object's own state. Does it change the backend?");
}

async function savePreview(
  services: Services,
  plan: EnginePlan,
  { summary, shown, ...described }: DescribedPlan,
  review: Review,
  remarks: Remark[],
): Promise<PreviewPlan> {
  const { host, output } = services;
  const { text, reportsAt } = withReports(output.masks(), readablePlan(output.masks(), plan.text, remarks), review);
  const destructive = summary.changes.filter(({ action }) => action === 'delete' || action === 'replace');
  return {
    ...described,
    summary: { ...summary, changes: destructive.slice(0, 10) },
    guardrails: review.guardrails,
    text: await host.blobs.put('text', text),
    reportsAt,
    changes: await saveChanges(services, shown()),
  };
}
