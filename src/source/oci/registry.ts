import { UserError } from '../../support/errors.ts';
import type { HttpReply } from '../../support/http/request.ts';
import { shownUrl } from '../../support/http/url.ts';
import type { Connection } from '../fetch/connection.ts';
import { type DownloadOptions, httpGet } from '../http.ts';
import { answerChallenge, denied } from './auth.ts';
import type { Repository } from './url.ts';

type ReadOptions = Partial<Pick<DownloadOptions, 'accept' | 'maxBytes' | 'receive'>>;

export interface Registry {
  repository: Repository;
  /** Reads a path of the repository's API. `missing` is the message for a 404. */
  read(path: string, options: ReadOptions & { missing: string }): Promise<HttpReply>;
  /** The same for a path that the registry may not have, or may not know. */
  find(path: string, options: ReadOptions): Promise<HttpReply | undefined>;
}

/** The size up to which the distribution specification asks for manifests to be accepted. */
const documentBytes = 4 * 2 ** 20;

export function openRegistry(repository: Repository, basic: string | undefined, connection: Connection): Registry {
  let authorization: string | undefined;

  async function authorizedGet(url: URL, { accept, maxBytes = documentBytes, receive }: ReadOptions) {
    const send = () => httpGet(url, { ...connection, authorization, accept, maxBytes, receive });
    const reply = await send();
    // A host that the registry redirected to must not get to name the service that receives the password.
    if (reply.status !== 401 || reply.url.origin !== url.origin) return reply;
    authorization = await answerChallenge(reply.headers['www-authenticate'] ?? '', repository, basic, connection);
    return authorization ? send() : reply;
  }

  async function get(path: string, options: ReadOptions, absent: number[]) {
    const url = new URL(path, repository.api);
    if (url.origin !== repository.api.origin) {
      throw new UserError(`${repository.host} links to another host, ${url.host}. Check the registry's settings.`);
    }
    const reply = await authorizedGet(url, options);
    if (reply.status === 200) return reply;
    if (reply.status === 401 || reply.status === 403) throw denied(repository, basic);
    if (absent.includes(reply.status)) return undefined;
    const fix = reply.status === 429 ? 'Raise interval, or sign in with secretRef.' : "Check the registry's health.";
    throw new UserError(`${shownUrl(reply.url)} answered with HTTP ${reply.status}. ${fix}`);
  }

  return {
    repository,
    async read(path, options) {
      const reply = await get(path, options, [404]);
      if (reply) return reply;
      throw new UserError(options.missing);
    },
    // Registries without the referrers API answer with any of these.
    find: (path, options) => get(path, options, [400, 404, 405, 406]),
  };
}
