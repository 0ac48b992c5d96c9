// Which run and phase a job's log belongs to.
import type { Claim } from '../model/records/ledger.ts';
import type { Run } from '../model/records/run.ts';
import { beganApply } from '../plan/history/retention.ts';
import type { Details } from './client.ts';
import { jobsOf } from './runs.ts';

export interface JobTitle {
  job: string;
  /** Absent for a job that has made no run, or not yet. */
  run?: number;
  /** `check`: a plan that found nothing new. */
  phase: Claim['kind'] | 'check';
}

export const titlesOfRun = (details: Details, run: Run): JobTitle[] =>
  jobsOf(details, run).map((job, index, all) => {
    // Runs of earlier releases do not list their applies. One that began is their last job.
    const isApply = run.applyJobs?.includes(job) || (index > 0 && index === all.length - 1 && beganApply(run));
    return { job, run: run.number, phase: isApply ? 'apply' : 'plan' };
  });

/** For the jobs of `latestJobs`. */
export function latestTitles(details: Details): JobTitle[] {
  const { run, lastJob, lastJobKind = 'plan', claim } = details.ledger;
  const ofRun = run ? titlesOfRun(details, run) : [];
  const others: JobTitle[] = [];
  if (lastJob) others.push({ job: lastJob, phase: lastJobKind === 'plan' ? 'check' : lastJobKind });
  if (claim) others.push({ job: claim.id, phase: claim.kind });
  return [...ofRun, ...others.filter(({ job }) => !ofRun.some((title) => title.job === job))];
}
