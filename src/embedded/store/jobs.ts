// A job's row: who runs it, whether its apply has begun, and its result.
import { cancelled, type JobState, lostResult } from '../../model/job.ts';
import { isRunning } from '../../support/process/identity.ts';
import type { Database } from './database.ts';

interface JobRow {
  runner: string;
  engine: string | null;
  began: number;
  cancelled: number;
  findings: string | null;
  result: string | null;
}

/** `orphan` is an engine that has outlived its runner. The job is not over until that has ended too. */
export function inspectJob(db: Database, id: string): JobState & { orphan?: string } {
  const read = () =>
    db.get<JobRow>('SELECT runner, engine, began, cancelled, findings, result FROM jobs WHERE id = ?', id);
  const first = read();
  if (first && !first.result && isRunning(first.runner))
    return { state: 'running', cancelled: Boolean(first.cancelled) };
  // The runner may have written more between that read and its end.
  const row = read();
  if (row?.result) return { state: 'ended', result: JSON.parse(row.result) };
  if (row?.engine && isRunning(row.engine))
    return { state: 'running', cancelled: Boolean(row.cancelled), orphan: row.engine };
  const problem = { reason: 'RunnerLost', message: 'The runner ended without a result.' } as const;
  const report = JSON.parse(row?.findings ?? '{}');
  return {
    state: 'ended',
    result: lostResult(row?.cancelled ? cancelled : problem, Boolean(row?.began), Date.now(), report),
  };
}
