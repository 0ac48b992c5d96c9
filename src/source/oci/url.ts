import { UserError } from '../../support/errors.ts';
import { httpUrl } from '../../support/http/url.ts';

export interface Repository {
  /** The `oci://` URL, for messages. */
  name: string;
  /** The registry's host and port. */
  host: string;
  path: string;
  /** The root of the repository's API, with a closing slash. */
  api: URL;
}

const dockerHub = 'index.docker.io';
const hostPattern = /^([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d+)?$/i;
const partPattern = /^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$/;

/** Docker Hub goes by several names, of which `docker.io` serves no API. */
export const canonicalHost = (host: string): string =>
  ['docker.io', 'registry-1.docker.io'].includes(host.toLowerCase()) ? dockerHub : host.toLowerCase();

export function parseRepository(url: string, insecure = false): Repository {
  const [authority = '', ...parts] = url.replace(/^oci:\/\//, '').split('/');
  // The URL is not repeated in these messages, since it may hold a password.
  if (authority.includes('@')) throw new UserError('url holds credentials. Move them to the Secret in secretRef.');
  if (/[:@]/.test(parts.at(-1) ?? '')) throw new UserError('url holds a tag or digest. Move it to ref.');
  const host = canonicalHost(authority);
  const path = [...(host === dockerHub && parts.length === 1 ? ['library'] : []), ...parts].join('/');
  const api = httpUrl(`${insecure ? 'http' : 'https'}://${host}/v2/${path}/`);
  if (!api || !hostPattern.test(host) || parts.length === 0 || !parts.every((part) => partPattern.test(part))) {
    throw new UserError('url is not the address of a repository. Write it as oci://host/name, in lower case.');
  }
  return { name: url, host, path, api };
}
