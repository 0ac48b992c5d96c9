import { existsSync, readFileSync } from 'node:fs';
import { EngineError, formatDiagnostics } from '../engine/diagnostics.ts';
import { Failure, messageOf } from '../model/errors.ts';
import type { Job, JobResult, Outcome } from '../model/job.ts';
import type { Problem } from '../model/objects.ts';
import { fromPrivateBlob, toPrivateBlob } from '../model/private-json.ts';
import type { BlobRef } from '../model/records.ts';
import type { Reason } from '../model/status.ts';
import { runApply } from './apply-job.ts';
import { addSecrets, type Context, createContext } from './context.ts';
import type { RunnerHost } from './host.ts';
import { runPlan } from './plan-job.ts';
import { cleanUp, unsavedState } from './prepare.ts';

/** How many earlier secret values an object goes on masking. */
const rememberedSecrets = 200;

/** One job from start to end. Whatever goes wrong becomes its result. */
export async function runJob(job: Job, host: RunnerHost): Promise<JobResult> {
  const context = createContext(job, host);
  let masks: BlobRef | undefined;
  let outcome: Outcome;
  try {
    // A secret that has been replaced is still in state, and so in the next plan.
    const earlier = job.masks && (await host.blobs.get(job.masks));
    if (earlier) addSecrets(context, fromPrivateBlob(earlier));
    if (job.kind === 'plan' && context.secrets.length) {
      const kept = context.secrets.slice(0, job.inputs.secrets.length + rememberedSecrets);
      masks = await host.blobs.put('masks', toPrivateBlob(job.salt, kept));
    }
    await installEngine(context);
    outcome = job.kind === 'plan' ? await runPlan(context, job) : await runApply(context, job);
  } catch (error) {
    const problem = problemOf(error, context);
    const message = context.redact(problem.message) + (await rescueState(context));
    host.log(`Error: ${message}`);
    outcome = { type: 'failed', ...problem, message, began: context.began };
  }
  cleanUp(context);
  const inForce =
    outcome.type === 'failed' ? outcome.began : outcome.type === 'applied' || outcome.type === 'no-changes';
  // An apply's result must be recorded even if this cannot be.
  const inputs =
    host.keepsInputs && inForce
      ? await host.blobs.put('inputs', toPrivateBlob(job.salt, job.inputs)).catch(() => undefined)
      : undefined;
  return {
    outcome,
    masks,
    inputs,
    versions: context.versions,
    unlocked: context.unlocked,
    timings: context.timings,
    finishedAt: Date.now(),
  };
}

async function installEngine({ job, session, log }: Context): Promise<void> {
  const { name, install: version } = job.inputs.engine;
  if (!version) return;
  const { defaultCacheDir, locateEngine } = await import('../engine/locate.ts');
  const where = { env: session.env, cacheDir: defaultCacheDir(session.env), onProgress: log, version };
  const engine = await locateEngine(name, where).catch((error: unknown) =>
    Promise.reject(new Failure('TFExecNewFailed', messageOf(error))),
  );
  session.binary = engine.path;
}

async function rescueState(context: Context): Promise<string> {
  const file = unsavedState(context);
  if (!context.began || !context.host.rescue || !existsSync(file)) return '';
  const place = await context.host
    .rescue(readFileSync(file))
    .catch((error: unknown) => `${file} only (${messageOf(error)})`);
  return `\nThe state that could not be saved is in ${place}.`;
}

const reasons: Record<EngineError['command'], Reason> = {
  init: 'TFExecInitFailed',
  workspace: 'SelectWorkspaceFailed',
  plan: 'TFExecPlanFailed',
  show: 'TFExecPlanFailed',
  apply: 'TFExecApplyFailed',
  state: 'TFExecOutputFailed',
};

function problemOf(error: unknown, { job, host, redact }: Context): Problem & { lockId?: string } {
  if (host.signal.aborted) return { reason: 'RunnerLost', message: `The ${job.kind} was interrupted.` };
  if (error instanceof Failure) return { reason: error.reason, message: error.message };
  if (!(error instanceof EngineError)) return { reason: 'ReconciliationFailed', message: messageOf(error) };
  // Redacted before it is shortened, so that the cut leaves no part of a secret.
  const diagnostics = error.diagnostics.map((entry) => ({ ...entry, detail: redact(entry.detail) }));
  const message = formatDiagnostics(diagnostics, job.inputs.dir);
  return error.lock
    ? { reason: 'LockHeld', message, lockId: error.lock.id }
    : { reason: reasons[error.command], message };
}
