// Moves state to another backend or workspace, for `nigari state migrate` and `nigari rename`.

import { existsSync, renameSync } from 'node:fs';
import type { CurrentState } from '../../../engine/driver.ts';
import type { JobInputs, StateJob } from '../../../model/job.ts';
import { keyOf, type ObjectName } from '../../../model/objects.ts';
import { Failure } from '../../../model/problem.ts';
import { fromPrivateBlob } from '../../../model/records/blobs.ts';
import type { SeenState } from '../../../model/records/recovery.ts';
import { asArgument } from '../../../plan/describe.ts';
import { sameVersion, stateChange } from '../../../plan/state/state-check.ts';
import { UserError } from '../../../support/errors.ts';
import { refuseOtherEngine } from '../../engine/check.ts';
import { problemOf } from '../../failure.ts';
import { takeSnapshot } from '../../recovery/snapshots.ts';
import { identifyState, reportState } from '../../recovery/state-access.ts';
import { unsavedState } from '../../recovery/unsaved-state.ts';
import { type EngineServices, type Services, withDriver } from '../../services.ts';
import { withDecrypted } from '../../workspace/decryption.ts';
import { openState, replaceState } from './open.ts';

/** The records have been carried over. State follows, unless the new object already finds it. */
export async function followRename(services: EngineServices<StateJob>, from: ObjectName): Promise<string> {
  const { object, recovery } = services.job;
  const done = `${keyOf(object)} now has the state, snapshots and history of ${keyOf(from)}.`;
  services.output.log(`Taking over the state of ${keyOf(from)}.`);
  try {
    const found = identifyState(services, await openState(services));
    if (stateChange(recovery.known, found, object)) return `${done} ${await migrate(services)}`;
    services.report.add({ state: found });
    return done;
  } catch (error) {
    const { reason, message } = problemOf(services, error);
    throw new Failure(
      reason,
      `The snapshots and history are carried over, but the state is not. ${message}\nOnce that is mended, give the command again: nigari rename ${from.namespace === object.namespace ? from.name : keyOf(from)} ${asArgument(object)}`,
    );
  }
}

export async function migrate(services: EngineServices<StateJob>): Promise<string> {
  const { job } = services;
  const { engine, phaseEnv } = job.inputs;
  const old = withDriver(
    services,
    await withDecrypted(services, { ...(await earlierInputs(services)), engine, phaseEnv }),
  );
  const source = await openState(old);
  const from = identifyState(old, source);
  if (source.empty || stateChange(job.recovery.known, from, job.object)) {
    throw new UserError(
      `The earlier backend no longer has the state. See: nigari state snapshots ${asArgument(job.object)}`,
    );
  }
  await refuseOtherEngine(old, source);
  await takeSnapshot(old, source, 'before a migration');

  // While a state file lies in the module's folder, the engine initialises no other backend.
  const { backend, workspace } = old.job.inputs;
  const local = old.driver.files.defaultState;
  const inTheWay = backend.kind === 'module' && workspace === job.inputs.workspace && existsSync(local);
  if (inTheWay) renameSync(local, `${local}.migrated`);
  try {
    const message = await copyState(services, source, from);
    services.report.add({ leftCopy: { lineage: source.lineage, serial: source.serial } });
    return message;
  } catch (error) {
    if (inTheWay) renameSync(`${local}.migrated`, local);
    throw error;
  }
}

async function earlierInputs(services: Services<StateJob>): Promise<JobInputs> {
  const { job, host } = services;
  const stored = job.earlierInputs && (await host.blobs.get(job.earlierInputs));
  if (!stored) throw new UserError('No earlier backend is on record. Change it back, reconcile, and try again.');
  if (unsavedState(services))
    throw new UserError('An apply has left state that is not saved. Restore or accept that first.');
  return fromPrivateBlob(stored);
}

async function copyState(services: EngineServices, source: CurrentState, from: SeenState): Promise<string> {
  const target = await openState(services);
  if (identifyState(services, target).place === from.place)
    throw new UserError('Neither the backend nor the workspace has changed, so there is nothing to move.');
  const isOwnCopy = services.job.recovery.leftCopies?.some((left) => sameVersion(left, target));
  const isOlder = target.lineage === source.lineage && target.serial < source.serial;
  // An older copy is written even if it is equal, or later applies would reach the serial of the copy left behind.
  if (!isOwnCopy && !isOlder && target.content() === source.content()) {
    reportState(services, target);
    return 'The new backend already holds the same state.';
  }
  if (!target.empty && !isOwnCopy && !isOlder)
    throw new UserError('The new backend holds other or newer state, and nigari does not overwrite it.');
  await replaceState(services, source.text.subarray(), Boolean(isOwnCopy), 'after it was migrated');
  return `Copied state, with ${source.ids.size} resource${source.ids.size === 1 ? '' : 's'}, to the new backend or workspace. The old copy is left as it is.`;
}
