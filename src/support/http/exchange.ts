// One request and its reply, through undici.
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { messageOf } from '../errors.ts';
import { limited, readBody, tooLarge } from './body.ts';
import { withDispatcher } from './dispatcher.ts';
import { codeOf, HttpError, isCertificateCode } from './errors.ts';
import { type ProxySetting, proxyFor } from './proxy.ts';
import type { HttpReply, HttpRequest } from './request.ts';
import { lacksCaFile } from './trust.ts';
import { basicLoginIn, isHttp } from './url.ts';

const uploadChunkBytes = 2 ** 16;

/** undici's own error codes, as the system's, which people know. */
const systemCodes: Record<string, string> = {
  UND_ERR_SOCKET: 'ECONNRESET',
  UND_ERR_PRX_CONN: 'ECONNRESET',
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: 'ECONNRESET',
  UND_ERR_CONNECT_TIMEOUT: 'ETIMEDOUT',
  UND_ERR_HEADERS_TIMEOUT: 'ETIMEDOUT',
  UND_ERR_BODY_TIMEOUT: 'ETIMEDOUT',
};

export async function exchange(request: HttpRequest): Promise<HttpReply> {
  const { url, env, signal } = request;
  signal?.throwIfAborted();
  if (!isHttp(url)) throw new HttpError('its URL is not HTTP or HTTPS', { type: 'invalid-setting' }, url);
  const proxy = request.proxy ?? proxyFor(url, env ?? process.env);
  try {
    return await withDispatcher(request, proxy?.url, async (dispatcher) => {
      const response = await dispatcher.request(optionsFor(request));
      const headers = Object.entries(response.headers).map(([name, value]) => [name, [value].flat().join(', ')]);
      const [status, body] = [response.statusCode, await bodyOf(response, request)];
      return { url, status, headers: Object.fromEntries(headers), body, proxyVariable: proxy?.variable };
    });
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof HttpError ? error : connectionError(error, request, proxy);
  }
}

function optionsFor(request: HttpRequest): Dispatcher.RequestOptions {
  const { url, rawPath, method = 'GET', body, gzip, signal, idleTimeoutMs = request.timeoutMs } = request;
  const login = basicLoginIn(url);
  return {
    origin: url.origin,
    path: rawPath ?? url.pathname + url.search,
    method,
    headers: {
      'user-agent': 'nigari',
      ...(login && { authorization: login }),
      ...(gzip && { 'accept-encoding': 'gzip' }),
      ...(body && { 'content-length': String(Buffer.byteLength(body)) }),
      ...request.headers,
    },
    // undici restarts its timeout with each chunk. In one piece, a slow upload would count as a silent server.
    body: Buffer.isBuffer(body) && body.length > uploadChunkBytes ? Readable.from(chunksOf(body)) : body,
    headersTimeout: idleTimeoutMs,
    bodyTimeout: idleTimeoutMs,
    signal,
  };
}

function* chunksOf(body: Buffer) {
  for (let start = 0; start < body.length; start += uploadChunkBytes)
    yield body.subarray(start, start + uploadChunkBytes);
}

async function bodyOf({ statusCode, headers, body }: Dispatcher.ResponseData, request: HttpRequest): Promise<Buffer> {
  const { url, gzip, skipBody, receive, maxBytes = Infinity } = request;
  try {
    if (skipBody || statusCode === 204 || statusCode === 304) return Buffer.alloc(0);
    if (Number(headers['content-length']) > maxBytes) throw tooLarge(url, maxBytes);
    // An error in the pipeline destroys its last stream, and so reaches the reader.
    const content = gzip && headers['content-encoding'] === 'gzip' ? pipeline(body, createGunzip(), () => {}) : body;
    if (!receive || statusCode !== 200) return await readBody(content, url, maxBytes);
    await receive(limited(content, url, maxBytes));
    return Buffer.alloc(0);
  } finally {
    // This closes the connection only if the reply is still arriving. undici reports an unread body as an error.
    body.on('error', () => {}).destroy();
  }
}

/** Only the error's code is kept, because its message can quote an address or a header's value. */
function connectionError(error: unknown, { url, env }: HttpRequest, proxy: ProxySetting | undefined): HttpError {
  // undici gives the status of a proxy's refusal nowhere but in its message.
  const refusal = /^Proxy [\w ]+ \((\d{3})\)/.exec(messageOf(error))?.[1];
  if (proxy && refusal) {
    const failure = { type: 'proxy-refused', status: Number(refusal) } as const;
    return new HttpError(`the proxy in ${proxy.variable} answered ${refusal}`, failure, url);
  }
  const given = codeOf(error) ?? 'the request failed';
  const code = systemCodes[given] ?? given;
  const through = proxy ? `, through ${proxy.variable}` : '';
  const hint = isCertificateCode(code) && lacksCaFile(env) ? ' (the file in SSL_CERT_FILE does not exist)' : '';
  return new HttpError(code + through + hint, { type: 'connection', code }, url);
}
