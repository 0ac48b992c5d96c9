// Compares the job's engine with the one that the state belongs to.

import type { State } from '../../engine/formats/state.ts';
import type { KnownEngine } from '../../model/inputs/engine.ts';
import type { JobInputs } from '../../model/job.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import { engineChange } from '../../plan/state/engine-change.ts';
import { UserError } from '../../support/errors.ts';
import type { EngineServices, Services } from '../services.ts';
import { pulledWriter, storedWriter } from './writer.ts';

/** Reports the engine that the state belongs to. If this job's is another, it returns what a person has to agree to. */
export async function checkEngine(services: EngineServices, state: State): Promise<string | undefined> {
  const { job, report } = services;
  const { engine: running, wanted } = job.inputs;
  const recorded = { ...(await recordedEngine(services)), migrated: wanted?.migrated };
  report.add({ engine: recorded });
  if (state.empty) return undefined;
  const owner = await ownerOf(services, state, recorded);
  // A version that was asked for is taken to be the one that tofu-controller ran.
  const change = engineChange({ ...owner, migrated: owner.migrated && !wanted?.version }, running);
  if (!change) report.add({ engine: { ...owner, name: running.name } });
  return change;
}

/** A state command has no plan that could be held, and its push would make the state the running engine's. */
export async function refuseOtherEngine(services: EngineServices, state: State): Promise<void> {
  const recorded = await recordedEngine(services);
  const owner = state.empty ? recorded : await ownerOf(services, state, recorded);
  const change = engineChange({ ...owner, migrated: false }, services.job.inputs.engine, 'this command would use');
  if (change) throw new UserError(change);
}

/** A ledger that names no engine may have the inputs that were last in force. Those for a pod have its image as the version. */
async function recordedEngine({ job: { recovery }, host }: Services): Promise<KnownEngine> {
  if (recovery.engine) return recovery.engine;
  const stored = recovery.inputs && (await host.blobs.get(recovery.inputs));
  if (!stored) return {};
  const { name, version } = fromPrivateBlob<JobInputs>(stored).engine;
  return { name, version: /^\d+\.\d+\.\d+[\w.+-]*$/.test(version) ? version : undefined };
}

/** Stored state is read once for each serial, since anybody may have written it with another engine. */
async function ownerOf(services: EngineServices, state: State, recorded: KnownEngine): Promise<KnownEngine> {
  const readAt = `${state.lineage}/${state.serial}`;
  if (recorded.readAt === readAt) return recorded;
  const writer = await storedWriter(services, state);
  if (!writer) return { ...recorded, name: recorded.name ?? (await pulledWriter(services)) };
  const { version = recorded.version } = writer;
  const asRecorded = version === recorded.version ? recorded.name : undefined;
  const likely = version === services.job.inputs.engine.version ? undefined : writer.likely;
  return { ...recorded, name: asRecorded ?? writer.name ?? likely ?? recorded.name, version, readAt };
}

/** The engine that state belongs to once an apply with these inputs has begun. */
export const runningEngine = ({ engine, wanted }: JobInputs): KnownEngine => ({
  name: engine.name,
  version: engine.version,
  migrated: wanted?.migrated,
});
