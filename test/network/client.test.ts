import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sendHttp } from '../../src/support/http/client.ts';
import { tempDir } from '../support/files.ts';
import { certificate, listen } from '../support/git/servers.ts';
import { serve } from '../support/servers/artifacts.ts';

const send = (url, options = {}) => sendHttp({ url: new URL(url), ...options });

test('a POST is repeated after a 429, and not after a 503', async () => {
  const [statuses, bodies] = [[429, 503, 200], []];
  const { url } = await serve(async (request, response) => {
    bodies.push(await text(request));
    response.writeHead(statuses.shift(), { 'retry-after': '0' }).end();
  });
  expect((await send(url, { method: 'POST', body: 'é', retries: 2 })).status).toBe(503);
  expect(bodies).toEqual(['é', 'é']);
});

test('a signal ends the wait for Retry-After', async () => {
  const stop = new AbortController();
  const { url, requests } = await serve((request, response) => {
    request.socket.on('close', () => stop.abort(new Error('shutting down')));
    response.writeHead(429, { 'retry-after': '30', connection: 'close' }).end();
  });
  await expect(send(url, { retries: 2, signal: stop.signal })).rejects.toThrow('shutting down');
  expect(requests).toHaveLength(1);
});

test('a request that is cancelled while it connects leaves no socket open', async () => {
  const stop = new AbortController();
  const silent = createTcpServer();
  const sent = send(`https://127.0.0.1:${await listen(silent)}`, { signal: stop.signal });
  const [socket] = await once(silent, 'connection');
  stop.abort(new Error('shutting down'));
  await expect(sent).rejects.toThrow('shutting down');
  await expect.poll(() => socket.resume().destroyed, { timeout: 10_000 }).toBe(true);
});

test('a redirect keeps the method and body, and the credentials only within the origin', async () => {
  const seen = [];
  const redirectTo = (next) => async (request, response) => {
    seen.push([request.method, await text(request), request.headers.authorization]);
    response.writeHead(next(request.url) ? 301 : 200, { location: next(request.url) }).end();
  };
  const other = await serve(redirectTo(() => ''));
  const { url } = await serve(redirectTo((path) => (path === '/' ? '/moved' : other.url)));
  expect((await send(url)).status).toBe(301);
  await send(url, { method: 'POST', body: 'a', headers: { authorization: 'token' }, redirects: 'any-origin' });
  expect(seen.slice(1)).toEqual([
    ['POST', 'a', 'token'],
    ['POST', 'a', 'token'],
    ['POST', 'a', undefined],
  ]);
});

test('a CA file that changes is read again, and no redirect leads from HTTPS to HTTP', async () => {
  const [tls, plain] = [certificate(), await serve((_, response) => response.end())];
  const server = createHttpsServer(tls, (_, response) => response.writeHead(302, { location: plain.url }).end());
  const url = `https://127.0.0.1:${await listen(server)}`;
  const options = { env: { SSL_CERT_FILE: join(tempDir(), 'ca.pem') }, redirects: 'any-origin' };
  await expect(send(url, options)).rejects.toThrow('the file in SSL_CERT_FILE does not exist');
  writeFileSync(options.env.SSL_CERT_FILE, '');
  await expect(send(url, options)).rejects.toThrow('DEPTH_ZERO_SELF_SIGNED_CERT');
  writeFileSync(options.env.SSL_CERT_FILE, tls.cert);
  await expect(send(url, options)).rejects.toThrow('a redirect to an address that is not HTTPS');
  expect(plain.requests).toEqual([]);
});

test('the size limit counts a reply as it is after unpacking', async () => {
  const { url } = await serve((_, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(2 ** 21))),
  );
  expect((await send(url, { gzip: true })).body).toHaveLength(2 ** 21);
  await expect(send(url, { gzip: true, maxBytes: 2 ** 20 })).rejects.toThrow('a reply of more than 1 MiB');
});

test("a URL's login is sent, and an error shows nothing of the URL", async () => {
  const { host, requests } = await serve((_, response) => response.destroy());
  const error = await send(`http://me:secret%21@${host}/secret?secret`).catch((error) => error);
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('me:secret!')}`);
  expect(error.message).toBe('ECONNRESET');
  expect(inspect(error) + JSON.stringify(error)).not.toContain('secret');
});
