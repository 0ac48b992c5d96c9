// Notes in a run who approved and who cancelled it, and which jobs worked on it.

import type { Outcome } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import type { Approval, GivenApproval, Run } from '../../model/records/run.ts';
import { rolloutApprovals } from '../downstream/rollout.ts';

/** `now` is when the controller sees it. The approver's own clock may put it earlier than that, but not before the plan. */
export function withApprovalNoted(run: Run, { by, at: claimed }: GivenApproval, now?: number): Run {
  const { approvals = [] } = run;
  if (approvals.some((noted) => noted.by === by)) return run;
  const at = claimed === undefined ? now : Math.min(Math.max(claimed, run.startedAt), now ?? Number.POSITIVE_INFINITY);
  return { ...run, approvals: [...approvals, { by, at }] };
}

/** The run as its apply is claimed. */
export function applying(ledger: Ledger, waiting: Run, approval: Approval, now: number): Run {
  const { lastAttempt } = ledger;
  const own = (waiting.approvals ?? []).map(({ by }) => by);
  const others = rolloutApprovals(waiting, ledger).filter(({ by }) => !own.includes(by));
  const people = new Set([...(waiting.approvers ?? []), ...own]);
  const run = { ...waiting, rolloutApprovals: others.length ? others : undefined };
  return {
    ...run,
    result: 'applying',
    approval: approval.via === 'command' && run.approvals ? { ...approval, by: [...people].join(', ') } : approval,
    apply: { startedAt: now, first: lastAttempt ? undefined : true },
    cancelled: undefined,
  };
}

/** The ledger with the request to cancel its job noted in the claim. It is the same ledger if there is nothing to note. */
export function withCancelRequest(ledger: Ledger, { requests, canceller }: Terraform, now: number): Ledger {
  const { claim } = ledger;
  if (!claim || claim.cancelled || requests.cancel !== claim.id) return ledger;
  const by = canceller?.job === claim.id ? canceller.by : undefined;
  return { ...ledger, claim: { ...claim, cancelled: { by, at: now } } };
}

/** A job that had done its work before the request reached it was not cancelled. */
export const cancellationOf = (claim: Claim, outcome: Outcome): Run['cancelled'] =>
  outcome.type === 'failed' ? claim.cancelled : undefined;

const laterJobs = 5;

/** A run keeps the logs of its first job and of its last few. An apply that begins ends its run, so its log always stays. */
export function withJob(
  { jobs, applyJobs = [], omittedJobs = 0 }: Run,
  { id, kind }: Pick<Claim, 'id' | 'kind'>,
): Pick<Run, 'jobs' | 'applyJobs' | 'omittedJobs'> {
  const all = [...jobs, id];
  const kept = [...all.slice(0, 1), ...all.slice(1).slice(-laterJobs)];
  const applies = kept.filter((job) => (job === id ? kind === 'apply' : applyJobs.includes(job)));
  return {
    jobs: kept,
    applyJobs: applies.length ? applies : undefined,
    omittedJobs: omittedJobs + all.length - kept.length || undefined,
  };
}
