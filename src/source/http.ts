import { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders, get as plainGet } from 'node:http';
import { get as secureGet } from 'node:https';
import { messageOf, UserError } from '../support/errors.ts';

export interface Reply {
  /** Where the answer came from, after redirects. */
  url: URL;
  status: number;
  /** The caller reads it or destroys it. */
  message: IncomingMessage;
}

export interface RequestOptions {
  signal: AbortSignal;
  accept?: string;
  /** Sent only to the scheme, host and port of the first URL. */
  authorization?: string;
}

const redirectStatuses = [301, 302, 303, 307, 308];
const mostRedirects = 10;

/** A URL without its user, password and query, any of which may be a credential. */
export const shownUrl = (url: URL): string => `${url.origin}${url.pathname}`;

/** An HTTP or HTTPS URL, or undefined if the text is not one. */
export function httpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && ['http:', 'https:'].includes(url.protocol) ? url : undefined;
}

/** A GET that follows redirects, though never from HTTPS to HTTP. */
export async function get(first: URL, { authorization, accept = '*/*', signal }: RequestOptions): Promise<Reply> {
  let url = first;
  for (let redirects = 0; redirects <= mostRedirects; redirects++) {
    const credentials = authorization && url.origin === first.origin ? { authorization } : {};
    const message = await send(url, { 'user-agent': 'nigari', accept, ...credentials }, signal);
    const status = message.statusCode ?? 0;
    if (!redirectStatuses.includes(status) || !message.headers.location) return { url, status, message };
    message.destroy();
    const next = httpUrl(message.headers.location, url);
    if (!next || (url.protocol === 'https:' && next.protocol !== 'https:')) {
      throw new UserError(`${shownUrl(url)} redirects to an address that is not HTTPS. Check the server's settings.`);
    }
    url = next;
  }
  throw new UserError(`${shownUrl(first)} redirects more than ${mostRedirects} times. Check the server's settings.`);
}

function send(url: URL, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<IncomingMessage> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? secureGet : plainGet)(url, { headers }, resolve);
    request.on('error', (error) => reject(connectionFailure(url.origin, error)));
    endOnAbort(request, signal);
  });
}

/** Node's own `signal` option stays tied to the socket, and would end a later request that reuses it. */
export function endOnAbort(request: ClientRequest, signal: AbortSignal): void {
  const end = () => request.destroy(new Error('the request was cancelled'));
  if (signal.aborted) return void end();
  signal.addEventListener('abort', end);
  request.once('close', () => signal.removeEventListener('abort', end));
}

export function connectionFailure(origin: string, error: unknown): UserError {
  const code = error instanceof Error && 'code' in error ? String(error.code) : messageOf(error);
  if (code === 'EPROTO' || code.startsWith('ERR_SSL')) {
    return new UserError(`${origin} does not speak TLS (${code}). For plain HTTP, set insecure: true.`);
  }
  if (/CERT|SIGNATURE/.test(code)) {
    const fix = 'Check its host name and dates, or name its authority in NODE_EXTRA_CA_CERTS.';
    return new UserError(`The certificate of ${origin} is not trusted (${code}). ${fix}`);
  }
  return new UserError(`The connection to ${origin} failed (${code}). Check the address and that the server is up.`);
}

/** The whole body, unless it is larger than `maxBytes`. */
export async function readBody({ url, message }: Omit<Reply, 'status'>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const limit = (size: number) => {
    if (size <= maxBytes) return;
    throw new UserError(`${shownUrl(url)} is larger than ${maxBytes / 2 ** 20} MiB. Publish something smaller.`);
  };
  try {
    limit(Number(message.headers['content-length'] ?? 0));
    for await (const chunk of message as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      limit(bytes);
      chunks.push(chunk);
    }
  } catch (error) {
    message.destroy();
    throw error instanceof UserError ? error : connectionFailure(url.origin, error);
  }
  return Buffer.concat(chunks);
}
