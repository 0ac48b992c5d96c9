// What the forges share in reading a webhook's request.
import { createHmac } from 'node:crypto';
import * as z from 'zod';
import { safeEqual } from '../../support/hash.ts';
import { parseJson } from './client/http.ts';
import type { Delivery } from './forge.ts';

/** Events differ in their fields, so one that is absent or malformed does not make the whole delivery unreadable. */
export const lenient = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);

export const pullNumber = z.int().positive();

/** The JSON of a request's body, or of its form field `payload`. */
export function payloadOf(headers: Headers, body: Buffer): unknown {
  const isForm = /^application\/x-www-form-urlencoded\b/i.test(headers.get('content-type') ?? '');
  return parseJson(isForm ? (new URLSearchParams(body.toString()).get('payload') ?? '') : body.toString());
}

export function subjectOf(isPush: boolean, pull?: number): Delivery['about'] {
  if (isPush) return { type: 'push' };
  return pull ? { type: 'pull', number: pull } : { type: 'other' };
}

/** Whether one of the signatures is the body's HMAC, in hex. */
export const signedByAny = (signatures: (string | null | undefined)[], body: Buffer) => (secret: string) => {
  const expected = createHmac('sha256', secret).update(body).digest('hex');
  return secret !== '' && signatures.some((signature) => safeEqual(signature ?? '', expected));
};

export const sha256In = (header: string | null) => /^sha256=(.*)$/.exec(header ?? '')?.[1];

const githubPayload = z.object({
  repository: z.object({ full_name: z.string().min(1) }),
  pull_request: lenient(z.object({ number: pullNumber })),
  issue: lenient(z.object({ number: pullNumber, pull_request: lenient(z.object({})) })),
  is_pull: lenient(z.boolean()),
});

/** Reads GitHub's format, which other forges use too. `signatureHeaders` may hold the body's HMAC as bare hex. */
export function readGitHubFormat(
  event: string | null,
  headers: Headers,
  body: Buffer,
  signatureHeaders: string[] = [],
): Delivery | undefined {
  const payload = event ? githubPayload.safeParse(payloadOf(headers, body)).data : undefined;
  if (!event || !payload) return undefined;
  const { issue, is_pull, pull_request } = payload;
  const commented = event === 'issue_comment' && (is_pull || issue?.pull_request) ? issue : undefined;
  const pull = event.startsWith('pull_request') ? (pull_request ?? issue) : commented;
  const signatures = [
    sha256In(headers.get('x-hub-signature-256')),
    ...signatureHeaders.map((name) => headers.get(name)),
  ];
  return {
    repository: payload.repository.full_name,
    // A merge group is a new branch.
    about: subjectOf(event === 'push' || event === 'merge_group', pull?.number),
    signedWith: signedByAny(signatures, body),
  };
}
