// One exchange with a forge: bounded in time and size, and never with another origin.
import type { z } from 'zod';
import { UserError } from '../../../support/errors.ts';
import { sendHttp } from '../../../support/http/client.ts';
import { HttpError } from '../../../support/http/errors.ts';
import type { HttpRequest } from '../../../support/http/request.ts';
import { shownUrl } from '../../../support/http/url.ts';

const timeoutMs = 30_000;
const maxBytes = 32 * 2 ** 20;

export type ForgeRequest = Pick<HttpRequest, 'method' | 'url' | 'headers' | 'body' | 'signal'>;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

export type Send = (request: ForgeRequest) => Promise<Reply>;

/** The forge answered with an error status. */
export class ForgeError extends UserError {
  constructor(
    readonly status: number,
    message: string,
    /** The forge's own message. */
    readonly detail: string,
  ) {
    super(message);
  }
}

/** For `catch`: turns an error with one of these statuses into undefined. */
export const ignore =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof ForgeError && statuses.includes(error.status))) throw error;
  };

/** A template tag for paths, in which each value stays one segment. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // URLs resolve dot segments however they are encoded.
  if (values.some((value) => /^\.{0,2}$/.test(String(value)))) {
    throw new UserError('A name that is empty, "." or ".." cannot be looked up on the forge.');
  }
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** It makes no retries: the next poll repeats a failed call, and rate-limit.ts honours Retry-After. */
export async function exchange(request: ForgeRequest): Promise<Reply> {
  try {
    const reply = await sendHttp({ ...request, timeoutMs, maxBytes, redirects: 'same-origin', gzip: true });
    return { status: reply.status, headers: reply.headers, text: reply.body.toString() };
  } catch (error) {
    throw error instanceof HttpError ? new UserError(describeFailure(error, request.url)) : error;
  }
}

function describeFailure({ failure, message }: HttpError, url: URL): string {
  if (failure.type === 'too-large') return `The reply to ${shownUrl(url)} is larger than ${maxBytes / 2 ** 20} MiB.`;
  if (failure.type === 'too-many-redirects')
    return `${url.origin} redirects ${url.pathname} too many times. Check apiUrl.`;
  if (failure.type === 'redirect-refused' && failure.to)
    return `${url.origin} redirects to ${failure.to.origin}. If that is the forge, set apiUrl to it.`;
  return `Could not reach ${url.origin} (${message}). Check apiUrl and the network.`;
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
    `The reply to ${shownUrl(url)} is not what this API should send${field ? ` at ${field}` : ''}. Check provider and apiUrl.`,
  );
}
