import { runRunner } from '../../../kubernetes/worker/worker.ts';
import { keepHeapSmall } from '../../../support/process/heap.ts';
import { note } from '../../output/print.ts';

export async function runner(): Promise<void> {
  keepHeapSmall();
  await runRunner(note);
  if (process.connected) process.disconnect();
}
