import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { sendHttp } from './client.ts';

test('closed connections are not kept in memory without end', async () => {
  const server = createServer((_request, response) => response.writeHead(200, { connection: 'close' }).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const sockets = [];
  const note = ({ socket }) => sockets.push(new WeakRef(socket));
  subscribe('undici:client:connected', note);
  onTestFinished(() => {
    unsubscribe('undici:client:connected', note);
    server.close();
  });
  const url = new URL(`http://127.0.0.1:${server.address().port}`);
  for (let request = 0; request < 200; request++) await sendHttp({ url, env: {} });

  setFlagsFromString('--expose-gc');
  async function kept() {
    await setImmediate();
    runInNewContext('gc')();
    return sockets.filter((socket) => socket.deref()).length;
  }
  expect(sockets).toHaveLength(200);
  await expect.poll(kept, { timeout: 10_000 }).toBeLessThan(110);
});
