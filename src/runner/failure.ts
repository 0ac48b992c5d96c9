// Turns what went wrong in a job into a reason and a message.

import { EngineError, formatDiagnostics, type Lock } from '../engine/formats/diagnostics.ts';
import { hasUnreadableState, lacksFile, needEdit, wantsMigration } from '../engine/formats/faults.ts';
import { isPreview, type Outcome } from '../model/job.ts';
import { Failure, type Problem, type Reason } from '../model/problem.ts';
import type { BlobRef } from '../model/records/blobs.ts';
import { asArgument } from '../plan/describe.ts';
import { messageOf, namingFolder } from '../support/errors.ts';
import { formatDuration, timestamp } from '../support/time.ts';
import { holderOf } from './recovery/locks.ts';
import { unsavedState } from './recovery/unsaved-state.ts';
import type { Services } from './services.ts';
import { unparsableFiles } from './syntax-errors.ts';

const reasons: Record<EngineError['command'], Reason> = {
  init: 'TFExecInitFailed',
  workspace: 'SelectWorkspaceFailed',
  plan: 'TFExecPlanFailed',
  show: 'TFExecPlanFailed',
  apply: 'TFExecApplyFailed',
  state: 'TFExecOutputFailed',
};

/** An error after which infrastructure may have changed. */
export class FailedPartway extends Error {
  constructor(cause: unknown) {
    super('The apply failed after it had begun.', { cause });
  }
}

export function failedOutcome(services: Services, thrown: unknown): Outcome {
  const { job, host, output } = services;
  const began = thrown instanceof FailedPartway;
  let problem = problemOf(services, namingFolder(began ? thrown.cause : thrown, host.workDir));
  const unsaved = job.kind !== 'state' && !isPreview(job) && unsavedState(services);
  if (unsaved && problem.reason !== 'LockHeld') problem = stateNotSaved(unsaved, problem);
  const message = output.redact(problem.message);
  host.log(`Error: ${message}`);
  // What a failed apply left undone has to be planned again, even if the error is in the code.
  const lasting = began ? undefined : problem.lasting;
  const unparsable = thrown instanceof EngineError ? unparsableFiles(thrown, job.inputs) : undefined;
  return { type: 'failed', ...problem, message, began, lasting, unparsable };
}

function stateNotSaved({ at }: BlobRef, cause: Problem): Problem {
  const kept = `nigari keeps that state${at ? ` in the Secret ${at.join(', ')}` : ''}`;
  const next = cause.reason === 'StateNotSaved' ? '' : ', and pushes it once the backend is back';
  return { reason: 'StateNotSaved', message: `An apply could not save state. ${kept}${next}.\n${cause.message}` };
}

export function problemOf(services: Services, error: unknown): Problem & { lockId?: string; lasting?: boolean } {
  const { job, signal, locks } = services;
  if (error instanceof Failure) return { reason: error.reason, message: error.message };
  if (signal.aborted) {
    const { reason: why } = signal;
    if (why instanceof Failure) return { reason: why.reason, message: why.message };
    return { reason: 'RunnerLost', message: `The ${job.kind} was interrupted.` };
  }
  if (!(error instanceof EngineError)) return { reason: 'ReconciliationFailed', message: messageOf(error) };
  return error.lock ? lockProblem(holderOf(locks, error.lock), asArgument(job.object)) : engineProblem(services, error);
}

function engineProblem({ job, output }: Services, error: EngineError): Problem & { lasting?: boolean } {
  if (wantsMigration(error)) {
    const advice = `Change it back, or move the state with: nigari state migrate ${asArgument(job.object)}`;
    return { reason: 'StateChanged', message: `The backend has changed, and state is in the old one. ${advice}` };
  }
  const reason = reasons[error.command];
  // Redacted before it is shortened, so that the cut leaves no part of a secret.
  const diagnostics = error.diagnostics.map((entry) => ({ ...entry, detail: output.redact(entry.detail) }));
  const message = formatDiagnostics(diagnostics, job.inputs.terragrunt?.module ?? job.inputs.dir);
  if (hasUnreadableState(error)) {
    return {
      reason,
      message: `${message}\nTo put a snapshot in its place: nigari state restore ${asArgument(job.object)}`,
    };
  }
  const { omissions } = job.inputs;
  return {
    reason,
    message: omissions && lacksFile(error) ? `${message}\n${omissions}` : message,
    lasting: needEdit(diagnostics) || undefined,
  };
}

function lockProblem({ id, who, operation, createdAt }: Lock, name: string): Problem & { lockId?: string } {
  const since = createdAt && timestamp(createdAt);
  const age = createdAt ? ` for ${formatDuration(Math.max(Date.now() - createdAt, 0))}, since ${since}` : '';
  const holder = who ? `${who}${operation ? ` (${operation})` : ''}` : 'a holder that the backend does not name';
  const advice = id ? ` Its ID is ${id}. If its holder is gone for good: nigari force-unlock ${name}` : '';
  const message = `Error acquiring the state lock: it has been held by ${holder}${age}.${advice}`;
  return { reason: 'LockHeld', message, lockId: id };
}
