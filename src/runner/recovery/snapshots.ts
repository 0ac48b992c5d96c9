// Copies of state, which `nigari state restore` can bring back.

import type { CurrentState } from '../../engine/driver.ts';
import type { ApplyJob } from '../../model/job.ts';
import type { StateVersion } from '../../model/records/plan.ts';
import type { NewSnapshot } from '../../model/records/recovery.ts';
import { sameVersion } from '../../plan/state/state-check.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { EngineServices, Services } from '../services.ts';
import type { JobReport } from './report.ts';
import { reportState } from './state-access.ts';

export const hasSnapshot = ({ job, report }: Services, state: StateVersion): boolean =>
  sameVersion(report.current().snapshots?.at(-1) ?? job.recovery.snapshots[0], state);

export function addSnapshot(report: JobReport, snapshot: Omit<NewSnapshot, 'takenAt'>): void {
  report.add({ snapshots: [...(report.current().snapshots ?? []), { ...snapshot, takenAt: Date.now() }] });
}

/** Keeps a copy of the state, unless it is empty, the newest snapshot has it, or it is too large to store. */
export async function takeSnapshot(services: EngineServices, state: CurrentState, note: string): Promise<void> {
  const { host, driver, report, output } = services;
  if (state.empty || hasSnapshot(services, state)) return;
  const content = await driver.state.encrypt(state);
  try {
    const blob = await host.blobs.put('snapshot', content);
    addSnapshot(report, { lineage: state.lineage, serial: state.serial, resources: state.ids.size, blob, note });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    output.log(`No snapshot of state was kept. ${messageOf(error)}`);
  }
}

/** Its snapshot serves the next apply too, and is what `state restore` brings back if state vanishes. */
export async function recordStateAfterApply(services: EngineServices<ApplyJob>): Promise<CurrentState> {
  const { job, driver, output } = services;
  const state = await driver.state.read();
  reportState(services, state);
  await takeSnapshot(services, state, `after ${job.plan.id}`).catch(() => output.log('No snapshot of state was kept.'));
  return state;
}
