// The service allows each user 30 requests a second, and 30 listings of runs a minute.
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpReply } from '../../support/http/request.ts';
import { retryAfterMs, shortMaxWaitMs } from '../../support/http/retry.ts';

/** The job for which requests are made. */
export interface Waiter {
  signal: AbortSignal;
  log(line: string): void;
}

/** How long one request may wait in all. Many runners may share a limit, so one reset need not be enough. */
const maxTotalWaitMs = 600_000;
/** Keeps runners that were told the same time from asking at the same instant. */
const jitterMs = 300;

/** The wait that a reply asks for. `X-RateLimit-Reset` holds the seconds that are left, with a fraction. */
export function askedWaitMs(reply: Pick<HttpReply, 'status' | 'headers'>): number | undefined {
  const reset = reply.headers['x-ratelimit-reset'] ?? '';
  return reply.status === 429 && /^\d+(\.\d+)?$/.test(reset) ? Math.ceil(Number(reset) * 1000) : retryAfterMs(reply);
}

/** Sends a request again each time that the limit is reset. A job that is stopped gets the refusal, and can clean up. */
export async function withinRateLimit(send: () => Promise<HttpReply>, { signal, log }: Waiter): Promise<HttpReply> {
  for (let waitedMs = 0; ; ) {
    const reply = await send();
    const askedMs = reply.status === 429 ? askedWaitMs(reply) : undefined;
    if (askedMs === undefined) return reply;
    const waitMs = Math.max(askedMs, 1000) + Math.random() * jitterMs;
    waitedMs += waitMs;
    if (waitedMs > maxTotalWaitMs || signal.aborted) return reply;
    if (askedMs > shortMaxWaitMs)
      log(`Waiting ${Math.ceil(askedMs / 1000)} s for the rate limit of ${reply.url.host}.`);
    await sleep(waitMs, undefined, { signal }).catch(() => {});
    if (signal.aborted) return reply;
  }
}
