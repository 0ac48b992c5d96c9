// undici's retry interceptor does not fit: its wait cannot be cancelled, and it shortens a long Retry-After to its
// limit, so that it asks again before the server allows it.
import { setTimeout as sleep } from 'node:timers/promises';
import { HttpError, isCertificateCode, isProtocolCode } from './errors.ts';
import type { HttpReply } from './request.ts';

/** A reply that asks for a longer wait is returned to the caller, which has its own schedule for trying again. */
const defaultMaxWaitMs = 30_000;

/** For calls that cannot be cancelled, so that their waits do not hold up a stop for long. */
export const shortMaxWaitMs = 3000;

export interface RetryPolicy {
  retries: number;
  /** Whether it does no harm if the server gets the request twice. If not, only a 429 is retried. */
  idempotent: boolean;
  signal?: AbortSignal;
  /** The longest wait before a retry. */
  maxWaitMs?: number;
  /** The wait that a reply asks for. Default: that of `Retry-After`. */
  askedWaitMs?(reply: HttpReply): number | undefined;
  wait?(ms: number): Promise<void>;
}

/** Returns the last reply, or throws the last error. */
export async function withRetries(
  {
    retries,
    idempotent,
    signal,
    maxWaitMs = defaultMaxWaitMs,
    askedWaitMs = retryAfterMs,
    wait = (ms) => sleep(ms, undefined, { signal }),
  }: RetryPolicy,
  attempt: () => Promise<HttpReply>,
): Promise<HttpReply> {
  for (let retry = 0; retry < retries; retry++) {
    let waitMs = 300 * 3 ** retry;
    try {
      const reply = await attempt();
      waitMs = Math.max(waitMs, askedWaitMs(reply) ?? 0);
      const isRetryable = reply.status === 429 || (idempotent && reply.status >= 500);
      if (!isRetryable || waitMs > maxWaitMs) return reply;
    } catch (error) {
      if (!idempotent || !isTransient(error)) throw error;
    }
    await wait(waitMs).catch(() => signal?.throwIfAborted());
  }
  return attempt();
}

function isTransient(error: unknown): boolean {
  if (!(error instanceof HttpError)) return false;
  const { failure } = error;
  if (failure.type === 'connection') return !isCertificateCode(failure.code) && !isProtocolCode(failure.code);
  return failure.type === 'timeout' || (failure.type === 'proxy-refused' && failure.status >= 500);
}

type WithHeaders = Pick<HttpReply, 'headers'>;

/** The wait that a reply asks for, in seconds or as a date. */
export function retryAfterMs(reply: WithHeaders): number | undefined {
  const value = reply.headers['retry-after'] ?? '';
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - serverTime(reply);
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** The time of a reply by the server's clock, which may differ from ours. */
export const serverTime = ({ headers }: WithHeaders): number => Date.parse(headers.date ?? '') || Date.now();
