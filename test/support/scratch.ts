// Runners, engines and git's helpers outlive the process that started them, and go on writing to its folders.
import { readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/** The processes that were started for a scratch folder: they work in it, or their environment names it. */
export function startedFor(dir: string): number[] {
  // Only unit tests run on other systems, and they leave no process behind.
  if (process.platform !== 'linux') return [];
  const belongs = (pid: number) => {
    try {
      return `${readlinkSync(`/proc/${pid}/cwd`)}\0${readFileSync(`/proc/${pid}/environ`)}`.includes(dir);
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  };
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && pid !== process.pid && belongs(pid));
}

/** Whether the process was there to be killed. */
export function kill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

/** Ends the folder's processes and removes it. One that was just forking or dying can still write, hence the rounds. */
export async function removeScratch(dir: string): Promise<void> {
  for (let round = 0; ; round++) {
    const left = startedFor(dir).filter(kill);
    try {
      if (left.length) throw new Error(`Processes ${left.join(', ')} do not end in ${dir}`);
      return rmSync(dir, { recursive: true, force: true });
    } catch (error) {
      if (round === 1000) throw error;
      await setTimeout(20);
    }
  }
}
