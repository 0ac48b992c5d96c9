// Delivers to the archive beside the loop, which never waits for it, and retries for as long as that fails.
import { messageOf } from '../support/errors.ts';
import { type ArchiveHome, deliver } from './delivery.ts';

export interface ArchiverOptions {
  /** Whether this process is the one to write. Default: it is. */
  active?(): boolean;
  onProblem(message: string): void;
  onRecovery(message: string): void;
}

const tickMs = 1000;
/** Another process may leave runs in the spool. */
const idleMs = 60_000;
const reminderMs = 600_000;
const retryMs = (failures: number) => Math.min(500 * 2 ** failures, 15_000);

export function startArchiver(home: ArchiveHome, { active = () => true, onProblem, onRecovery }: ArchiverOptions) {
  let running: Promise<void> | undefined;
  let dueAt = 0;
  let failures = 0;
  let told: { waiting?: number; at: number } | undefined;

  async function report(error: unknown): Promise<void> {
    const waiting = (await home.spool.ids().catch(() => undefined))?.length;
    if (told && told.waiting === waiting && performance.now() - told.at < reminderMs) return;
    told = { waiting, at: performance.now() };
    const cause = messageOf(error).replace(/\.?$/, '.');
    const kept = waiting ? ` ${waiting === 1 ? '1 run waits' : `${waiting} runs wait`} for it.` : '';
    onProblem(`Cannot write to the archive ${home.location()}: ${cause}${kept}`);
  }

  async function attempt(): Promise<void> {
    dueAt = performance.now() + idleMs;
    try {
      await deliver(home);
      if (failures) onRecovery(`The archive ${home.location()} is up to date again.`);
      [failures, told] = [0, undefined];
    } catch (error) {
      failures += 1;
      dueAt = performance.now() + retryMs(failures);
      await report(error);
    }
  }

  function tick(): void {
    if (!active()) dueAt = 0;
    else if (!running && performance.now() >= dueAt) {
      running = attempt().finally(() => {
        running = undefined;
      });
    }
  }
  const timer = setInterval(tick, tickMs).unref();
  tick();

  return {
    /** Says that the spool has a new run. */
    wake(): void {
      dueAt = 0;
      tick();
    },
    /** Makes a last attempt, unless one fails meanwhile. It returns whether the archive is up to date. */
    async finish(): Promise<boolean> {
      clearInterval(timer);
      const before = failures;
      await running;
      if (failures <= before) await attempt();
      return failures === 0;
    },
  };
}
