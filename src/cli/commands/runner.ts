import { runRunner } from '../../kubernetes/runner.ts';
import { note } from '../output.ts';

export async function runner(): Promise<void> {
  await runRunner(note);
  if (process.connected) process.disconnect();
}
