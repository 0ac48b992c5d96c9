// What a job has learnt about state. Unlike a step's result, it has to reach the ledger even if the job then fails or
// its runner is killed, so steps add to it as they go.

import type { JobResult } from '../../model/job.ts';
import type { StateReport } from '../../model/records/recovery.ts';

export type Reported = StateReport & Pick<JobResult, 'strayed' | 'unlocked' | 'versions'>;

export interface JobReport {
  current(): Readonly<Reported>;
  add(fields: Reported): void;
  /** Stores it outside the runner. */
  save(): Promise<void>;
}

export function createReport(store: (report: StateReport) => Promise<void>): JobReport {
  let reported: Reported = {};
  return {
    current: () => reported,
    add(fields) {
      reported = { ...reported, ...fields };
    },
    save() {
      // These go with the job's outcome.
      const { strayed, unlocked, versions, ...report } = reported;
      return store(report);
    },
  };
}
