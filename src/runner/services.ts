// What the steps of a job are given. Steps return their results; only the log, the timer and the report add to anything.

import { keepsStateLocally } from '../engine/cli/backend.ts';
import type { Driver } from '../engine/driver.ts';
import { openDriver } from '../engine/drivers.ts';
import { isPreview, type Job, type JobInputs } from '../model/job.ts';
import type { RunnerHost } from './host.ts';
import { createOutput, type JobOutput } from './output/output.ts';
import { createTimer, type Timer } from './output/timer.ts';
import { withPlannedInputs } from './planned/driver.ts';
import { type LockWatch, watchLocks } from './recovery/lock-watch.ts';
import type { JobReport } from './recovery/report.ts';
import { createReport } from './recovery/report.ts';
import { environmentWithFiles } from './workspace/environment.ts';
import { place } from './workspace/placed-files.ts';

export interface Services<J extends Job = Job> {
  readonly job: J;
  readonly host: RunnerHost;
  /** Aborted when the job is cancelled or its time is up. */
  readonly signal: AbortSignal;
  /** Aborted once the job is over, which frees the files that hold the engine's large output. */
  readonly ended: AbortSignal;
  readonly output: JobOutput;
  readonly timer: Timer;
  readonly report: JobReport;
  readonly locks: LockWatch;
  /** Those that have been opened, and are closed when the job ends. */
  readonly drivers: Driver[];
}

/** The same, once the job's engine has been found. */
export interface EngineServices<J extends Job = Job> extends Services<J> {
  readonly driver: Driver;
}

export function createServices(job: Job, host: RunnerHost, signal: AbortSignal, ended: AbortSignal): Services {
  const timer = createTimer();
  const report = createReport(host.note);
  const locks = watchLocks((leftLock) => {
    report.add({ leftLock });
    // A dead pod's lock is known by the pod's name, and a file's lock ends with its process.
    if (!host.isPod && !keepsStateLocally(job.inputs.backend)) report.save().catch(() => {});
  });
  const output = createOutput(job, host, () => timer.phases().length);
  return { job, host, signal, ended, output, timer, report, locks, drivers: [] };
}

/** The services with a driver for these inputs, which take the place of the job's. */
export function withDriver<J extends Job>(services: Services<J>, inputs: JobInputs): EngineServices<J> {
  const { job, host, signal, ended, output, timer, locks } = services;
  const preview = isPreview(job);
  output.addSecrets(inputs.secrets);
  const driver = openDriver({
    object: job.object,
    inputs,
    options: job.options,
    preview,
    command: job.kind,
    asked: job.kind === 'plan' && job.asked,
    isPod: host.isPod,
    folders: host,
    kubeconfig: host.kubeconfig,
    processSettings: {
      env: environmentWithFiles(inputs, host),
      signal,
      ended,
      onStart: host.onEngineStart,
      watch: locks.watch,
      // A preview holds no lock, and the object's own work may be waiting for it to end.
      graceMs: preview ? 2000 : undefined,
    },
    log: output.log,
    addSecrets: output.addSecrets,
    timed: timer.timed,
    place: (file, content) => place(host, file, content),
    wrap: withPlannedInputs,
  });
  services.drivers.push(driver);
  return { ...services, job: { ...job, inputs }, driver };
}
