// State that an apply could not save. It is stored before the job ends, and pushed before anything else is planned.

import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { isEncrypted, readState, type State, withVersion } from '../../engine/formats/state.ts';
import { Failure } from '../../model/problem.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { asArgument, listSome, namespaceFlag } from '../../plan/describe.ts';
import { sameVersion } from '../../plan/state/state-check.ts';
import { sha256 } from '../../support/hash.ts';
import type { EngineServices, Services } from '../services.ts';
import { setAsideIfDamaged } from './damaged-state.ts';
import { addSnapshot } from './snapshots.ts';
import { identifyState, reportState, writeState } from './state-access.ts';

/** The state that the backend does not have yet, if there is any. */
export function unsavedState({ job, report }: Services): BlobRef | undefined {
  const { rescued = job.recovery.rescued, settledRescue } = report.current();
  return rescued?.hash === settledRescue ? undefined : rescued;
}

/** Stores the engine's `errored.tfstate`, whether this job's engine wrote it or one that outlived its runner. */
export async function keepUnsavedState(services: EngineServices): Promise<void> {
  const { job, host, driver, report, output } = services;
  const file = driver.files.unsavedState;
  setAsideIfDamaged(file, output.log);
  if (!existsSync(file)) return;
  const content = readFileSync(file);
  const hash = sha256(content);
  if (job.recovery.settledRescues.includes(hash)) return rmSync(file);
  if (hash === unsavedState(services)?.hash) return;
  const { lineage, serial, ids } = readState(content.toString());
  const blob = await host.blobs.put('rescued', content);
  const resources = isEncrypted(content) ? undefined : ids.size;
  addSnapshot(report, { lineage, serial, resources, blob, note: 'what an apply could not save' });
  report.add({ rescued: blob });
  await report.save();
}

/** Reports that the unsaved state, if there is any, no longer has to be pushed. */
export function settleUnsavedState(services: Services): void {
  const blob = unsavedState(services);
  if (blob) services.report.add({ settledRescue: blob.hash });
}

export async function pushUnsavedState(services: EngineServices): Promise<void> {
  const { job, host, driver, report, output } = services;
  const blob = unsavedState(services);
  if (!blob) return;
  const file = driver.files.unsavedState;
  const content = existsSync(file) ? readFileSync(file) : await host.blobs.get(blob);
  const accept = `To go on without it, run "nigari state accept ${asArgument(job.object)}".`;
  if (!content) throw new Failure('StateNotSaved', `Its stored copy is gone. ${accept}`);

  const text = await driver.state.decrypt(content);
  const unsaved = readState(text);
  let state = await driver.state.read();
  if (state.content() !== unsaved.content()) {
    const obstacle = await obstacleToPush(services, unsaved, state);
    const restore = `To push it all the same, run "nigari state restore ${job.object.name} --force${namespaceFlag(job.object)}".`;
    if (obstacle) throw new Failure('StateNotSaved', `It cannot be pushed: ${obstacle}.\n${restore}\n${accept}`);
    // A first apply that could not even read the backend has given its state no lineage.
    state = await writeState(services, withVersion(text, { ...unsaved, lineage: unsaved.lineage || randomUUID() }));
    output.log('Pushed the state that an apply could not save.');
  }
  reportState(services, state);
  settleUnsavedState(services);
  await report.save();
  rmSync(file, { force: true });
}

async function obstacleToPush(services: EngineServices, unsaved: State, current: State): Promise<string | undefined> {
  const { job, host, driver } = services;
  const { known, snapshots } = job.recovery;
  if (current.lineage !== unsaved.lineage || !current.lineage) {
    const moved = known?.place && known.place !== identifyState(services, current).place;
    if (moved) return 'the backend or the workspace has changed';
    return current.empty ? undefined : `the backend holds other state, of lineage ${current.lineage}`;
  }
  const written = `somebody has written state since (serial ${current.serial}, and the unsaved one has ${unsaved.serial})`;
  if (current.serial >= unsaved.serial) return written;
  if (current.serial === known?.serial) return undefined;
  // Each failed save raises the serial, so a lower one may be the apply's own earlier save, or somebody else's.
  const before = snapshots.find((snapshot) => sameVersion(known, snapshot));
  const content = before && (await host.blobs.get(before.blob));
  const earlier = readState(content ? await driver.state.decrypt(content) : '');
  const gained = [...current.ids.keys()].filter((address) => !unsaved.holds(address) && !earlier.holds(address));
  return gained.length ? `the backend's state has gained ${listSome(gained, 5)}` : undefined;
}
