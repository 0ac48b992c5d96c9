// Slows the guessing of tokens.

import { LRUCache } from 'lru-cache';
import { atMost } from '../../support/cache.ts';
import { sha256 } from '../../support/hash.ts';
import { type Context, refusal } from '../http.ts';

const burst = 20;
const costMs = 1000;
/** A token of this length is taken to be beyond guessing. */
const strongTokenLength = 32;

export function throttled<T>(check: (token: string) => Promise<T | undefined>) {
  /** By address: the time at which the penalty for its wrong tokens ends. */
  const debts = new LRUCache<string, number>(atMost(10_000));
  const accepted = new LRUCache<string, true>(atMost(10_000));

  return async (c: Context, token: string): Promise<T | undefined> => {
    const hash = sha256(token);
    // Behind a proxy everybody has one address, and a guesser should not shut out clients that are at work.
    if (accepted.get(hash)) {
      const known = await check(token);
      if (!known) accepted.delete(hash);
      return known;
    }
    const address = c.env.incoming.socket.remoteAddress ?? '';
    const debt = Math.max(debts.get(address) ?? 0, Date.now()) + costMs;
    if (debt > Date.now() + burst * costMs) {
      c.env.outgoing.setHeader('retry-after', costMs / 1000);
      throw refusal(429, 'Too many wrong tokens. Try again in a moment.');
    }
    // Charged first, so that guesses made side by side count too.
    debts.set(address, debt);
    const found = await check(token);
    if (!found) return undefined;
    debts.set(address, (debts.get(address) ?? 0) - costMs);
    if (token.length >= strongTokenLength) accepted.set(hash, true);
    return found;
  };
}
