import * as z from 'zod';
import { lenient, payloadOf, pullNumber, sha256In, signedByAny, subjectOf } from '../../delivery.ts';
import type { ForgeDefinition } from '../../forge.ts';
import { openBitbucketCloud } from './cloud.ts';

const payloadSchema = z.object({
  repository: z.object({ full_name: z.string().min(1) }),
  pullrequest: lenient(z.object({ id: pullNumber })),
});

export const bitbucket: ForgeDefinition = {
  hostPattern: /^(api\.)?bitbucket\.org$/,
  hostedService: { gitHosts: /^(altssh\.|www\.)?bitbucket\.org$/, apiUrl: 'https://api.bitbucket.org' },
  hasNestedGroups: false,
  open: openBitbucketCloud,
  readDelivery(headers, body) {
    const event = headers.get('x-event-key');
    const payload = event ? payloadSchema.safeParse(payloadOf(headers, body)).data : undefined;
    return (
      payload && {
        repository: payload.repository.full_name,
        about: subjectOf(event === 'repo:push', payload.pullrequest?.id),
        signedWith: signedByAny([sha256In(headers.get('x-hub-signature'))], body),
      }
    );
  },
};
