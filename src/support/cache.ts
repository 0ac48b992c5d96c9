import { LRUCache } from 'lru-cache';

/** Options for an LRUCache of many entries. With `max`, it would take the memory for all of them at once. */
export const atMost = (entries: number) => ({ maxSize: entries, sizeCalculation: () => 1 });

/** Keeps answers by key, for `ttl` milliseconds. Those who ask at once share one answer, and a failure is not kept. */
export function remembering<T>({ max, ttl }: { max: number; ttl?: number }) {
  const answers = new LRUCache<string, Promise<T>>({ ...atMost(max), ttl });
  return (key: string, ask: () => Promise<T>): Promise<T> => {
    const known = answers.get(key);
    if (known) return known;
    const answer = ask();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
