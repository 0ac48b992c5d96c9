import type { ProxySetting } from './proxy.ts';
import type { TlsSettings } from './trust.ts';

export interface HttpRequest {
  /** A user and password in it are sent as Basic credentials, unless `headers` has `authorization`. */
  url: URL;
  /** Sent in place of the URL's path and query, for a signed path that a URL would normalise. */
  rawPath?: string;
  method?: string;
  /** With names in lower case. */
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** If it aborts, the call rejects with its reason. */
  signal?: AbortSignal;
  /** The engine's environment, for a call that must go the way of the engine's own. Default: nigari's. */
  env?: NodeJS.ProcessEnv;
  tls?: TlsSettings;
  /** Used for every address, whatever the environment says. It may be a SOCKS5 proxy. */
  proxy?: ProxySetting;

  /** The limit for one attempt, from connecting to the last byte of the reply, with its redirects. */
  timeoutMs?: number;
  /** The longest time in which nothing is sent or received. Default: `timeoutMs`, or else five minutes. */
  idleTimeoutMs?: number;
  /** The largest body that the reply may have. Default: no limit. */
  maxBytes?: number;
  /** Returns as soon as the reply's headers are in, with an empty body. */
  skipBody?: boolean;
  /** Reads the body of a reply with status 200, which is then not held. It is called again for a retry. */
  receive?(body: AsyncIterable<Buffer>): Promise<void>;
  /** Offers gzip, and unpacks a reply that uses it. */
  gzip?: boolean;

  /** Which redirects are followed. Default: none, and the redirect is the reply. None leads from HTTPS to HTTP. */
  redirects?: 'same-origin' | 'any-origin';
  /** Whether the target of a redirect gets the `authorization` and `cookie` headers. Default: if it has the same origin. */
  keepsCredentials?(target: URL): boolean;
  /** How many times the request may be repeated: see retry.ts. Default: 0. */
  retries?: number;
  /** A reply that asks for a longer wait before a retry is returned. Default: 30 s. */
  maxWaitMs?: number;
  /** For a server that does not use `Retry-After`: the wait that its reply asks for. */
  askedWaitMs?(reply: HttpReply): number | undefined;
}

export interface HttpReply {
  /** Where it came from, after redirects. */
  url: URL;
  status: number;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: Buffer;
  /** The environment variable that named a proxy for the request, if one did. */
  proxyVariable?: string;
}

export const isSuccess = ({ status }: HttpReply): boolean => status >= 200 && status < 300;

/** A sentence to append to an error. Over plain HTTP, a proxy's own error looks like one of the server. */
export const proxyHint = ({ url, proxyVariable }: HttpReply): string =>
  proxyVariable ? ` The request went through ${proxyVariable}. To go direct, add ${url.hostname} to NO_PROXY.` : '';
