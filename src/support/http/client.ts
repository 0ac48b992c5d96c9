// The client for all outgoing HTTP calls, except those to the Kubernetes API. docs/network.md describes its behaviour.
import { timerDelay } from '../time.ts';
import { HttpError } from './errors.ts';
import { followRedirects } from './redirects.ts';
import type { HttpReply, HttpRequest } from './request.ts';
import { withRetries } from './retry.ts';

/** Returns a reply of any status. Without one, it throws an `HttpError`, or the reason of the request's signal. */
export function sendHttp(request: HttpRequest): Promise<HttpReply> {
  const { method, retries = 0, maxWaitMs, askedWaitMs, signal } = request;
  const idempotent = method !== 'POST' && method !== 'PATCH';
  return withRetries({ retries, idempotent, maxWaitMs, askedWaitMs, signal }, () => attempt(request));
}

async function attempt(request: HttpRequest): Promise<HttpReply> {
  // Loaded here, so that a command that makes no call does not load undici.
  const { exchange } = await import('./exchange.ts');
  const { url, signal, timeoutMs } = request;
  signal?.throwIfAborted();

  // AbortSignal.any would leave a reference on a long-lived signal for each request.
  const stop = new AbortController();
  const cancel = () => stop.abort(signal?.reason);
  const expire = (ms: number) => stop.abort(new HttpError(`no answer in ${ms / 1000} s`, { type: 'timeout' }, url));
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timerDelay(timeoutMs), timeoutMs);
  signal?.addEventListener('abort', cancel);
  try {
    return await followRedirects({ ...request, signal: stop.signal }, exchange);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}
