// What `nigari state list`, `migrate` and `restore` have a runner do.

import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { localStatePath } from '../../engine/cli/backend.ts';
import { readState, type State, withVersion } from '../../engine/formats/state.ts';
import type { JobInputs, Outcome, StateJob } from '../../model/job.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import { type BlobRef, fromPrivateBlob } from '../../model/records/blobs.ts';
import type { StateVersion } from '../../model/records/plan.ts';
import type { StateSnapshot } from '../../model/records/recovery.ts';
import { listSome } from '../../plan/describe.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { UserError } from '../../support/errors.ts';
import type { Suspect } from '../changes/suspects.ts';
import { addressList, type Context, withInputs } from '../context.ts';
import { inClear } from '../encryption.ts';
import { refuseOtherEngine } from '../engine-check.ts';
import { problemOf } from '../failure.ts';
import { initialize } from '../initialize.ts';
import { setAsideIfDamaged } from '../recovery/damaged-state.ts';
import { pastLock } from '../recovery/locks.ts';
import { raiseDoubt, suspectsOf } from '../recovery/lost.ts';
import { settleRescue, unsaved } from '../recovery/rescue.ts';
import { sameVersion, takeSnapshot } from '../recovery/snapshots.ts';
import { type CurrentState, currentState, ownStateFile, seen, writeState } from '../recovery/state-access.ts';
import { writeFiles } from '../workspace/prepare.ts';

export async function runStateJob(context: Context, { order, earlierInputs }: StateJob): Promise<Outcome> {
  switch (order.type) {
    case 'list': {
      const listing = await context.host.blobs.put('addresses', addressList(await open(context), context.redact));
      return { type: 'obeyed', message: '', listing };
    }
    case 'migrate':
      return { type: 'obeyed', message: await migrate(context, earlierInputs) };
    case 'rename':
      return { type: 'obeyed', message: await followRename(context, order.from, earlierInputs) };
    case 'restore':
      return { type: 'obeyed', message: await restore(context, order) };
  }
}

async function open(context: Context): Promise<CurrentState> {
  const { committedLock: lock } = await writeFiles(context);
  await pastLock(context, () => initialize(context, { lock }));
  return currentState(context);
}

async function replaceState(context: Context, text: string, force = false): Promise<void> {
  await context.host.note(context.findings);
  await context.host.beginApply();
  const written = await writeState(context, text, force);
  const dropped = [...readState(text).ids.keys()].filter((address) => !written.holds(address));
  if (dropped.length) throw new UserError(`After the push, the backend's state lacks ${listSome(dropped, 5)}.`);
  context.findings.state = seen(context, written);
  await takeSnapshot(context, written, 'after it was written by hand').catch(() => {});
}

/** The records have been carried over. State follows, unless the new object already finds it. */
async function followRename(context: Context, from: ObjectName, earlierInputs?: BlobRef): Promise<string> {
  const { object, recovery } = context.job;
  const done = `${keyOf(object)} now has the state, snapshots and history of ${keyOf(from)}.`;
  try {
    const found = seen(context, await open(context));
    if (stateChange(recovery.known, found, '')) return `${done} ${await migrate(context, earlierInputs)}`;
    context.findings.state = found;
    return done;
  } catch (error) {
    const { reason, message } = problemOf(error, context);
    throw new Failure(
      reason,
      `The snapshots and history are carried over, but the state is not. ${message}\nOnce that is mended, give the command again.`,
    );
  }
}

