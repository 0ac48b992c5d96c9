// Derives the forge, its API and the repository's name from a Git URL.

import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { parseRemote } from '../../source/git/url.ts';
import { UserError } from '../../support/errors.ts';
import { httpUrl } from '../../support/http/url.ts';
import type { ForgeSettings } from '../forges/forge.ts';
import { forges, hostedApiUrl, providerAt, providerOfUrl } from '../forges/index.ts';

export type Location = Pick<ForgeSettings, 'provider' | 'apiUrl' | 'repository'>;

export function partsOf(gitUrl: string): { host: string; web: string; path: string } {
  const { transport, url, root, origin } = parseRemote(gitUrl);
  const host = transport === 'file' ? '' : new URL(origin).hostname;
  const path = url
    .slice(root.length)
    .replace(/^\/+|(\.git)?\/*$/g, '')
    .replace(/\/+$/, '');
  return { host, web: transport === 'http' ? origin : `https://${host}`, path };
}

export function locate(gitUrl: string, { provider, apiUrl }: NonNullable<TerraformSpec['branchPlanner']>): Location {
  const { host, web, path } = partsOf(gitUrl);
  const api = httpUrl(apiUrl || (hostedApiUrl(host) ?? web));
  if (!api) throw new UserError('spec.branchPlanner.apiUrl must be given, as an https:// or http:// URL.');
  const chosen = provider ?? providerAt(api.hostname) ?? providerOfUrl(host, path);
  if (!chosen) throw new UserError(`spec.branchPlanner.provider is needed: ${api.hostname} could be any forge.`);
  const read = forges[chosen].readGitUrl?.(host, path);
  if (read && !apiUrl) api.pathname = read.prefix;

  // A forge may be served under a path prefix. That is in its repositories' HTTP URLs, but not in their names.
  const prefix = api.pathname.replace(/\/api\/v\d\/?$|\/$/, '').slice(1);
  const fullName = prefix && path.startsWith(`${prefix}/`) ? path.slice(prefix.length + 1) : path;
  const repository = forges[chosen].hasNestedGroups && host ? fullName : fullName.split('/').slice(-2).join('/');
  return { provider: chosen, apiUrl: api.href.replace(/\/$/, ''), repository: read?.repository ?? repository };
}

/** The URL's host, and its path without what the forge's HTTP and SSH URLs differ in. Nothing, if it is not valid. */
function identityOf(gitUrl: string): { host: string; name: string } | undefined {
  try {
    const { host, path } = partsOf(gitUrl);
    const provider = providerAt(host) ?? providerOfUrl(host, path);
    const name = (provider && forges[provider].readGitUrl?.(host, path)?.repository) ?? path;
    return { host: hostedApiUrl(host) ?? host, name: name.toLowerCase() };
  } catch {
    return undefined;
  }
}

export function isSameRepository(a: string, b: string): boolean {
  const [first, second] = [a, b].map(identityOf);
  return a === b || (first !== undefined && first.host === second?.host && first.name === second.name);
}

/** Whether a webhook's repository is the one at this URL. */
export function isRepository(gitUrl: string, repository: string): boolean {
  const identity = identityOf(gitUrl);
  const names = identity ? [identity.name, partsOf(gitUrl).path.toLowerCase()] : [];
  return names.some((name) => `/${name}`.endsWith(`/${repository.toLowerCase()}`));
}

/** The URL of another `owner/name` on the same host. */
export function siblingUrl(gitUrl: string, repository: string): string {
  return gitUrl.replace(/[^/:]+\/[^/]+\/*$/, () => `${repository}.git`);
}
