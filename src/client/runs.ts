import type { Run } from '../model/records/run.ts';
import { withApprover } from '../plan/approval/approval.ts';
import { beganApply, isRepeatedBy, omittedFrom, placesOf } from '../plan/history/retention.ts';
import { samePlan } from '../plan/plan-id.ts';
import { optionalTimestamp, timestamp } from '../support/time.ts';
import type { Client, Details } from './client.ts';

/** An approval that no command gave has the time at which the controller acted on it. */
function approversJson({ approvals = [], rolloutApprovals = [], approvers = [], approval, apply }: Run) {
  const untimed = approvers
    .filter((by) => !approvals.some((noted) => noted.by === by))
    .map((by) => ({ by, at: undefined }));
  const people = [
    ...rolloutApprovals.map((person) => ({ ...person, via: 'rollout' as const })),
    ...[...untimed, ...approvals].map((person) => ({ ...person, via: 'command' as const })),
  ];
  const isListed = (approval?.via === 'command' || approval?.via === 'rollout') && people.length > 0;
  const other = approval && !isListed ? [{ ...approval, at: apply?.startedAt }] : [];
  return [...people, ...other].map(({ by, via, at }) => ({ by, via, at: optionalTimestamp(at) }));
}

/** Who did what to a run, and when. */
function attributionJson(run: Run) {
  const { result, cancelled, repeats, finishedAt } = run;
  const apply = beganApply(run) ? run.apply : undefined;
  return {
    approvers: approversJson(run),
    applyStartedAt: optionalTimestamp(apply?.startedAt),
    appliedAt: result === 'applied' ? optionalTimestamp(finishedAt) : undefined,
    firstApply: apply?.first,
    cancelledBy: cancelled?.by,
    cancelledAt: optionalTimestamp(cancelled?.at),
    repeats: repeats && { ...repeats, firstAt: timestamp(repeats.firstAt) },
  };
}

/** A run as JSON output shows it. */
export function runJson(run: Run) {
  const {
    number,
    result,
    cause,
    stamp,
    plan,
    approval,
    error,
    startedAt,
    finishedAt,
    timings,
    hold,
    warnings = [],
  } = run;
  return {
    number,
    result,
    cause,
    revision: stamp.revision,
    includedRevisions: stamp.includedRevisions,
    fingerprint: stamp.fingerprint,
    planId: plan?.id,
    destroy: stamp.destroy,
    partial: run.partial,
    superseded: run.replaces,
    counts: plan?.summary.counts,
    approvedBy: approval?.by,
    approvedVia: approval?.via,
    rollout: run.rollout,
    ...attributionJson(run),
    error,
    startedAt: timestamp(startedAt),
    finishedAt: optionalTimestamp(finishedAt),
    timingsMs: timings,
    guardrails: plan?.guardrails?.verdicts ?? [],
    hold,
    warnings,
  };
}

/** Every run that is kept, newest first. */
export function joinRuns(
  { ledger, approval, retired }: Pick<Details, 'ledger' | 'approval' | 'retired'>,
  history: Run[],
): Run[] {
  const { run } = withApprover(ledger, approval);
  if (!run) return [];
  const earlier = history.filter(({ number }) => number < run.number && number !== retired?.number);
  return [run, ...(retired ? [retired] : []), ...earlier];
}

export const runsOf = async (client: Client, details: Details): Promise<Run[]> =>
  details.ledger.run ? joinRuns(details, await client.history(details.object)) : [];

/** The runs that history lists, and how many others it no longer has. */
export async function historyOf(client: Client, details: Details) {
  const runs = placesOf(await runsOf(client, details));
  return { runs, omitted: omittedFrom(runs) };
}

export const historyJson = ({ runs, omitted }: { runs: Run[]; omitted: number }) => ({
  items: runs.map(runJson),
  ...(omitted ? { truncated: true, omitted } : {}),
});

/** The run of that number. For a try of a repeated failure that is not kept, it is the run that stands for it. */
export function numberedRun(runs: Run[], number: number): Run | undefined {
  const own = runs.find((run) => run.number === number);
  // Failures to plan may lie between the tries, so a missing number is known to be a try only where there are none.
  const hasNoGaps = ({ number: last, repeats }: Run) => repeats?.count === last - (repeats?.firstRun ?? 0) + 1;
  return own ?? runs.find((run) => hasNoGaps(run) && isRepeatedBy({ ...run, number }, run));
}

/** A plan that was superseded can come back under the same ID, so the run that applied it goes first. */
export function runWithPlan(runs: Run[], id: string): Run | undefined {
  const found = runs.filter(({ plan }) => plan && (plan.id === id || samePlan(plan.id, id)));
  return found.find(beganApply) ?? found[0];
}

/** The jobs whose logs belong to a run, with its apply while that is under way. */
export const jobsOf = ({ ledger: { claim, run: latest } }: Details, run: Run): string[] =>
  run.number === latest?.number && claim?.kind === 'apply' ? [...run.jobs, claim.id] : run.jobs;
