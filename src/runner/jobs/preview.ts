// Makes a plan that is only shown, against the object's real state. It takes no lock, and keeps no plan file that
// could be applied.

import type { EnginePlan } from '../../engine/driver.ts';
import type { ShownPlan } from '../../engine/formats/plan-json.ts';
import type { State } from '../../engine/formats/state.ts';
import { Deferred } from '../../model/inputs/planned.ts';
import type { PlanJob } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { OutputChanges } from '../../model/records/plan.ts';
import type { Forecast, PreviewPlan } from '../../model/records/previews.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { isDestructive, listSome } from '../../plan/describe.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { checkPlan } from '../changes/checks.ts';
import { saveExpected } from '../changes/expected.ts';
import { changesOutputs, savePlannedOutputs, storePlanned } from '../changes/planned-outputs.ts';
import { readablePlan } from '../changes/readable.ts';
import type { Remark } from '../changes/remarks.ts';
import { type DescribedPlan, describePlan, saveChanges } from '../changes/summary.ts';
import type { Review } from '../hooks/review.ts';
import { reviewPlan } from '../hooks/review.ts';
import { currentOutputs, outputsIn } from '../output/outputs.ts';
import { identifyState } from '../recovery/state-access.ts';
import type { EngineServices, Services } from '../services.ts';
import { afterInit, initForPlan, type JobValue, prepareFolder, showChanges } from '../steps.ts';

export async function runPreview(services: EngineServices<PlanJob>): Promise<JobValue> {
  try {
    const { current, ...found } = await preview(services);
    return { outcome: { type: 'previewed', ...found }, outputs: current };
  } catch (error) {
    if (!(error instanceof Deferred)) throw error;
    const reason = services.output.redact(error.message).slice(0, 1000);
    services.host.log(`Deferred: ${reason}`);
    return { outcome: { type: 'previewed', certainty: 'deferred', reason } };
  }
}

async function preview(
  services: EngineServices<PlanJob>,
): Promise<Forecast & { plan?: PreviewPlan; current: JobValue['outputs'] }> {
  const { job, driver } = services;
  const checkedOut = await prepareFolder(services);
  const made = await afterInit(driver, initForPlan(job, checkedOut), () => driver.plan({ purpose: 'preview' }));
  const { location, server } = ownState(services, made.state);
  if (made.mocked && job.inputs.planned) throw new Deferred(made.mocked);
  const shown = await showChanges(services, made);
  const seen = {
    location,
    server,
    current: (job.downstream && (await currentOutputs(services, made.state))) || undefined,
  };
  const content = shown?.onlyChecks ? undefined : shown;
  if (!content) return { ...seen, ...(await forecastOf(services, made, content)) };
  const remarks = await checkPlan(services, checkedOut, { ...made, content });
  const described = await describePlan(services, content);
  const review = await reviewPlan(services, { ...made, content }, checkedOut.hooks, described.guardrails);
  const plan = await savePreview(services, made, described, review, remarks);
  return { plan, ...seen, ...(await forecastOf(services, made, content)) };
}

function ownState(services: EngineServices, state: State): SeenState {
  const { recovery, object } = services.job;
  const seen = identifyState(services, state);
  if (!stateChange(recovery.known, seen, object)) return seen;
  throw new Failure('StateChanged', "It was not planned against the object's own state. Does it change the backend?");
}

async function forecastOf(services: EngineServices<PlanJob>, made: EnginePlan, content?: ShownPlan): Promise<Forecast> {
  const { job, driver } = services;
  const { state, unknownInputs = [] } = made;
  let outputs: OutputChanges | undefined;
  if (content && (changesOutputs(content) || job.lacksOutputs || job.inputs.destroy))
    outputs = await savePlannedOutputs(services, content);
  else if (job.lacksOutputs)
    outputs = await storePlanned(services, { outputs: outputsIn(services, state), replaced: [] });
  if (!job.inputs.planned) return { outputs };
  const digest = canonicalJson([content?.effect, driver.installed().versions, unknownInputs]);
  return {
    outputs,
    certainty: unknownInputs.length ? 'partial' : 'exact',
    reason: unknownInputs.length
      ? `Not known until its dependencies are applied: ${listSome(unknownInputs, 5)}.`
      : undefined,
    id: `preview-${keyedHash(job.idKey, digest, state.lineage, state.serial).slice(0, 16)}`,
    expected: await saveExpected(services, content),
  };
}

async function savePreview(
  services: Services,
  plan: EnginePlan,
  { summary, shown, ...described }: DescribedPlan,
  review: Review,
  remarks: Remark[],
): Promise<PreviewPlan> {
  const { host } = services;
  const { text, reportsAt } = readablePlan(services, plan.text, remarks, review);
  const destructive = summary.changes.filter(isDestructive);
  return {
    ...described,
    summary: { ...summary, changes: destructive.slice(0, 10) },
    guardrails: review.guardrails,
    text: await host.blobs.put('text', text),
    reportsAt,
    changes: await saveChanges(services, shown()),
  };
}
