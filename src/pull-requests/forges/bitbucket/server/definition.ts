import * as z from 'zod';
import { lenient, payloadOf, pullNumber, sha256In, signedByAny, subjectOf } from '../../delivery.ts';
import type { ForgeDefinition } from '../../forge.ts';
import { openBitbucketServer } from './server.ts';

const repository = z
  .object({ slug: z.string().min(1), project: z.object({ key: z.string().min(1) }) })
  .transform(({ project, slug }) => `${project.key}/${slug}`);
const payloadSchema = z.object({
  repository: lenient(repository),
  pullRequest: lenient(z.object({ id: pullNumber, toRef: z.object({ repository }) })),
});

/** Bitbucket Data Center, formerly Server. */
export const bitbucketServer: ForgeDefinition = {
  hostPattern: /bitbucket|\bstash\b/,
  hasNestedGroups: false,
  // Over SSH, the path is the bare name.
  readGitUrl(_host, path) {
    const [, prefix = '', name] = /^(?:(.*)\/)?scm\/([^/]+\/[^/]+)$/.exec(path) ?? [];
    return name ? { repository: name.replace(/^%7e/i, '~'), prefix } : undefined;
  },
  open: openBitbucketServer,
  readDelivery(headers, body) {
    const event = headers.get('x-event-key');
    if (!event) return undefined;
    const { repository: pushed, pullRequest } = payloadSchema.safeParse(payloadOf(headers, body)).data ?? {};
    const named = pullRequest?.toRef.repository ?? pushed;
    if (!named && event !== 'diagnostics:ping') return undefined;
    return {
      repository: named,
      about: subjectOf(event === 'repo:refs_changed', pullRequest?.id),
      signedWith: signedByAny([sha256In(headers.get('x-hub-signature'))], body),
    };
  },
};
