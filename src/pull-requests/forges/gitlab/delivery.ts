import * as z from 'zod';
import { safeEqual } from '../../../support/hash.ts';
import { lenient, payloadOf, pullNumber, subjectOf } from '../delivery.ts';
import type { Delivery } from '../forge.ts';

const payloadSchema = z.object({
  object_kind: lenient(z.string()),
  project: z.object({ path_with_namespace: z.string().min(1) }),
  object_attributes: lenient(z.object({ iid: pullNumber })),
  merge_request: lenient(z.object({ iid: pullNumber })),
});

export function readGitLabDelivery(headers: Headers, body: Buffer): Delivery | undefined {
  const payload = headers.has('x-gitlab-event') ? payloadSchema.safeParse(payloadOf(headers, body)).data : undefined;
  if (!payload) return undefined;
  const kind = payload.object_kind;
  // A new pipeline needs the statuses again.
  const concerned = kind === 'note' || kind === 'pipeline' ? payload.merge_request : undefined;
  const pull = kind === 'merge_request' ? payload.object_attributes : concerned;
  // Headers are decoded as Latin-1, so this gives back the bytes that GitLab sent.
  const token = Buffer.from(headers.get('x-gitlab-token') ?? '', 'latin1');
  return {
    repository: payload.project.path_with_namespace,
    about: subjectOf(kind === 'push' || kind === 'tag_push', pull?.iid),
    signedWith: (secret) => secret !== '' && safeEqual(token, secret),
  };
}
