// Times the phases of a job.

import { type PhaseTime, timelineLimit } from '../../model/job.ts';
import type { Timings } from '../../model/records/run.ts';

export function createTimer() {
  const timings: Timings = {};
  const phases: PhaseTime[] = [];

  async function timed<T>(name: string, work: () => Promise<T>): Promise<T> {
    const [startedAt, start] = [Date.now(), performance.now()];
    let failed: true | undefined;
    try {
      return await work();
    } catch (error) {
      failed = true;
      throw error;
    } finally {
      timings[name] = (timings[name] ?? 0) + Math.round(performance.now() - start);
      if (phases.length < timelineLimit) phases.push({ name, startedAt, finishedAt: Date.now(), failed });
    }
  }

  return { timed, timings: () => ({ ...timings }), phases: () => [...phases] };
}

export type Timer = ReturnType<typeof createTimer>;
