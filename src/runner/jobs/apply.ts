import { statfsSync, writeFileSync } from 'node:fs';
import { EngineError } from '../../engine/formats/diagnostics.ts';
import { stateUnsaved } from '../../engine/formats/faults.ts';
import type { ApplyJob, Outcome } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import { afterFailure, afterSilence } from '../changes/suspects.ts';
import { type Context, saveOutputs, timed } from '../context.ts';
import { adoptEngine } from '../engine-check.ts';
import { applyPlan } from '../execution.ts';
import { problemOf } from '../failure.ts';
import { initialize, needsInit } from '../initialize.ts';
import { openJournal, readJournal } from '../recovery/journal.ts';
import { pastLock } from '../recovery/locks.ts';
import { lostFailure, raiseDoubt } from '../recovery/lost.ts';
import { rescue, unsaved } from '../recovery/rescue.ts';
import { hasSnapshot, takeSnapshot } from '../recovery/snapshots.ts';
import { type CurrentState, currentState, seen } from '../recovery/state-access.ts';
import { madeElsewhere, unpackAttachments } from '../workspace/attachments.ts';
import { SourceGone, writeFiles } from '../workspace/prepare.ts';
import { stillPlans } from './plan.ts';

type Attached = ReturnType<typeof unpackAttachments>;

const stalePlan =
  /Saved plan is stale|Saved plan does not match|Inconsistent dependency lock file|plan file was created by/i;

export async function runApply(context: Context, { plan, confirmWith }: ApplyJob): Promise<Outcome> {
  const { host, planFile } = context;
  const stale = (why: string): Outcome => {
    const message = context.redact(`The saved plan cannot be applied: ${why}.`);
    host.log(message);
    return { type: 'stale', message };
  };

  const [file, archive] = await Promise.all([host.blobs.get(plan.file), host.blobs.get(plan.attachments)]);
  if (!file || !archive) return stale('it is gone or has been altered');
  if (madeElsewhere(context, plan, file)) return stale('the data folder has moved since it was made');
  const attachments = unpackAttachments(archive);
  const missing = attachments.missing();
  if (missing) return stale(`${missing}, which the plan wrote, is gone or has changed`);

  try {
    await writeFiles(context);
  } catch (error) {
    if (error instanceof SourceGone) return stale('the revision that it was made from is no longer stored');
    throw error;
  }
  await rescue(context);
  if (unsaved(context)) return stale('an earlier apply has left state that is not saved');
  attachments.restore(context);
  await initialize(context, { lock: attachments.lock, exact: true });
  if (confirmWith) {
    if (!(await stillPlans(context, plan.id, confirmWith)))
      return stale('the infrastructure has changed since it was made');
    attachments.restore(context);
  }
  writeFileSync(planFile, file, { mode: 0o600 });

  const journal = plan.remote ? undefined : openJournal(context);
  await begin(context, plan, file.length);
  let changing = false;
  try {
    const onChange = () => {
      changing = true;
    };
    const run = () => applyPlan(context, plan, { onLine: context.log, onChange, journal });
    await timed(context, 'apply', () => pastLock(context, run));
  } catch (error) {
    if (!changing && error instanceof EngineError) {
      // These are refusals: the engine has touched nothing, so the approval is not used up.
      if (error.says(stalePlan)) return stale('state or providers have changed since it was made');
      if (needsInit(error)) return stale('the working folder is incomplete');
      context.began = !plan.remote && !error.says(/Error acquiring the state lock/);
    }
    throw context.began ? await takeStock(context, plan, attachments, error) : error;
  }

  const state = await timed(context, 'outputs', () => stateAfter(context, plan));
  const lost = attachments.expected.filter((address) => !state.holds(address)).map((address) => ({ address }));
  await raiseDoubt(context, lost, lost);
  if (lost.length) throw lostFailure(context, lost, 'The apply itself succeeded.');
  return { type: 'applied', ...(await saveOutputs(context, state)) };
}

async function begin(context: Context, plan: SavedPlan, planBytes: number): Promise<void> {
  const { host, session, findings } = context;
  // State that does not fit on the disk is lost, and with it all that the apply made.
  const { bavail, bsize, blocks } = statfsSync(session.cwd);
  if (blocks && bavail * bsize < 2 ** 20 + 20 * planBytes)
    throw new Failure('TFExecApplyFailed', `The disk of ${session.cwd} is too full to begin an apply.`);

  if (plan.state.lineage && !hasSnapshot(context, plan.state)) {
    await timed(context, 'snapshot', async () =>
      takeSnapshot(context, await currentState(context), `before ${plan.id}`),
    );
    await host.note(findings);
  }
  session.signal.throwIfAborted();
  await host.beginApply();
  context.began = true;
  adoptEngine(context);
}

/** It is the next apply's snapshot too, and what `state restore` brings back if state vanishes. */
async function stateAfter(context: Context, plan: SavedPlan): Promise<CurrentState> {
  const state = await currentState(context);
  context.findings.state = seen(context, state);
  await takeSnapshot(context, state, `after ${plan.id}`).catch(() => context.log('No snapshot of state was kept.'));
  return state;
}

/** Saves what can be saved after a failed apply, and returns the error to report. */
async function takeStock(context: Context, plan: SavedPlan, { creates, expected }: Attached, error: unknown) {
  await rescue(context);
  // An engine that fails without a word could not write.
  const mute = error instanceof EngineError && !error.explained && error.says(/ended with exit code 1\b/);
  const journal = mute ? undefined : readJournal(context, context.job.id);
  const errors = error instanceof EngineError && error.explained ? error.diagnostics : undefined;
  const interrupted = context.session.signal.aborted;
  if (!errors || (!unsaved(context) && stateUnsaved(errors))) {
    // Even creates that finished may be missing from state. Only a new plan can tell for each of them.
    await raiseDoubt(context, afterSilence(creates, journal), []);
    return error instanceof EngineError && !interrupted
      ? new Failure('RunnerLost', problemOf(error, context).message)
      : error;
  }

  const reported = afterFailure(creates, expected, { journal, errors, interrupted });
  if (unsaved(context)) {
    const finished = creates.filter(({ address }) => journal?.get(address) === 'done' || !journal);
    await raiseDoubt(context, [...new Set([...reported, ...finished])], []);
    return error;
  }
  const state = await stateAfter(context, plan).catch(() => undefined);
  const lost = reported.filter(({ address }) => state && !state.holds(address));
  await raiseDoubt(context, reported, lost);
  return lost.length ? lostFailure(context, lost, problemOf(error, context).message) : error;
}
