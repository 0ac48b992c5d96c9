import { createQueue } from '../reconcile/queue.ts';

/** A queue of keys that can tell when it has got through those that it was given. */
export function createRefreshQueue(refresh: (key: string) => Promise<void>) {
  const waiting = new Map<string, () => void>();
  const unfinished = new Set<Promise<void>>();
  const queue = createQueue(4, work, () => {});

  async function work(key: string): Promise<void> {
    const finish = waiting.get(key);
    waiting.delete(key);
    await refresh(key).finally(finish);
  }

  function add(key: string): void {
    if (!waiting.has(key)) {
      const done = new Promise<void>((resolve) => waiting.set(key, resolve));
      unfinished.add(done);
      void done.then(() => unfinished.delete(done));
    }
    queue.add(key);
  }

  return {
    add,
    addAt: queue.addAt,
    close: queue.close,
    /** It does not wait for keys that are added later, since there may always be some. */
    caughtUp: (): Promise<unknown> => Promise.all(unfinished),
  };
}
