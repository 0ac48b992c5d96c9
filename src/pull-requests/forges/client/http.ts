// One exchange with a forge: bounded in time and size, and never with another origin.
import type { z } from 'zod';
import { UserError } from '../../../support/errors.ts';

const timeoutMs = 30_000;
const maxReplyBytes = 32 * 2 ** 20;
const maxRedirects = 3;

export interface Outgoing {
  method: string;
  url: URL;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

export type Send = (request: Outgoing) => Promise<Reply>;

/** The forge answered with an error status. */
export class Refusal extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `catch`: turns refusals with one of these statuses into nothing. */
export const ignore =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof Refusal && statuses.includes(error.status))) throw error;
  };

/** A template tag for paths, in which each value stays one segment. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // URLs resolve dot segments however they are encoded.
  if (values.some((value) => /^\.{0,2}$/.test(String(value)))) {
    throw new UserError('A name that is empty, "." or ".." cannot be looked up on the forge.');
  }
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

export async function exchange({ url, method, headers, body, signal }: Outgoing): Promise<Reply> {
  signal?.throwIfAborted();
  // AbortSignal.any would leave something on the long-lived signal for each request.
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener('abort', abort);
  try {
    let target = url;
    for (let hop = 0; hop <= maxRedirects; hop++) {
      const options = { method, headers: { 'user-agent': 'nigari', ...headers }, body, signal: stop.signal };
      const response = await fetch(target, { ...options, redirect: 'manual' });
      const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get('location');
      if (!location) return { status: response.status, headers: response.headers, text: await readText(response, url) };
      await response.body?.cancel();
      target = new URL(location, target);
      if (target.origin !== url.origin) {
        throw new UserError(`${url.origin} redirects to ${target.origin}. If that is the forge, set apiUrl to it.`);
      }
    }
    throw new UserError(`${url.origin} redirects ${url.pathname} too many times. Check apiUrl.`);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof UserError) throw error;
    const reason = stop.signal.aborted ? `no answer in ${timeoutMs / 1000} s` : codeOf(error);
    throw new UserError(`Could not reach ${url.origin} (${reason}). Check apiUrl and the network.`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** Only the code, because the messages of fetch can quote a header's value. */
function codeOf(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Error && 'code' in cause ? String(cause.code) : 'the request failed';
}

async function readText(response: Response, url: URL): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxReplyBytes) {
      throw new UserError(`The reply to ${url.origin}${url.pathname} is larger than ${maxReplyBytes / 2 ** 20} MiB.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseReply<T>(schema: z.ZodType<T>, text: string, url: URL): T {
  const result = schema.safeParse(parseJson(text));
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join('.');
  throw new UserError(
    `The reply to ${url.origin}${url.pathname} is not what this API should send${field ? ` at ${field}` : ''}. Check provider and apiUrl.`,
  );
}
