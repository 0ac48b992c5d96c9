import type { IncomingHttpHeaders } from 'node:http';
import { UserError } from '../../support/errors.ts';
import { get, readBody, shownUrl } from '../http.ts';
import { answerChallenge, denied } from './auth.ts';
import type { Repository } from './url.ts';

export interface Registry {
  repository: Repository;
  /** Reads a path of the repository's API. `missing` is the message for a 404. */
  read(
    path: string,
    options: { missing: string; accept?: string; maxBytes?: number },
  ): Promise<{ body: Buffer; headers: IncomingHttpHeaders }>;
}

/** The size up to which the distribution specification asks for manifests to be accepted. */
const documentBytes = 4 * 2 ** 20;

export function openRegistry(repository: Repository, basic: string | undefined, signal: AbortSignal): Registry {
  let authorization: string | undefined;

  async function signedGet(url: URL, accept?: string) {
    const reply = await get(url, { authorization, accept, signal });
    // A host that the registry redirected to must not get to name the service that receives the password.
    if (reply.status !== 401 || reply.url.origin !== url.origin) return reply;
    reply.message.destroy();
    authorization = await answerChallenge(reply.message.headers['www-authenticate'] ?? '', repository, basic, signal);
    return authorization ? get(url, { authorization, accept, signal }) : reply;
  }

  const read: Registry['read'] = async (path, { missing, accept, maxBytes = documentBytes }) => {
    const url = new URL(path, repository.api);
    if (url.origin !== repository.api.origin) {
      throw new UserError(`${repository.host} links to another host, ${url.host}. Check the registry's settings.`);
    }
    const reply = await signedGet(url, accept);
    if (reply.status === 200) return { body: await readBody(reply, maxBytes), headers: reply.message.headers };
    reply.message.destroy();
    if (reply.status === 401 || reply.status === 403) throw denied(repository, basic);
    if (reply.status === 404) throw new UserError(missing);
    const fix = reply.status === 429 ? 'Raise interval, or sign in with secretRef.' : "Check the registry's health.";
    throw new UserError(`${shownUrl(reply.url)} answered with HTTP ${reply.status}. ${fix}`);
  };

  return { repository, read };
}
