// Calls to the API server. The official client's own calls round large numbers and cannot ask for metadata alone, so
// only its handling of kubeconfigs and credentials is used.
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import type { ObjectName } from '../../model/objects.ts';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { retryAfterMs } from '../../support/http/retry.ts';
import { parseBulkJson, toJson } from '../../support/json.ts';
import type { Connection } from './config.ts';
import { type Kind, type KubeObject, kinds } from './kinds.ts';

/** `status` is 0 when the server gave no answer. */
export class ApiError extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const isStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ApiError && statuses.includes(error.status);

/** Turns the given refusals into no result. */
export const unless = <T>(call: Promise<T>, ...statuses: number[]): Promise<T | undefined> =>
  call.catch((error: unknown) => {
    if (isStatus(error, ...statuses)) return undefined;
    throw error;
  });

/** Repeats a call for as long as the server is unreachable or overloaded, up to a deadline. */
export async function persistently<T>(call: () => Promise<T>, forMs: number): Promise<T> {
  const deadline = Date.now() + forMs;
  for (let wait = 200; ; wait = Math.min(wait * 2, 3000)) {
    try {
      return await call();
    } catch (error) {
      // A server that has just started refuses all until it has loaded its roles.
      const starting = isStatus(error, 401, 403) && wait > 200 && Date.now() < deadline - forMs + 120_000;
      if (Date.now() > deadline || !(starting || isStatus(error, 0, 429, 500, 502, 503, 504))) throw error;
      await setTimeout(wait);
    }
  }
}

export function pathOf(
  { apiVersion, plural }: Kind,
  { namespace, name }: Partial<ObjectName>,
  subresource?: string,
): string {
  const parts = [...(namespace ? ['namespaces', namespace] : []), plural, name, subresource].flatMap((part) =>
    part ? encodeURIComponent(part) : [],
  );
  return `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}/${parts.join('/')}`;
}

export interface Call {
  query?: Record<string, string | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
  /** How long the server may be silent. */
  timeoutMs?: number;
}

export interface Page<T> {
  items: T[];
  metadata: { resourceVersion: string; continue?: string };
}

export const metadataOnly = (list: boolean) =>
  `application/json;as=PartialObjectMetadata${list ? 'List' : ''};g=meta.k8s.io;v=v1`;

/** Only a Terraform object or a set can hold numbers past a double's reach. */
export const parserFor = (path: string) => (/\/terraform(set)?s(\/|$)/.test(path) ? parseBulkJson : JSON.parse);

const retryAfter = { retries: 10, longestMs: 60_000 };

/** A server that is overloaded or shutting down says when to come back. */
function askedWaitMs({ statusCode = 0, headers }: http.IncomingMessage): number | undefined {
  const { 'retry-after': after = '', date = '' } = headers;
  return statusCode === 429 || statusCode >= 500
    ? retryAfterMs({ headers: { 'retry-after': after, date } })
    : undefined;
}

