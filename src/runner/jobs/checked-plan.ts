// Makes a plan, and compares it with what is known of the object's state and of its lost resources.

import type { EnginePlan } from '../../engine/driver.ts';
import { EngineError } from '../../engine/formats/diagnostics.ts';
import type { State } from '../../engine/formats/state.ts';
import { localStateOf } from '../../engine/terragrunt/local-state.ts';
import type { PlanJob } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { StateVersion } from '../../model/records/plan.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { reportRefusedOutputs, reportSensitiveOutputs } from '../output/sensitive-outputs.ts';
import { reportContents } from '../output/state-contents.ts';
import { accountFor, lostFailure, reportSuspects, suspectsOf } from '../recovery/lost/doubt.ts';
import { createsOf, type Suspect } from '../recovery/lost/suspects.ts';
import { hasSnapshot, takeSnapshot } from '../recovery/snapshots.ts';
import { identifyState } from '../recovery/state-access.ts';
import { pushUnsavedState } from '../recovery/unsaved-state.ts';
import type { EngineServices } from '../services.ts';
import { type ReadPlan, showChanges } from '../steps.ts';

export interface CheckedPlan extends ReadPlan {
  /** What may go missing if its apply is cut off. */
  creates: Suspect[];
  /** What is wrong, if it was not made against the object's own state. */
  strayed?: string;
}

/** `mayEditState` is false for the second plan, after stale entries were taken out of state. */
export async function checkedPlan(services: EngineServices<PlanJob>, mayEditState = true): Promise<CheckedPlan> {
  const { job, driver, output } = services;
  await pushUnsavedState(services);
  const made = await makePlan(services);
  const strayed = compareState(services, made.state);
  if (!strayed) await reportContents(services, made.state);
  const content = await showChanges(services, made);
  if (content) reportSensitiveOutputs(services, content);

  const creates = content ? createsOf(content) : [];
  const { missing, imported, blocked } = await accountFor(services, await suspectsOf(services, creates), content);
  const lost = missing.filter((suspect) => !imported.includes(suspect));
  if (strayed) {
    // Other state says nothing about the suspects. A plan with changes waits for a person, who may want exactly it.
    if (lost.length || !content) throw new Failure('StateChanged', strayed);
  } else if (blocked.length && mayEditState) {
    output.log(`Taking ${blocked.join(', ')} out of state, where it is an object that is gone, in order to import it.`);
    await driver.state.remove(blocked);
    return checkedPlan(services, false);
  } else if (job.recovery.doubt) {
    await snapshotAfterCutOff(services, made.state);
    await reportSuspects(services, missing, [...lost, ...imported]);
    if (lost.length) throw lostFailure(services, lost);
  }
  if (!strayed) await snapshotOfAdopted(services, made.state);
  const lostBefore = imported.map(({ address }) => ({ address, lostBefore: true }));
  return { ...made, content, strayed, creates: [...creates, ...lostBefore] };
}

async function makePlan(services: EngineServices<PlanJob>): Promise<EnginePlan> {
  const { job, driver, signal } = services;
  try {
    return await driver.plan({ purpose: 'approval', idKey: job.idKey, replacesStale: Boolean(job.pending?.stale) });
  } catch (error) {
    reportRefusedOutputs(services, error);
    // Nothing may have read state since an apply was cut off.
    if (job.recovery.doubt && error instanceof EngineError && !signal.aborted) await reportContents(services);
    throw error;
  }
}

/** Reports the state that the plan found. It returns what is wrong, if that is not the object's own. */
function compareState(services: EngineServices, found: State): string | undefined {
  const { job, report } = services;
  const known = report.current().state ?? job.recovery.known;
  const state = identifyState(services, found);
  const strayed = stateChange(known, state, job.object);
  report.add({ state, strayed });
  return strayed;
}

/** An apply that was cut off has taken no snapshot of the state that it left. */
async function snapshotAfterCutOff(services: EngineServices, state: StateVersion): Promise<void> {
  if (hasSnapshot(services, state)) return;
  await takeSnapshot(services, await services.driver.state.read(), 'after an apply that was cut off');
}

/** State that lies in a local source is usually not in Git, and goes when someone removes its folder. */
async function snapshotOfAdopted(services: EngineServices, state: State): Promise<void> {
  const { backend, terragrunt } = services.job.inputs;
  const isInSource =
    backend.kind === 'local-file' || (terragrunt?.origin && localStateOf(services.driver.files.module));
  if (isInSource && !state.empty && !hasSnapshot(services, state))
    await takeSnapshot(services, await services.driver.state.read(), 'found in a local folder');
}
