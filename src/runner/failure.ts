// Turns what went wrong in a job into a reason and a message.
import { EngineError, formatDiagnostics, type Lock } from '../engine/formats/diagnostics.ts';
import { needEdit } from '../engine/formats/faults.ts';
import { Failure, type Problem, type Reason } from '../model/problem.ts';
import { messageOf } from '../support/errors.ts';
import { formatDuration, timestamp } from '../support/time.ts';
import type { Context } from './context.ts';
import { holderOf } from './recovery/locks.ts';

const reasons: Record<EngineError['command'], Reason> = {
  init: 'TFExecInitFailed',
  workspace: 'SelectWorkspaceFailed',
  plan: 'TFExecPlanFailed',
  show: 'TFExecPlanFailed',
  apply: 'TFExecApplyFailed',
  state: 'TFExecOutputFailed',
};

/** How the engines, their providers and a shell say that a file is not there. */
const missingFile =
  /no such file|no file exists|could not archive missing|Unreadable module directory|cannot open|can't open|\bsh: .*not found|(file|directory|path)\b.{0,200}\b(does not exist|not found)/i;

export function problemOf(error: unknown, context: Context): Problem & { lockId?: string; lasting?: boolean } {
  const { job, session, redact } = context;
  if (error instanceof Failure) return { reason: error.reason, message: error.message };
  if (session.signal.aborted) {
    const { reason: why } = session.signal;
    if (why instanceof Failure) return { reason: why.reason, message: why.message };
    return { reason: 'RunnerLost', message: `The ${job.kind} was interrupted.` };
  }
  if (!(error instanceof EngineError)) return { reason: 'ReconciliationFailed', message: messageOf(error) };
  if (error.lock) return lockProblem(holderOf(context, error.lock), job.object.name);

  // Redacted before it is shortened, so that the cut leaves no part of a secret.
  const diagnostics = error.diagnostics.map((entry) => ({ ...entry, detail: redact(entry.detail) }));
  const message = formatDiagnostics(diagnostics, job.inputs.dir);
  if (error.command === 'init' && error.says(/approval for state migration/)) {
    const advice = `Change it back, or move the state with: nigari state migrate ${job.object.name}`;
    return { reason: 'StateChanged', message: `The backend has changed, and state is in the old one. ${advice}` };
  }
  if (error.says(/Unsupported state file format/)) {
    const advice = `To put a snapshot in its place: nigari state restore ${job.object.name}`;
    return { reason: reasons[error.command], message: `${message}\n${advice}` };
  }
  const { omissions } = job.inputs;
  return {
    reason: reasons[error.command],
    message: omissions && error.says(missingFile) ? `${message}\n${omissions}` : message,
    lasting: (!context.began && needEdit(diagnostics)) || undefined,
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
