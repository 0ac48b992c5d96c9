import type { Run } from '../model/records/run.ts';
import { timestamp } from '../support/time.ts';
import type { Client, Details } from './client.ts';

/** A run as JSON output shows it. */
export function runJson({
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
}: Run) {
  return {
    number,
    result,
    cause,
    revision: stamp.revision,
    fingerprint: stamp.fingerprint,
    planId: plan?.id,
    destroy: stamp.destroy,
    counts: plan?.summary.counts,
    approvedBy: approval?.by,
    approvedVia: approval?.via,
    error,
    startedAt: timestamp(startedAt),
    finishedAt: finishedAt === undefined ? undefined : timestamp(finishedAt),
    timingsMs: timings,
    guardrails: plan?.guardrails?.verdicts ?? [],
    hold,
    warnings,
  };
}

/** Every run that is kept, newest first. */
export async function runsOf(client: Client, { object, ledger: { run } }: Details): Promise<Run[]> {
  return run ? [run, ...(await client.history(object)).filter(({ number }) => number < run.number)] : [];
}
