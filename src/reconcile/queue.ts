import { nameFromKey } from '../model/objects.ts';
import { timerDelay } from '../support/time.ts';

/** Runs `work` for each key that is added: never twice at once for a key, and again if it is added meanwhile. */
export function createQueue(parallel: number, work: (key: string) => Promise<void>, onDrained: () => void) {
  const waiting = new Set<string>();
  /** Keys that come many at a time, after a commit, a restart or a timer. Their namespaces take turns. */
  const batches = new Map<string, Set<string>>();
  const active = new Set<string>();
  const timers = new Map<string, NodeJS.Timeout>();
  let closed = false;

  function pump(): void {
    for (const key of waiting) {
      if (active.size >= parallel) return;
      if (!active.has(key)) start(key);
    }
    for (const [namespace, batch] of batches) {
      if (active.size >= parallel) return;
      const [key] = batch;
      batches.delete(namespace);
      if (key === undefined) continue;
      batch.delete(key);
      batches.set(namespace, batch);
      if (active.has(key)) waiting.add(key);
      else start(key);
    }
  }

  function start(key: string): void {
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

  function add(key: string): void {
    if (closed) return;
    batches.get(nameFromKey(key).namespace)?.delete(key);
    waiting.add(key);
    pump();
  }

  function addLast(key: string): void {
    if (closed || waiting.has(key)) return;
    const { namespace } = nameFromKey(key);
    batches.set(namespace, (batches.get(namespace) ?? new Set<string>()).add(key));
    pump();
  }

  return {
    add,
    addLast,
    /** Replaces the key's timer; with no time, it only clears it. */
    addAt(key: string, time: number | undefined): void {
      clearTimeout(timers.get(key));
      timers.delete(key);
      if (time !== undefined && !closed) timers.set(key, setTimeout(addLast, timerDelay(time - Date.now()), key));
    },
    /** Forgets the keys that wait in batches. */
    dropBatches: () => batches.clear(),
    depth: () => [...batches.values()].reduce((sum, batch) => sum + batch.size, waiting.size + active.size),
    close(): void {
      closed = true;
      waiting.clear();
      batches.clear();
      for (const timer of timers.values()) clearTimeout(timer);
    },
  };
}
