// State that an apply could not save. It is stored before the job ends, and pushed before anything else is planned.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readState, type State, withVersion } from '../../engine/formats/state.ts';
import { Failure } from '../../model/problem.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { listSome } from '../../plan/describe.ts';
import { sha256 } from '../../support/hash.ts';
import type { Context } from '../context.ts';
import { inClear, isEncrypted } from '../encryption.ts';
import { setAsideIfDamaged } from './damaged-state.ts';
import { addSnapshot } from './snapshots.ts';
import { currentState, seen, writeState } from './state-access.ts';

const erroredFile = ({ session }: Context) => join(session.cwd, 'errored.tfstate');

/** The state that the backend does not have yet, if there is any. */
export function unsaved({ job, findings }: Context): BlobRef | undefined {
  const blob = findings.rescued ?? job.recovery.rescued;
  return blob?.hash === findings.settledRescue ? undefined : blob;
}

/** Stores the engine's `errored.tfstate`, whether this job's engine wrote it or one that outlived its runner. */
export async function rescue(context: Context): Promise<void> {
  const { job, host, findings } = context;
  const file = erroredFile(context);
  setAsideIfDamaged(context, file);
  if (!existsSync(file)) return;
  const content = readFileSync(file);
  const hash = sha256(content);
  if (job.recovery.settledRescues.includes(hash)) return rmSync(file);
  if (hash === unsaved(context)?.hash) return;

  const { lineage, serial, ids } = readState(content.toString());
  const blob = await host.blobs.put('rescued', content);
  const resources = isEncrypted(content) ? undefined : ids.size;
  addSnapshot(context, { lineage, serial, resources, blob, note: 'what an apply could not save' });
  findings.rescued = blob;
  await host.note(findings);
}

export function settleRescue(context: Context): void {
  context.findings.settledRescue = unsaved(context)?.hash ?? context.findings.settledRescue;
}

export async function pushRescued(context: Context): Promise<void> {
  const blob = unsaved(context);
  if (!blob) return;
  const file = erroredFile(context);
  const content = existsSync(file) ? readFileSync(file) : await context.host.blobs.get(blob);
  const accept = `To go on without it, run "nigari state accept ${context.job.object.name}".`;
  if (!content) throw new Failure('StateNotSaved', `Its stored copy is gone. ${accept}`);

  const text = await inClear(context, content);
  const rescued = readState(text);
  let state = await currentState(context);
  if (state.content() !== rescued.content()) {
    const obstacle = await obstacleTo(context, rescued, state);
    const restore = `To push it all the same, run "nigari state restore ${context.job.object.name} --force".`;
    if (obstacle) throw new Failure('StateNotSaved', `It cannot be pushed: ${obstacle}.\n${restore}\n${accept}`);
    // A first apply that could not even read the backend has given its state no lineage.
    state = await writeState(context, withVersion(text, { ...rescued, lineage: rescued.lineage || randomUUID() }));
    context.log('Pushed the state that an apply could not save.');
  }
  context.findings.state = seen(context, state);
  settleRescue(context);
  await context.host.note(context.findings);
  rmSync(file, { force: true });
}

async function obstacleTo(context: Context, rescued: State, current: State): Promise<string | undefined> {
  const { known, snapshots } = context.job.recovery;
  if (current.lineage !== rescued.lineage || !current.lineage) {
    if (known?.place && known.place !== seen(context, current).place) return 'the backend or the workspace has changed';
    return current.empty ? undefined : `the backend holds other state, of lineage ${current.lineage}`;
  }
  const written = `somebody has written state since (serial ${current.serial}, and the unsaved one has ${rescued.serial})`;
  if (current.serial >= rescued.serial) return written;
  if (current.serial === known?.serial) return undefined;

  // Each failed save raises the serial, so a lower one may be the apply's own earlier save, or somebody else's.
  const before = snapshots.find(({ lineage, serial }) => lineage === known?.lineage && serial === known.serial);
  const content = before && (await context.host.blobs.get(before.blob));
  const earlier = readState(content ? await inClear(context, content) : '');
  const strangers = [...current.ids.keys()].filter((address) => !rescued.holds(address) && !earlier.holds(address));
  return strangers.length ? `the backend's state has gained ${listSome(strangers, 5)}` : undefined;
}
