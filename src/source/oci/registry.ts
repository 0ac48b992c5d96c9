import { UserError } from '../../support/errors.ts';
import type { HttpReply } from '../../support/http/request.ts';
import { shownUrl } from '../../support/http/url.ts';
import { httpGet } from '../http.ts';
import { answerChallenge, denied } from './auth.ts';
import type { Repository } from './url.ts';

export interface Registry {
  repository: Repository;
  /** Reads a path of the repository's API. `missing` is the message for a 404. */
  read(path: string, options: { missing: string; accept?: string; maxBytes?: number }): Promise<HttpReply>;
}

/** The size up to which the distribution specification asks for manifests to be accepted. */
const documentBytes = 4 * 2 ** 20;

export function openRegistry(repository: Repository, basic: string | undefined, signal: AbortSignal): Registry {
  let authorization: string | undefined;

  async function authorizedGet(url: URL, accept: string | undefined, maxBytes: number) {
    const get = () => httpGet(url, { authorization, accept, signal, maxBytes });
    const reply = await get();
    // A host that the registry redirected to must not get to name the service that receives the password.
    if (reply.status !== 401 || reply.url.origin !== url.origin) return reply;
    authorization = await answerChallenge(reply.headers['www-authenticate'] ?? '', repository, basic, signal);
    return authorization ? get() : reply;
  }

  const read: Registry['read'] = async (path, { missing, accept, maxBytes = documentBytes }) => {
    const url = new URL(path, repository.api);
    if (url.origin !== repository.api.origin) {
      throw new UserError(`${repository.host} links to another host, ${url.host}. Check the registry's settings.`);
    }
    const reply = await authorizedGet(url, accept, maxBytes);
    if (reply.status === 200) return reply;
    if (reply.status === 401 || reply.status === 403) throw denied(repository, basic);
    if (reply.status === 404) throw new UserError(missing);
    const fix = reply.status === 429 ? 'Raise interval, or sign in with secretRef.' : "Check the registry's health.";
    throw new UserError(`${shownUrl(reply.url)} answered with HTTP ${reply.status}. ${fix}`);
  };

  return { repository, read };
}
