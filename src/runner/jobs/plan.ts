// Plans an object, and stores the plan if it has changes.

import type { PlanContent } from '../../engine/formats/plan-json.ts';
import type { Outcome, PlanJob } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { Versions } from '../../model/records/plan.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { canonicalJson } from '../../support/json.ts';
import { checkFormerGuardrails } from '../changes/accidents.ts';
import { checkPlan } from '../changes/checks.ts';
import { compareWithPreviews } from '../changes/expected.ts';
import { failedChecksIn } from '../changes/failed-checks.ts';
import { isNoise } from '../changes/ignored-drift.ts';
import { publish, warningsAndHolds } from '../changes/remarks.ts';
import { describePlan } from '../changes/summary.ts';
import { hooksOf } from '../hooks/hooks.ts';
import { reviewPlan } from '../hooks/review.ts';
import { currentOutputs, saveOutputs } from '../output/outputs.ts';
import { repairOwnState } from '../recovery/damaged-state.ts';
import { withLockRecovery } from '../recovery/locks.ts';
import { identifyState, reportState } from '../recovery/state-access.ts';
import { keepUnsavedState } from '../recovery/unsaved-state.ts';
import type { EngineServices, Services } from '../services.ts';
import type { Prepared } from '../steps.ts';
import { afterInit, initForPlan, type JobValue, prepareFolder, type ReadPlan } from '../steps.ts';
import { packAttachments, unpackAttachments } from '../workspace/attachments.ts';
import { type CheckedOut, codeHash } from '../workspace/checkout.ts';
import { waitForBreakGlass } from './break-glass.ts';
import { type CheckedPlan, checkedPlan } from './checked-plan.ts';
import { savePlan } from './save-plan.ts';

export async function runPlan(services: EngineServices<PlanJob>): Promise<JobValue> {
  const { job, host, driver, report } = services;
  const checkedOut = await prepareFolder(services);
  await repairOwnState(services);
  await keepUnsavedState(services);
  if (job.glass) await pauseForPerson(services, checkedOut);
  if (job.inputs.onlyIfEmpty) return checkEmpty(services, checkedOut, job.inputs.onlyIfEmpty);
  const plan = await initAndPlan(services, checkedOut);
  refuseStrayState(services, checkedOut, plan);

  const { versions } = driver.installed();
  report.add({ versions, code: codeHash(host, driver.files.module) });
  const remarks = await checkPlan(services, checkedOut, plan);
  const failedChecks = await failedChecksIn(services, plan);
  const { content } = plan;
  if (!content || (!plan.strayed && (content.onlyChecks || isIgnoredDrift(job, versions, content)))) {
    // Whatever the inputs, empty state has nothing to destroy.
    if (plan.mocked && !(job.inputs.destroy && !plan.state.ids.size))
      throw new Failure('DependencyNotReady', `The plan has no changes, which proves nothing. ${plan.mocked}`);

    // For a plan without any changes, `checkPlan` has logged the failed hooks already.
    for (const { name, message } of content ? checkedOut.hooks.failures : [])
      host.log(`Warning: The hook ${name} failed. ${message}`);
    return { outcome: await noChanges(services, plan), failedChecks, ...warningsAndHolds(remarks) };
  }
  const described = await describePlan(services, content);
  const weakened = await checkFormerGuardrails(job, content, described.guardrails, services.output.redact);
  const made = { ...plan, content };
  const original = hooksOf(job.inputs, 'after-plan').length ? packAttachments(host, driver, made) : undefined;
  const review = await reviewPlan(services, made, checkedOut.hooks, described.guardrails);
  if (original && review.altered) unpackAttachments(original).restore(host, driver);
  const outcome = await savePlan(services, made, described, review, remarks);
  // A plan that is kept in place of this one has not been compared.
  const compared =
    outcome.type === 'same-plan' && outcome.similar ? undefined : await compareWithPreviews(services, content);
  const outputs = plan.strayed ? undefined : await currentOutputs(services, plan.state);
  return {
    outcome,
    failedChecks,
    compared,
    outputs,
    ...warningsAndHolds([...remarks, ...publish(services, weakened)]),
  };
}

/** For an object that cannot be planned, and has nothing left to destroy. */
async function checkEmpty(services: EngineServices<PlanJob>, checkedOut: Prepared, why: string): Promise<JobValue> {
  const { job, host, driver } = services;
  const state = await afterInit(driver, initForPlan(job, checkedOut), () => driver.state.read());
  if (state.ids.size) throw new Failure('VarsGenerationFailed', why);
  const strayed = stateChange(job.recovery.known, identifyState(services, state), job.object);
  if (strayed) throw new Failure('StateChanged', strayed);
  reportState(services, state);
  const message = 'No changes. No objects need to be destroyed.';
  host.log(message);
  return { outcome: { type: 'no-changes', message, ...(await saveOutputs(services, state)) } };
}

async function pauseForPerson(services: EngineServices<PlanJob>, checkedOut: Prepared): Promise<void> {
  const { job, host, driver, output, signal } = services;
  // The person may have come to find out why `init` fails.
  await driver.init(initForPlan(job, checkedOut)).catch(() => output.log('init failed.'));
  await waitForBreakGlass(host, driver.files.module, signal);
  await prepareFolder(services);
}

function initAndPlan(services: EngineServices<PlanJob>, checkedOut: Prepared): Promise<CheckedPlan> {
  const { job, driver } = services;
  const options = { ...initForPlan(job, checkedOut), force: job.glass };
  return withLockRecovery(services, () => afterInit(driver, options, () => checkedPlan(services)));
}

/** Empty state is not planned against while the source holds what is probably the real one. */
function refuseStrayState({ driver }: EngineServices, { strayState }: CheckedOut, { state, content }: ReadPlan): void {
  if (!strayState || !state.empty || !content) return;
  const { ownState } = driver.files;
  const adopt = ownState ? `Copy it to ${ownState}` : 'Push it to the backend with "state push"';
  const advice = `${adopt} to go on from it, or take it out of the source to start empty.`;
  throw new Failure(
    'TFExecInitFailed',
    `The source holds a state file, ${strayState}, and the backend has none. ${advice}`,
  );
}

function isIgnoredDrift({ ignoreDrift, recovery }: PlanJob, versions: Versions, { changes }: PlanContent): boolean {
  if (!ignoreDrift || recovery.doubt) return false;
  // With other versions of providers or modules, a change is not drift.
  const sameVersions = canonicalJson(versions) === canonicalJson(ignoreDrift.versions ?? versions);
  return sameVersions && isNoise(changes, ignoreDrift.patterns);
}

async function noChanges(services: Services, { content, text, state }: ReadPlan): Promise<Outcome> {
  const ignored = content?.onlyChecks
    ? 'No changes. An apply would only read the data sources of check blocks.'
    : 'No changes. All that has drifted is in guardrails.ignoreDrift.';
  const message = content ? ignored : services.output.redact(text.toString()).trim().slice(0, 4000);
  services.host.log(message.split('\n')[0] ?? '');
  return { type: 'no-changes', message, ...(await saveOutputs(services, state)) };
}