async function migrate(context: Context, earlierInputs?: BlobRef): Promise<string> {
  const { job, host } = context;
  const stored = earlierInputs && (await host.blobs.get(earlierInputs));
  if (!stored) throw new UserError('No earlier backend is on record. Change it back, reconcile, and try again.');
  const earlier = fromPrivateBlob<JobInputs>(stored);
  if (unsaved(context)) throw new UserError('An apply has left state that is not saved. Restore or accept that first.');
  const old = withInputs(context, { ...earlier, engine: job.inputs.engine });
  const source = await open(old);
  const from = seen(old, source);
  if (source.empty || stateChange(job.recovery.known, from, '')) {
    throw new UserError(`The earlier backend no longer has the state. See: nigari state snapshots ${job.object.name}`);
  }
  await refuseOtherEngine(old, source);
  await takeSnapshot(old, source, 'before a migration');

  const leftCopy = { lineage: source.lineage, serial: source.serial };
  // While a state file lies in the module's folder, the engine initialises no other backend.
  const local = localStatePath(old.session.cwd, earlier.workspace);
  const inTheWay = earlier.backend.kind === 'module' && earlier.workspace === job.inputs.workspace && existsSync(local);
  if (inTheWay) renameSync(local, `${local}.migrated`);
  try {
    const target = await open(context);
    if (seen(context, target).place === from.place)
      throw new UserError('Neither the backend nor the workspace has changed, so there is nothing to move.');
    const ownCopy = job.recovery.leftCopies?.some((left) => sameVersion(left, target));
    const isOlder = target.lineage === source.lineage && target.serial < source.serial;
    // An older copy is written even if it is equal, or later applies would reach the serial of the copy left behind.
    if (!ownCopy && !isOlder && target.content() === source.content()) {
      context.findings.state = seen(context, target);
      context.findings.leftCopy = leftCopy;
      return 'The new backend already holds the same state.';
    }
    if (!target.empty && !ownCopy && !isOlder)
      throw new UserError('The new backend holds other or newer state, and nigari does not overwrite it.');
    await replaceState(context, source.text, ownCopy);
    context.findings.leftCopy = leftCopy;
  } catch (error) {
    if (inTheWay) renameSync(`${local}.migrated`, local);
    throw error;
  }
  return `Copied state, with ${source.ids.size} resource${source.ids.size === 1 ? '' : 's'}, to the new backend or workspace. The old copy is left as it is.`;
}

async function restore(context: Context, wanted: { snapshot?: number; force?: boolean }): Promise<string> {
  const { snapshots } = context.job.recovery;
  const { name } = context.job.object;
  const among = snapshots.filter(({ number }) => number === (wanted.snapshot ?? number));
  if (!among.length) throw new UserError(`There is no such snapshot. See: nigari state snapshots ${name}`);
  setAsideIfDamaged(context, ownStateFile(context));
  const current = await open(context);
  const waiting = among.find(({ blob }) => blob.hash === unsaved(context)?.hash);
  const chosen = waiting ?? among.find((snapshot) => !sameVersion(snapshot, current));
  if (!chosen) return `State is already that of snapshot ${among[0]?.number}.`;

  const foreign = !current.empty && current.lineage !== chosen.lineage;
  if (foreign && !wanted.force) {
    throw new UserError(
      `The backend holds other state, of lineage ${current.lineage}, with ${current.ids.size} resources. Add --force to replace it.`,
    );
  }
  if (!wanted.force) await refuseOtherEngine(context, current);
  const text = await textOf(context, chosen);
  const [newest = chosen] = snapshots;
  const later = [readState(await textOf(context, newest)), ...(foreign ? [] : [current])];
  const left = leftOut(readState(text), later);
  const suspects = new Map([...left, ...(await suspectsOf(context))].map((suspect) => [suspect.address, suspect]));
  await raiseDoubt(context, [...suspects.values()], []);
  await takeSnapshot(context, current, `before snapshot ${chosen.number} was restored`);
  // A higher serial makes every saved plan stale, and lets the engine notice a write that comes in between.
  const serial = Math.max(current.serial, newest.serial, chosen.serial) + 1;
  await replaceState(context, withVersion(text, { lineage: chosen.lineage || randomUUID(), serial }), foreign);
  settleRescue(context);
  // What the lost version held besides cannot be reported, since no copy of it is left to compare with.
  const { known } = context.job.recovery;
  const isKept = (state: StateVersion) => state.lineage === known?.lineage && state.serial >= known.serial;
  if (known && !known.empty && ![current, ...snapshots].some(isKept)) context.findings.restoredBehind = true;

  const addresses = left.map(({ address }) => context.redact(address));
  const warning = left.length ? ` It does not know ${listSome(addresses, 5)}: the next plan reports that as lost.` : '';
  return `Restored snapshot ${chosen.number}, from ${chosen.note}.${warning}`;
}

async function textOf(context: Context, { blob, number }: StateSnapshot): Promise<string> {
  const content = await context.host.blobs.get(blob);
  if (!content) throw new UserError(`Snapshot ${number} is gone or has been altered.`);
  return inClear(context, content);
}

/** What later states hold and the restored one does not. It would be created a second time. */
function leftOut(restored: State, later: State[]): Suspect[] {
  const differing = later.flatMap(({ ids }) => [...ids].filter(([address, id]) => restored.idOf(address) !== id));
  return [...new Map(differing).keys()].map((address) => ({ address, replaces: restored.idOf(address) }));
}
