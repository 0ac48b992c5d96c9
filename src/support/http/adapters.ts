// The client in the shapes that other libraries take.
import { EventEmitter } from 'node:events';
import type { request as nodeRequest } from 'node:http';
import { Readable } from 'node:stream';
import { sendHttp } from './client.ts';
import type { HttpRequest } from './request.ts';

interface MinioRequest {
  protocol: string;
  method: string;
  path: string;
  headers: Record<string, string> & { host: string };
}

/** For minio's `transport` option. It has as much of Node's `request` as minio uses for calls that stream no body. */
export function minioTransport(settings: Omit<HttpRequest, 'url'>): { request: typeof nodeRequest } {
  function request({ protocol, method, path, headers }: MinioRequest, onResponse: (response: Readable) => void) {
    const events = new EventEmitter();
    const url = new URL(`${protocol}//${headers.host}${path}`);
    const end = (body?: string | Buffer | null) =>
      sendHttp({ ...settings, url, rawPath: path, method, headers, body: body || undefined }).then(
        (reply) => {
          const response = Readable.from([reply.body], { objectMode: false });
          onResponse(Object.assign(response, { statusCode: reply.status, headers: reply.headers }));
        },
        (error: unknown) => events.emit('error', error),
      );
    return Object.assign(events, { end });
  }
  return { request: request as unknown as typeof nodeRequest };
}

interface FetchOptions {
  method: string;
  headers: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
}

/** For openid-client's `customFetch`. It follows no redirect, and sends a body as text. */
export async function fetchText(url: string, { method, headers, body, signal }: FetchOptions): Promise<Response> {
  const text = body ? String(body) : undefined;
  const reply = await sendHttp({ url: new URL(url), method, headers, body: text, signal, maxBytes: 4 * 2 ** 20 });
  return new Response(reply.body.toString() || null, { status: reply.status, headers: reply.headers });
}
