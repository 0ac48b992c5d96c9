// Finds out what a failed apply may have left outside state.

import { EngineError } from '../../../engine/formats/diagnostics.ts';
import { stateUnsaved } from '../../../engine/formats/faults.ts';
import type { ApplyJob } from '../../../model/job.ts';
import { Failure } from '../../../model/problem.ts';
import { problemOf } from '../../failure.ts';
import { reportContents } from '../../output/state-contents.ts';
import type { EngineServices } from '../../services.ts';
import { recordStateAfterApply } from '../snapshots.ts';
import { keepUnsavedState, unsavedState } from '../unsaved-state.ts';
import { lostFailure, reportSuspects } from './doubt.ts';
import { readJournal } from './journal.ts';
import { afterFailure, afterSilence, type Suspect } from './suspects.ts';

/** Saves what can be saved, reports the suspects, and returns the error for the job's result. */
export async function afterFailedApply(
  services: EngineServices<ApplyJob>,
  { creates, expected }: { creates: Suspect[]; expected: string[] },
  error: unknown,
): Promise<unknown> {
  const { job, host, signal } = services;
  await keepUnsavedState(services);
  const failure = error instanceof EngineError ? error : undefined;
  // An engine that fails without any message could not write, so its journal may lack lines too.
  const journal = failure?.silentExitCode === 1 ? undefined : readJournal(host, job.id);
  const errors = failure?.explained ? failure.diagnostics : undefined;
  const interrupted = signal.aborted;

  if (!errors || (!unsavedState(services) && stateUnsaved(errors))) {
    // Even creates that finished may be missing from state. Only a new plan can tell for each of them.
    await reportSuspects(services, afterSilence(creates, journal), []);
    if (!errors && !unsavedState(services)) await reportContents(services);
    return failure && !interrupted ? new Failure('RunnerLost', problemOf(services, error).message) : error;
  }
  const suspects = afterFailure(creates, expected, { journal, errors, interrupted });
  if (unsavedState(services)) {
    const finished = creates.filter(({ address }) => journal?.get(address) === 'done' || !journal);
    await reportSuspects(services, [...new Set([...suspects, ...finished])], []);
    return error;
  }
  const state = await recordStateAfterApply(services).catch(() => undefined);
  const lost = suspects.filter(({ address }) => state && !state.holds(address));
  await reportSuspects(services, suspects, lost);
  if (state) await reportContents(services, state);
  return lost.length ? lostFailure(services, lost, problemOf(services, error).message) : error;
}
