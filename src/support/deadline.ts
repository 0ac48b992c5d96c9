import { UserError } from './errors.ts';
import { timerDelay } from './time.ts';

interface Deadline {
  signal?: AbortSignal;
  timeoutMs: number;
  /** How the message about a timeout begins, and how it ends. */
  what: string;
  fix: string;
}

/** Gives `work` a signal that also aborts at the timeout. Once that has aborted, the call rejects with its reason. */
export async function withDeadline<T>(
  { signal, timeoutMs, what, fix }: Deadline,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const abort = () => stop.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  const expire = () => stop.abort(new UserError(`${what} timed out after ${timeoutMs / 1000}s. ${fix}`));
  const timer = setTimeout(expire, timerDelay(timeoutMs));
  try {
    return await work(stop.signal);
  } catch (error) {
    stop.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
    // Ends the requests that a failure left under way.
    stop.abort();
  }
}
