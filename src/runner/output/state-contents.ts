// Reports what state holds, for the jobs that may end without bringing it in line with the code.

import type { State } from '../../engine/formats/state.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { identifyState } from '../recovery/state-access.ts';
import type { EngineServices } from '../services.ts';
import { storeOutputs } from './outputs.ts';
import { indexState } from './resource-index.ts';

/**
 * Its resources and outputs, unless those on record are of this state already. Without `own`, state is read. It never
 * throws, since the job's result matters more.
 */
export async function reportContents(services: EngineServices, own?: State): Promise<void> {
  try {
    const state = own ?? (await readOwnState(services));
    if (!state || !(await indexState(services, state))) return;
    const outputs = state.storedOutputs();
    const stored = Object.keys(outputs).length ? await storeOutputs(services, { outputs }) : undefined;
    services.report.add({ stateOutputs: { blob: stored?.blob } });
  } catch {
    services.output.log('Warning: The lists of its resources and outputs were not brought up to date.');
  }
}

async function readOwnState(services: EngineServices): Promise<State | undefined> {
  const { job, driver } = services;
  const state = await driver.state.read();
  return stateChange(job.recovery.known, identifyState(services, state), job.object) ? undefined : state;
}
