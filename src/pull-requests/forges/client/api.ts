// JSON calls to a forge's API, with credentials, conditional requests and paging.

import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import { basicLogin } from '../../../support/http/url.ts';
import type { Credentials } from './credentials.ts';
import { ForgeError, parseJson, parseReply, type Reply, type Send } from './http.ts';
import type { Paging } from './paging.ts';

const maxPages = 100;

export interface Api {
  get<T>(path: string, schema: z.ZodType<T>): Promise<T>;
  /** The headers of the reply to a GET. */
  headersOf(path: string): Promise<Reply['headers']>;
  /** Every page. A list that is too long is an error, because callers would take a part of it for the whole. */
  list<T>(path: string, item: z.ZodType<T>): Promise<T[]>;
  write<T>(method: 'POST' | 'PUT' | 'PATCH', path: string, body: object, schema: z.ZodType<T>): Promise<T>;
}

interface ApiOptions {
  root: string;
  send: Send;
  credentials: Credentials;
  signal: AbortSignal;
  paging: Paging;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** What the credentials must be allowed to do. */
  needs: string;
}

export function createApi(options: ApiOptions): Api {
  const { root, send, credentials, signal, paging, needs } = options;
  const cache = new LRUCache<string, Reply>({
    max: 2000,
    maxSize: 16 * 2 ** 20,
    sizeCalculation: (reply) => reply.text.length + 1,
  });

  const { username } = credentials;
  const authorizationOf = (token: string) => (username === undefined ? `Bearer ${token}` : basicLogin(username, token));

  async function call(method: string, url: URL, extra: Record<string, string>, body?: string): Promise<Reply> {
    const attempt = (token: string) => {
      const headers = {
        accept: 'application/json',
        authorization: authorizationOf(token),
        ...options.headers,
        ...extra,
      };
      return send({ method, url, headers, body, signal });
    };
    signal.throwIfAborted();
    let token = await credentials.token();
    let reply = await attempt(token);
    if (reply.status === 401 && credentials.discard) {
      credentials.discard(token);
      token = await credentials.token();
      reply = await attempt(token);
    }
    if (reply.status < 300 || reply.status === 304) return reply;
    const detail = errorMessageIn(reply.text).replaceAll(token, '***').replace(/\s+/g, ' ').slice(0, 200);
    const what = `${method} ${url.origin}${url.pathname} answered with HTTP ${reply.status}${detail && ` (${detail})`}.`;
    throw new ForgeError(reply.status, what + adviceFor(reply.status, needs), detail);
  }

  async function read(url: URL): Promise<Reply> {
    const known = cache.get(url.href);
    const etag = known?.headers.etag;
    const reply = await call('GET', url, etag ? { 'if-none-match': etag } : {});
    if (reply.status === 304 && known) return known;
    if (reply.headers.etag) cache.set(url.href, reply);
    return reply;
  }

  return {
    async get(path, schema) {
      const url = new URL(root + path);
      return parseReply(schema, (await read(url)).text, url);
    },

    headersOf: async (path) => (await call('GET', new URL(root + path), {})).headers,

    async list<T>(path: string, item: z.ZodType<T>) {
      const url = new URL(root + path);
      url.searchParams.set(paging.sizeParameter, String(paging.size));
      const pages: T[][] = [];
      while (pages.length < maxPages) {
        const reply = await read(url);
        const page = parseReply(paging.itemsOf(item), reply.text, url);
        pages.push(page);
        const next = paging.nextQuery(reply, url, page.length);
        if (next === undefined) {
          // A full last page is not cached: its ETag stays the same when a page is added after it.
          if (page.length >= paging.size) cache.delete(url.href);
          return pages.flat();
        }
        url.search = next;
      }
      throw new UserError(`${url.origin}${url.pathname} has more than ${maxPages} pages, which is too many to read.`);
    },

    async write(method, path, body, schema) {
      const url = new URL(root + path);
      const reply = await call(method, url, { 'content-type': 'application/json' }, JSON.stringify(body));
      return parseReply(schema, reply.text, url);
    },
  };
}

const withMessage = z.object({ message: z.unknown() });
const errorBody = z.object({
  message: z.unknown().optional(),
  error: z.unknown().optional(),
  errors: z.array(withMessage).optional().catch(undefined),
});

function errorMessageIn(text: string): string {
  const { message, error, errors } = errorBody.safeParse(parseJson(text)).data ?? {};
  const detail = message ?? withMessage.safeParse(error).data?.message ?? error ?? errors?.[0]?.message ?? '';
  return typeof detail === 'string' ? detail : JSON.stringify(detail);
}

function adviceFor(status: number, needs: string): string {
  if (status === 401) return ' Put valid credentials into the Secret.';
  if (status === 403) return ` The credentials need ${needs}.`;
  if (status === 404) return " Check apiUrl, the repository's name, and that the credentials can see it.";
  return '';
}
