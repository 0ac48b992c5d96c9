import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createApi } from './api.ts';

/** Refuses the first `refusals` requests, in plain text as the server's flow control does. */
async function overloaded(status, headers, refusals) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.method);
    if (seen.length > refusals) response.end('{"done":true}');
    else response.writeHead(status, headers).end('Too many requests, please try again later.\n');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { seen, api: createApi({ server: url, namespace: 'default', requestOptions: async () => ({}) }) };
}

test.for([
  [429, 'GET'],
  [429, 'PATCH'],
  [503, 'POST'],
])('a %i with Retry-After repeats a %s', async ([status, method]) => {
  const { api, seen } = await overloaded(status, { 'retry-after': '0' }, 3);
  expect(await api.send(method, '/api')).toEqual({ done: true });
  expect(seen).toEqual([method, method, method, method]);
});

test.for([
  ['no Retry-After', 429, {}, 1, 'with 429.'],
  ['a status that waiting does not cure', 403, { 'retry-after': '0' }, 1, 'with 403.'],
  ['a very long wait', 429, { 'retry-after': '3600' }, 1, 'It asks to try again in 3600 s.'],
  ['no end of refusals', 429, { 'retry-after': '0' }, 11, 'with 429.'],
])('it gives up on %s', async ([, status, headers, tries, message]) => {
  const { api, seen } = await overloaded(status, headers, 100);
  await expect(api.send('POST', '/api')).rejects.toThrow(message);
  expect(seen).toHaveLength(tries);
});

test('nothing is sent while it waits, and the wait can be cancelled', async () => {
  const { api, seen } = await overloaded(429, { 'retry-after': '50' }, 1);
  const stop = new AbortController();
  const waiting = api.send('GET', '/api', { signal: stop.signal });
  await expect.poll(() => seen, { interval: 5 }).toHaveLength(1);
  await api.send('POST', '/api');
  stop.abort();
  await expect(waiting).rejects.toThrow(/abort/);
  expect(seen).toEqual(['GET', 'POST']);
});
