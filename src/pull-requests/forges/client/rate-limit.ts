import { LRUCache } from 'lru-cache';
import { retryAfterMs, serverTime } from '../../../support/http/retry.ts';
import { RateLimited } from '../forge.ts';
import { exchange, type Reply, type Send } from './http.ts';

const minute = 60_000;

/** A limit belongs to the account, so it holds for every repository that is opened with it. */
const pauses = new LRUCache<string, number>({ max: 1000 });

/** Sends nothing while the account's rate limit is used up. */
export function limitedSend(account: string): Send {
  return async (request) => {
    const paused = pauses.get(account) ?? 0;
    if (Date.now() < paused) throw new RateLimited(paused);
    const reply = await exchange(request);
    const isUsedUp = header(reply, 'remaining') === '0';
    const refused = isLimited(reply, isUsedUp);
    // Azure DevOps asks for a pause before it begins to refuse.
    if (refused || isUsedUp || retryAfterMs(reply)) {
      const until = Math.max(Date.now() + waitOf(reply, isUsedUp), pauses.get(account) ?? 0);
      pauses.set(account, until);
      if (refused) throw new RateLimited(until);
    }
    return reply;
  };
}

const header = ({ headers }: Reply, name: string) => headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`];

function isLimited({ status, headers, text }: Reply, isUsedUp: boolean): boolean {
  if (status === 403) return isUsedUp || 'retry-after' in headers || /rate limit/i.test(text);
  return status === 429 || (status === 503 && 'retry-after' in headers);
}

function waitOf(reply: Reply, isUsedUp: boolean): number {
  const reset = Number(header(reply, 'reset')) * 1000;
  // Bitbucket Cloud gives the seconds that are left, and the others a time.
  const untilReset = reset <= 60 * minute ? reset : reset - serverTime(reply);
  const waits = [retryAfterMs(reply) ?? Number.NaN, isUsedUp ? untilReset : Number.NaN].filter(Number.isFinite);
  // GitHub asks for a minute's pause when it names no time. No forge has a window of more than an hour.
  return waits.length ? Math.min(Math.max(...waits, 1000), 60 * minute) : minute;
}
