// A lock says only on which host it was made, and when. To know ours from that of a person on the same machine, this
// notes the short time in which an engine makes its lock: from its start to its first line of output about anything else.
import { hostname } from 'node:os';
import type { EngineWatch } from '../../engine/cli/process.ts';
import type { DeadRunner } from '../../model/records/recovery.ts';

const beatMs = 250;
/** An engine makes its lock at once, even if it then waits for its turn. */
const longestMs = 10_000;
const beforeLock = /^$|^Acquiring state lock|^Initializing|"type":"(version|state_lock_acquire)"/;
const lockless = /^(show|state pull|force-unlock)\b/;

/** `onChange` gets each new estimate of that time, in case the runner is killed before it knows the end. */
export function watchLocks(onChange: (window: DeadRunner) => void) {
  let window: DeadRunner | undefined;
  let left: DeadRunner | undefined;
  let startedAt = 0;
  let timer: NodeJS.Timeout | undefined;

  function extendTo(to: number): void {
    window = { host: hostname(), from: startedAt, to };
    onChange(window);
  }

  function close(): void {
    if (!timer) return;
    clearInterval(timer);
    timer = undefined;
    // The lock's time is finer than a millisecond.
    extendTo(Date.now() + 1);
  }

  const watch: EngineWatch = {
    onStart(args) {
      [window, startedAt] = [undefined, Date.now()];
      if (lockless.test(args.join(' '))) return;
      extendTo(startedAt + 2 * beatMs);
      timer = setInterval(() => {
        if (Date.now() - startedAt > longestMs) close();
        else extendTo(Date.now() + 2 * beatMs);
      }, beatMs);
    },
    onLine(line) {
      if (timer && !beforeLock.test(line)) close();
    },
    onExit({ code, stderr }) {
      close();
      const refused = /Error acquiring the state lock.*Lock Info:/s.test(stderr);
      const failed = code !== 0 && code !== 2;
      if (window && !refused && (failed || stderr.includes('Error releasing the state lock'))) left = window;
    },
  };
  return {
    watch,
    startedAt: () => startedAt,
    /** The time of the last engine that may have ended without releasing its lock. */
    left: () => left,
  };
}

export type LockWatch = ReturnType<typeof watchLocks>;
