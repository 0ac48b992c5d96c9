import * as z from 'zod';
import { safeEqual } from '../../../support/hash.ts';
import { httpUrl } from '../../../support/http/url.ts';
import { lenient, payloadOf, pullNumber, subjectOf } from '../delivery.ts';
import type { Delivery, ForgeDefinition } from '../forge.ts';
import { openAzure } from './azure.ts';
import { readAzureUrl } from './git-url.ts';

const subject = z.object({
  pullRequestId: lenient(pullNumber),
  repository: lenient(z.object({ remoteUrl: lenient(z.string()), webUrl: lenient(z.string()) })),
});
const payloadSchema = z.object({
  eventType: z.string(),
  // In the event for a comment, the pull request is one level down.
  resource: subject.extend({ pullRequest: lenient(subject) }),
});

/** A service hook has no header of its own, and no signature. It sends the secret as the password of any user. */
function readDelivery(headers: Headers, body: Buffer): Delivery | undefined {
  const payload = payloadSchema.safeParse(payloadOf(headers, body)).data;
  const { repository, pullRequestId } = payload?.resource.pullRequest ?? payload?.resource ?? {};
  const url = httpUrl(repository?.remoteUrl ?? repository?.webUrl ?? '');
  const found = url && readAzureUrl(url.hostname, url.pathname.slice(1));
  if (!found) return undefined;
  const login = Buffer.from(/^Basic (.*)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '', 'base64');
  return {
    repository: found.repository,
    about: subjectOf(payload?.eventType === 'git.push', pullRequestId),
    signedWith: (secret) => secret !== '' && safeEqual(login.subarray(login.indexOf(':') + 1), secret),
  };
}

/** Azure DevOps Services and Azure DevOps Server. */
export const azure: ForgeDefinition = {
  hostPattern: /^dev\.azure\.com$|\.visualstudio\.com$/,
  hostedService: { gitHosts: /^(ssh\.)?dev\.azure\.com$|\.visualstudio\.com$/, apiUrl: 'https://dev.azure.com' },
  hasNestedGroups: true,
  readGitUrl: readAzureUrl,
  open: openAzure,
  readDelivery,
};
