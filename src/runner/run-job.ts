// One job from start to end. Whatever goes wrong becomes its result.

import { setMaxListeners } from 'node:events';
import { isPreview, type Job, type JobInputs, type JobResult, lostResult, type Outcome } from '../model/job.ts';
import { Failure } from '../model/problem.ts';
import { type BlobRef, toPrivateBlob } from '../model/records/blobs.ts';
import { messageOf, namingFolder } from '../support/errors.ts';
import { formatDuration, timerDelay } from '../support/time.ts';
import { findEngine } from './engine/setup.ts';
import { failedOutcome } from './failure.ts';
import { dropGenerated } from './hooks/generated.ts';
import type { RunnerHost } from './host.ts';
import { runApply } from './jobs/apply.ts';
import { runPlan } from './jobs/plan.ts';
import { runPreview } from './jobs/preview.ts';
import { runStateJob } from './jobs/state/state.ts';
import { dropJournals } from './recovery/lost/journal.ts';
import type { Reported } from './recovery/report.ts';
import { createServices, type Services, withDriver } from './services.ts';
import { type JobValue, recallSecrets } from './steps.ts';
import { withDecrypted } from './workspace/decryption.ts';
import { removePlaced } from './workspace/placed-files.ts';
import { dropPreviewFolder, inPreviewFolder, recoverOwnFolder } from './workspace/preview-folder.ts';

export async function runJob(job: Job, host: RunnerHost): Promise<JobResult> {
  const startedAt = Date.now();
  try {
    recoverOwnFolder(host);
    if (isPreview(job)) return await inPreviewFolder(host, (inner) => runIn(job, inner, startedAt));
    if (job.kind === 'plan' && !job.previewed) dropPreviewFolder(host);
  } catch (error) {
    const message = messageOf(namingFolder(error, host.workDir));
    return lostResult({ reason: 'ReconciliationFailed', message }, false, Date.now());
  }
  return runIn(job, host, startedAt);
}

async function runIn(job: Job, host: RunnerHost, startedAt: number): Promise<JobResult> {
  const limit = timeLimit(job);
  const ending = new AbortController();
  // Each large output of the engine listens for it.
  setMaxListeners(0, ending.signal);
  const services = createServices(job, host, AbortSignal.any([host.signal, limit.signal]), ending.signal);
  const { inputs, ...value } = await runSteps(services);
  for (const driver of services.drivers) await driver.close?.().catch(() => {});
  limit.clear();
  ending.abort();

  const { outcome } = value;
  const reported = services.report.current();
  cleanUp(host, reported);
  const takesLock = job.kind === 'apply' || (job.kind === 'plan' && job.options.lockPlan);
  return {
    ...reported,
    ...value,
    // An apply's result must be recorded even if its inputs cannot be stored.
    inputs: comeIntoForce(job, reported, outcome)
      ? await host.blobs
          .put('inputs', toPrivateBlob(job.salt, { ...inputs, phaseEnv: undefined, phaseSecrets: undefined }))
          .catch(() => undefined)
      : undefined,
    leftLock: services.locks.left(),
    hadLock: takesLock && outcome.type !== 'failed' && outcome.type !== 'stale',
    timings: services.timer.timings(),
    timeline: { startedAt, phases: services.timer.phases() },
    finishedAt: Date.now(),
  };
}

/** The `inputs` that it returns name the engine that really ran. */
async function runSteps(services: Services): Promise<JobValue & { masks?: BlobRef; inputs: JobInputs }> {
  const { job, host } = services;
  let { inputs } = job;
  let masks: BlobRef | undefined;
  try {
    const { varFiles, decrypted, phaseEnv } = await withDecrypted(services, inputs);
    masks = await recallSecrets(services);
    if (!job.recovery.doubt) dropJournals(host);
    inputs = { ...inputs, engine: await findEngine(services) };
    return { ...(await runKind(services, { ...inputs, varFiles, decrypted, phaseEnv })), masks, inputs };
  } catch (error) {
    return { outcome: failedOutcome(services, error), masks, inputs };
  }
}

function runKind(services: Services, inputs: JobInputs): Promise<JobValue> {
  const { job } = services;
  if (job.kind === 'state') return runStateJob(withDriver({ ...services, job }, inputs));
  if (job.kind === 'apply') return runApply(withDriver({ ...services, job }, inputs));
  return (job.preview ? runPreview : runPlan)(withDriver({ ...services, job }, inputs));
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

/** Removes the files that hold secrets. */
function cleanUp(host: RunnerHost, { doubt }: Reported): void {
  try {
    removePlaced(host);
    dropGenerated(host);
    // The report now has all that the journal could tell about lost resources.
    if (doubt !== undefined) dropJournals(host);
  } catch {
    // The job's result matters more, and the next job removes them.
  }
}

/** Whether infrastructure and state now go with this job's inputs. */
function comeIntoForce(job: Job, { state, strayed }: Reported, outcome: Outcome): boolean {
  if (outcome.type === 'failed') return outcome.began;
  if (job.kind === 'state') return state !== undefined;
  return outcome.type === 'applied' || (outcome.type === 'no-changes' && !strayed);
}
