// The table of forges. A new forge needs a folder beside this file, a name in the spec's schema, and a row here.
import { UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { httpUrl } from '../../support/http/url.ts';
import { azure } from './azure/definition.ts';
import { bitbucket } from './bitbucket/cloud/definition.ts';
import { bitbucketServer } from './bitbucket/server/definition.ts';
import { limitedSend } from './client/rate-limit.ts';
import type { Delivery, Forge, ForgeDefinition, ForgeSettings, Provider } from './forge.ts';
import { gitea } from './gitea/definition.ts';
import { github } from './github/definition.ts';
import { gitlab } from './gitlab/definition.ts';

export const forges: Record<Provider, ForgeDefinition> = {
  github,
  gitlab,
  gitea,
  bitbucket,
  bitbucketserver: bitbucketServer,
  azure,
};

const providers = Object.keys(forges) as Provider[];

/** The forge that an API's host name suggests. */
export const providerAt = (apiHost: string): Provider | undefined =>
  providers.find((provider) => forges[provider].hostPattern.test(apiHost));

/** The forge that the form of a Git URL suggests. */
export const providerOfUrl = (host: string, path: string): Provider | undefined =>
  providers.find((provider) => forges[provider].readGitUrl?.(host, path));

/** The API of a hosted service, if its Git URLs have this host. */
export const hostedApiUrl = (gitHost: string): string | undefined =>
  Object.values(forges).find(({ hostedService }) => hostedService?.gitHosts.test(gitHost))?.hostedService?.apiUrl;

/** Checks the settings. Nothing is sent until the forge is used. */
export function openForge(settings: ForgeSettings): Forge {
  const url = httpUrl(settings.apiUrl);
  if (!url || url.username || url.password || url.search) {
    throw new UserError('apiUrl must be an HTTP or HTTPS URL without credentials or a query.');
  }
  const account = JSON.stringify([url.origin, Object.entries(settings.secret).sort()]);
  const apiUrl = url.origin + url.pathname.replace(/\/+$/, '');
  return forges[settings.provider].open(settings, apiUrl, limitedSend(sha256(account)));
}

/** Returns undefined unless the request is a forge's event about a repository. */
export function readDelivery(headers: Headers, body: Buffer): Delivery | undefined {
  // GitHub, the first row, is asked last, because other forges send its headers beside their own.
  for (const provider of providers.toReversed()) {
    const delivery = forges[provider].readDelivery(headers, body);
    if (delivery) return delivery;
  }
  return undefined;
}
