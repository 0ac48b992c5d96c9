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
