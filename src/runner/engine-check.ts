// Holds the job's engine against the one that the state belongs to.

import type { State } from '../engine/formats/state.ts';
import type { KnownEngine } from '../model/engine.ts';
import type { JobInputs } from '../model/job.ts';
import { fromPrivateBlob } from '../model/records/blobs.ts';
import { engineChange } from '../plan/state/engine-change.ts';
import { UserError } from '../support/errors.ts';
import type { Context } from './context.ts';
import { pulledWriter, storedWriter } from './state-writer.ts';
import { hold, warn } from './warnings.ts';

/** Called after each plan, in a folder that is ready. */
export async function checkEngine(context: Context, state: State, hasChanges: boolean): Promise<void> {
  const { job, findings } = context;
  const { engine: running, wanted } = job.inputs;
  const recorded = { ...(await recordedEngine(context)), migrated: wanted?.migrated };
  findings.engine = recorded;
  if (state.empty) return;
  const owner = await ownerOf(context, state, recorded);
  // A version that was asked for is taken to be the one that tofu-controller ran.
  const change = engineChange({ ...owner, migrated: owner.migrated && !wanted?.version }, running);
  if (!change) {
    findings.engine = { ...owner, name: running.name };
    return;
  }
  // A plan without changes cannot be held.
  (hasChanges ? hold : warn)(context, change);
}

/** A state command has no plan that could be held, and its push would make the state the running engine's. */
export async function refuseOtherEngine(context: Context, state: State): Promise<void> {
  const recorded = await recordedEngine(context);
  const owner = state.empty ? recorded : await ownerOf(context, state, recorded);
  const change = engineChange({ ...owner, migrated: false }, context.job.inputs.engine, 'this command would use');
  if (change) throw new UserError(change);
}

/** A ledger that names no engine may have the inputs that were last in force. A pod's have an image for a version. */
async function recordedEngine({ job: { recovery }, host }: Context): Promise<KnownEngine> {
  if (recovery.engine) return recovery.engine;
  const stored = recovery.inputs && (await host.blobs.get(recovery.inputs));
  if (!stored) return {};
  const { name, version } = fromPrivateBlob<JobInputs>(stored).engine;
  return { name, version: /^\d+\.\d+\.\d+[\w.+-]*$/.test(version) ? version : undefined };
}

/** Stored state is read once for each serial, since anybody may have written it with another engine. */
async function ownerOf(context: Context, state: State, recorded: KnownEngine): Promise<KnownEngine> {
  const readAt = `${state.lineage}/${state.serial}`;
  if (recorded.readAt === readAt) return recorded;
  const writer = await storedWriter(context, state);
  if (!writer) return { ...recorded, name: recorded.name ?? (await pulledWriter(context)) };
  const { version = recorded.version } = writer;
  const asRecorded = version === recorded.version ? recorded.name : undefined;
  const likely = version === context.job.inputs.engine.version ? undefined : writer.likely;
  return { ...recorded, name: asRecorded ?? writer.name ?? likely ?? recorded.name, version, readAt };
}

/** Called as an apply begins. */
export function adoptEngine({ job: { inputs }, findings }: Context): void {
  findings.engine = { name: inputs.engine.name, version: inputs.engine.version, migrated: inputs.wanted?.migrated };
}
