import { timerDelay } from '../model/duration.ts';

/** Runs `work` for each key that is added: never twice at once for a key, and again if it is added meanwhile. */
export function createQueue(parallel: number, work: (key: string) => Promise<void>, onDrained: () => void) {
  const waiting = new Set<string>();
  const active = new Set<string>();
  const timers = new Map<string, NodeJS.Timeout>();
  let closed = false;

  function pump(): void {
    for (const key of waiting) {
      if (active.size >= parallel) return;
      if (active.has(key)) continue;
      waiting.delete(key);
      active.add(key);
      // Through the event loop, so that a long queue does not keep signals and runners waiting.
      setImmediate(async () => {
        if (!closed) await work(key);
        active.delete(key);
        pump();
        if (!active.size) onDrained();
      });
    }
  }

  function add(key: string): void {
    if (closed) return;
    waiting.add(key);
    pump();
  }

  return {
    add,
    /** Replaces the key's timer; with no time, it only clears it. */
    addAt(key: string, time: number | undefined): void {
      clearTimeout(timers.get(key));
      timers.delete(key);
      if (time !== undefined && !closed) timers.set(key, setTimeout(add, timerDelay(time - Date.now()), key));
    },
    depth: () => waiting.size + active.size,
    close(): void {
      closed = true;
      waiting.clear();
      for (const timer of timers.values()) clearTimeout(timer);
    },
  };
}
