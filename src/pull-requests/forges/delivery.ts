// Webhook requests of GitHub, GitLab, Gitea and Forgejo.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import { parseJson } from './client/http.ts';
import type { Delivery } from './forge.ts';

/** Events differ in their fields, and one that is absent or odd only makes a delivery less specific. */
const maybe = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const number = z.int().positive();

const hubPayload = z.object({
  repository: z.object({ full_name: z.string().min(1) }),
  pull_request: maybe(z.object({ number })),
  issue: maybe(z.object({ number, pull_request: maybe(z.object({})) })),
  is_pull: maybe(z.boolean()),
});

const labPayload = z.object({
  object_kind: maybe(z.string()),
  project: z.object({ path_with_namespace: z.string().min(1) }),
  object_attributes: maybe(z.object({ iid: number })),
  merge_request: maybe(z.object({ iid: number })),
});

/** Nothing, unless it is a forge's event about a repository. */
export function readDelivery(headers: Headers, body: Buffer): Delivery | undefined {
  if (headers.has('x-gitlab-event')) return fromGitLab(headers, body);
  const event = headers.get('x-forgejo-event') ?? headers.get('x-gitea-event') ?? headers.get('x-github-event');
  const payload = event ? hubPayload.safeParse(payloadOf(headers, body)).data : undefined;
  if (!event || !payload) return undefined;
  const { issue, is_pull, pull_request } = payload;
  const commented = event === 'issue_comment' && (is_pull || issue?.pull_request) ? issue : undefined;
  const pull = event.startsWith('pull_request') ? (pull_request ?? issue) : commented;
  const signatures = [
    /^sha256=(.*)$/.exec(headers.get('x-hub-signature-256') ?? '')?.[1],
    headers.get('x-gitea-signature'),
    headers.get('x-forgejo-signature'),
  ];
  return {
    repository: payload.repository.full_name,
    about: about(event === 'push', pull?.number),
    signedWith(secret) {
      const expected = createHmac('sha256', secret).update(body).digest('hex');
      return secret !== '' && signatures.some((signature) => same(Buffer.from(signature ?? ''), expected));
    },
  };
}

function fromGitLab(headers: Headers, body: Buffer): Delivery | undefined {
  const payload = labPayload.safeParse(payloadOf(headers, body)).data;
  if (!payload) return undefined;
  const kind = payload.object_kind;
  const pull =
    kind === 'merge_request' ? payload.object_attributes : kind === 'note' ? payload.merge_request : undefined;
  // A header's text has one character for each byte.
  const token = Buffer.from(headers.get('x-gitlab-token') ?? '', 'latin1');
  return {
    repository: payload.project.path_with_namespace,
    about: about(kind === 'push' || kind === 'tag_push', pull?.iid),
    signedWith: (secret) => secret !== '' && same(token, secret),
  };
}

function payloadOf(headers: Headers, body: Buffer): unknown {
  const form = /^application\/x-www-form-urlencoded\b/i.test(headers.get('content-type') ?? '');
  return parseJson(form ? (new URLSearchParams(body.toString()).get('payload') ?? '') : body.toString());
}

const about = (push: boolean, number?: number): Delivery['about'] =>
  push ? { type: 'push' } : number ? { type: 'pull', number } : { type: 'other' };

/** Compares digests, so that not even the length shows in the time taken. */
function same(given: Buffer, expected: string): boolean {
  const digest = (value: Buffer | string) => createHash('sha256').update(value).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