export function createApi(connection: Connection) {
  async function attempt(method: string, path: string, call: Call): Promise<http.IncomingMessage> {
    const {
      query = {},
      body,
      contentType = 'application/json',
      accept = 'application/json',
      signal,
      timeoutMs = 30_000,
    } = call;
    const url = new URL(connection.server + path);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const base = await connection.requestOptions();
    const payload = Buffer.from(body === undefined ? '' : toJson(body));
    // Without a length, Node sends a DELETE's body as if it were the next request.
    const headers = {
      ...base.headers,
      accept,
      'content-length': payload.length,
      'content-type': contentType,
      'user-agent': 'nigari',
    };
    return new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = (url.protocol === 'http:' ? http : https).request(
        url,
        { ...base, method, headers, signal },
        resolve,
      );
      request.setTimeout(timeoutMs, () => request.destroy(new Error('timed out')));
      request.on('error', (error) => {
        // The server may have closed a kept connection just as it was used again.
        if (request.reusedSocket && method === 'GET' && hasCode(error, 'ECONNRESET'))
          resolve(attempt(method, path, call));
        else reject(unreachable(error));
      });
      request.end(payload);
    });
  }

  /** The server has not acted on a request that it refuses in either of these ways, so any method can be repeated. */
  async function open(method: string, path: string, call: Call = {}): Promise<http.IncomingMessage> {
    for (let tries = 1; ; tries++) {
      const response = await attempt(method, path, call);
      const status = response.statusCode ?? 0;
      if (status < 300) return response;
      const answer = await text(response).catch(() => '');
      const waitMs = askedWaitMs(response);
      if (status === 401 && tries === 1 && connection.renew) connection.renew();
      else if (waitMs !== undefined && waitMs <= retryAfter.longestMs && tries <= retryAfter.retries)
        await setTimeout(waitMs, undefined, { signal: call.signal });
      else {
        const isJson = response.headers['content-type']?.includes('json');
        const message = isJson ? JSON.parse(answer || '{}').message : undefined;
        const wait = waitMs === undefined ? '' : ` It asks to try again in ${Math.ceil(waitMs / 1000)} s.`;
        throw new ApiError(status, `${message ?? `The API server answered ${method} ${path} with ${status}.`}${wait}`);
      }
    }
  }

  const unreachable = (error: unknown) =>
    new ApiError(0, `The API server at ${connection.server} did not answer: ${messageOf(error)}`);

  async function send<T>(method: string, path: string, call?: Call): Promise<T> {
    const answer = await text(await open(method, path, call)).catch((error: unknown) =>
      Promise.reject(unreachable(error)),
    );
    return parserFor(path)(answer) as T;
  }

  async function* pages<T>(kind: Kind, namespace: string | undefined, call: Call = {}): AsyncGenerator<Page<T>> {
    let next: string | undefined;
    do {
      const page: Page<T> = await send('GET', pathOf(kind, { namespace }), {
        ...call,
        query: { ...call.query, limit: '500', continue: next },
      });
      yield page;
      next = page.metadata.continue;
    } while (next);
  }

  const typed = ({ apiVersion, kind }: Kind, object: object) => ({ ...object, apiVersion, kind });

  return {
    connection,
    open,
    send,
    pages,
    get: <T>(kind: Kind, name: ObjectName) => unless(send<T>('GET', pathOf(kind, name)), 404),
    async list<T>(kind: Kind, namespace: string | undefined, labelSelector?: string, accept?: string): Promise<T[]> {
      const items: T[] = [];
      for await (const page of pages<T>(kind, namespace, { query: { labelSelector }, accept }))
        items.push(...(page.items ?? []));
      return items;
    },
    create: <T extends KubeObject>(kind: Kind, object: T) =>
      send<T>('POST', pathOf(kind, { namespace: object.metadata.namespace }), { body: typed(kind, object) }),
    /** With a resource version, it fails with 409 if the object has changed. */
    replace: <T extends KubeObject>(kind: Kind, object: T, subresource?: 'status') =>
      send<T>('PUT', pathOf(kind, object.metadata, subresource), { body: typed(kind, object) }),
    /** An array is a JSON patch, and an object a merge patch. */
    patch: <T>(kind: Kind, name: ObjectName, body: object, subresource?: 'status') =>
      send<T>('PATCH', pathOf(kind, name, subresource), {
        body,
        contentType: `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`,
      }),
    /** Replaces the whole status. It fails with 409 if the object has changed since it was read. */
    replaceStatus: <T>(kind: Kind, { metadata }: KubeObject, status: object) =>
      send<T>('PATCH', pathOf(kind, metadata, 'status'), {
        body: [
          { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
          { op: 'add', path: '/status', value: status },
        ],
        contentType: 'application/json-patch+json',
      }),
    /** Server-side apply. */
    apply: <T>(kind: Kind, name: Partial<ObjectName>, body: object, dryRun = false, fieldManager = 'nigari-cli') =>
      send<T>('PATCH', pathOf(kind, name), {
        body,
        contentType: 'application/apply-patch+yaml',
        query: { fieldManager, force: 'true', dryRun: dryRun ? 'All' : undefined },
      }),
    /** With a resource version, an object that has changed since is left alone. */
    async remove(kind: Kind, name: Partial<ObjectName> & { resourceVersion?: string }): Promise<void> {
      const body = { propagationPolicy: 'Background', preconditions: { resourceVersion: name.resourceVersion } };
      await unless(send('DELETE', pathOf(kind, name), { body }), 404, 409);
    },
    /** Whether the caller may do this to the object. */
    async may(verb: string, { apiVersion, plural }: Kind, { namespace, name }: ObjectName): Promise<boolean> {
      const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
      const resourceAttributes = { verb, group, resource: plural, namespace, name };
      const body = typed(kinds.SelfSubjectAccessReview, { spec: { resourceAttributes } });
      const path = pathOf(kinds.SelfSubjectAccessReview, {});
      return (await send<{ status: { allowed: boolean } }>('POST', path, { body })).status.allowed;
    },
    async whoAmI(): Promise<string> {
      const body = typed(kinds.SelfSubjectReview, {});
      const review = await send<{ status: { userInfo: { username: string } } }>(
        'POST',
        pathOf(kinds.SelfSubjectReview, {}),
        { body },
      );
      return review.status.userInfo.username;
    },
  };
}

export type Api = ReturnType<typeof createApi>;
