// Derives the forge, its API and the repository's name from a Git URL.

import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { parseRemote } from '../../source/git/url.ts';
import { UserError } from '../../support/errors.ts';
import { httpUrl } from '../../support/http/url.ts';
import type { ForgeSettings } from '../forges/forge.ts';
import { forges, hostedApiUrl, providerAt } from '../forges/index.ts';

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
  const chosen = provider ?? providerAt(api.hostname);
  if (!chosen) throw new UserError(`spec.branchPlanner.provider is needed: ${api.hostname} could be any forge.`);

  // A forge may be served under a path prefix. That is in its repositories' HTTP URLs, but not in their names.
  const prefix = api.pathname.replace(/\/api\/v\d\/?$|\/$/, '').slice(1);
  const fullName = prefix && path.startsWith(`${prefix}/`) ? path.slice(prefix.length + 1) : path;
  const repository = forges[chosen].hasNestedGroups && host ? fullName : fullName.split('/').slice(-2).join('/');
  return { provider: chosen, apiUrl: api.href.replace(/\/$/, ''), repository };
}

/** Whether two Git URLs lead to one repository, be it over HTTPS or SSH. */
export function isSameRepository(a: string, b: string): boolean {
  const identityOf = (gitUrl: string) => {
    const { host, path } = partsOf(gitUrl);
    return `${hostedApiUrl(host) ?? host} ${path}`.toLowerCase();
  };
  try {
    return a === b || identityOf(a) === identityOf(b);
  } catch {
    return false;
  }
}

/** Whether a webhook's repository is the one at this URL. */
export function isRepository(gitUrl: string, repository: string): boolean {
  try {
    return `/${partsOf(gitUrl).path}`.toLowerCase().endsWith(`/${repository.toLowerCase()}`);
  } catch {
    return false;
  }
}
