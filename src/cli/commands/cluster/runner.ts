import { runRunner } from '../../../kubernetes/worker/worker.ts';
import { keepRunnerSmall } from '../../../support/process.ts';
import { note } from '../../output/print.ts';

export async function runner(): Promise<void> {
  keepRunnerSmall();
  await runRunner(note);
  if (process.connected) process.disconnect();
}
