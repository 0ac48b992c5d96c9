import { LRUCache } from 'lru-cache';

/** Keeps answers by key, for `ttl` milliseconds. Those who ask at once share one answer, and a failure is not kept. */
export function remembering<T>(limits: { max: number; ttl?: number }) {
  const answers = new LRUCache<string, Promise<T>>(limits);
  return (key: string, ask: () => Promise<T>): Promise<T> => {
    const known = answers.get(key);
    if (known) return known;
    const answer = ask();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}

/** Remembers results by key, and drops the least recently used once their weights pass `capacity`. */
export function boundedCache<T>(capacity: number): (key: string, weight: number, compute: () => T) => T {
  const entries = new Map<string, { value: T; weight: number }>();
  let total = 0;
  return (key, weight, compute) => {
    const entry = entries.get(key) ?? { value: compute(), weight };
    if (!entries.delete(key)) total += weight;
    entries.set(key, entry);
    for (const [oldKey, old] of entries) {
      if (total <= capacity) break;
      entries.delete(oldKey);
      total -= old.weight;
    }
    return entry.value;
  };
}
