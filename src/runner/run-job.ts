import { type Job, type JobResult, lostResult, type Outcome } from '../model/job.ts';
import { Failure } from '../model/problem.ts';
import { type BlobRef, toPrivateBlob } from '../model/records/blobs.ts';
import { messageOf, namingFolder } from '../support/errors.ts';
import { formatDuration, timerDelay } from '../support/time.ts';
import { type Context, createContext, isPreview } from './context.ts';
import { installEngine } from './engine-setup.ts';
import { problemOf } from './failure.ts';
import type { RunnerHost } from './host.ts';
import { runApply } from './jobs/apply.ts';
import { runPlan } from './jobs/plan.ts';
import { runPreview } from './jobs/preview.ts';
import { runStateJob } from './jobs/state.ts';
import { recallSecrets } from './masks.ts';
import { dropJournals } from './recovery/journal.ts';
import { unsaved } from './recovery/rescue.ts';
import { warningsOf } from './warnings.ts';
import { cleanUp } from './workspace/prepare.ts';
import { dropPreviewFolder, inPreviewFolder, recoverOwnFolder } from './workspace/preview-folder.ts';

/** One job from start to end. Whatever goes wrong becomes its result. */
export async function runJob(job: Job, host: RunnerHost): Promise<JobResult> {
  const startedAt = Date.now();
  try {
    recoverOwnFolder(host);
    if (job.kind === 'plan' && job.preview) return await inPreviewFolder(host, (inner) => runIn(job, inner, startedAt));
    if (job.kind === 'plan' && !job.previewed) dropPreviewFolder(host);
  } catch (error) {
    return lostResult(
      { reason: 'ReconciliationFailed', message: messageOf(namingFolder(error, host.workDir)) },
      false,
      Date.now(),
    );
  }
  return runIn(job, host, startedAt);
}

async function runIn(job: Job, host: RunnerHost, startedAt: number): Promise<JobResult> {
  const limit = timeLimit(job);
  const context = createContext(job, host, AbortSignal.any([host.signal, limit.signal]));
  let masks: BlobRef | undefined;
  let outcome: Outcome;
  try {
    masks = await recallSecrets(context);
    if (!job.recovery.doubt) dropJournals(context);
    await installEngine(context);
    outcome = await work(context, job);
  } catch (error) {
    outcome = failure(context, error);
  }
  limit.clear();
  cleanUp(context);
  // An apply's result must be recorded even if this cannot be.
  const inputs = comeIntoForce(context, outcome)
    ? await host.blobs.put('inputs', toPrivateBlob(job.salt, job.inputs)).catch(() => undefined)
    : undefined;
  const locks = job.kind === 'apply' || (job.kind === 'plan' && job.options.lockPlan);
  return {
    ...context.findings,
    leftLock: context.lockWatch.left(),
    hadLock: locks && outcome.type !== 'failed' && outcome.type !== 'stale',
    strayed: context.strayed,
    warnings: warningsOf(context),
    holds: context.holds.size ? [...context.holds] : undefined,
    outcome,
    masks,
    inputs,
    versions: context.versions,
    unlocked: context.unlocked,
    timings: context.timings,
    timeline: { startedAt, phases: context.phases },
    finishedAt: Date.now(),
  };
}

function work(context: Context, job: Job): Promise<Outcome> {
  if (job.kind === 'state') return runStateJob(context, job);
  if (job.kind === 'apply') return runApply(context, job);
  return job.preview ? runPreview(context) : runPlan(context, job);
}

function timeLimit(job: Job) {
  const field = job.kind === 'apply' ? 'apply' : 'plan';
  const ms = job.kind === 'plan' && job.glass ? undefined : job.options.timeoutsMs[field];
  const controller = new AbortController();
  const expire = (after: number) => {
    const message = `The ${field} was interrupted after ${formatDuration(after)}, the limit of spec.timeouts.${field}.`;
    controller.abort(new Failure('TimedOut', message));
  };
  const timer = ms ? setTimeout(expire, timerDelay(ms), ms) : undefined;
  return { signal: controller.signal, clear: () => clearTimeout(timer) };
}

function failure(context: Context, error: unknown): Outcome {
  let problem = problemOf(namingFolder(error, context.host.workDir), context);
  const blob = context.job.kind !== 'state' && !isPreview(context) && unsaved(context);
  if (blob && problem.reason !== 'LockHeld') {
    const kept = `nigari keeps that state${blob.at ? ` in the Secret ${blob.at.join(', ')}` : ''}`;
    const next = problem.reason === 'StateNotSaved' ? '' : ', and pushes it once the backend is back';
    problem = {
      reason: 'StateNotSaved',
      message: `An apply could not save state. ${kept}${next}.\n${problem.message}`,
    };
  }
  const message = context.redact(problem.message);
  context.host.log(`Error: ${message}`);
  return { type: 'failed', ...problem, message, began: context.began };
}

/** Whether infrastructure and state now go with this job's inputs. */
function comeIntoForce({ job, findings, strayed }: Context, outcome: Outcome): boolean {
  if (outcome.type === 'failed') return outcome.began;
  if (job.kind === 'state') return findings.state !== undefined;
  return outcome.type === 'applied' || (outcome.type === 'no-changes' && !strayed);
}
