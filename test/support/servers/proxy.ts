// A real forward proxy, and the means to reach loopback servers through it.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { start } from '../cli.ts';
import { tempDir, writeFiles } from '../files.ts';
import { certificate, listen } from '../git/servers.ts';
import { freePort } from '../processes.ts';
import { debianTool } from '../tools.ts';

/** Loopback addresses bypass every proxy. 0.0.0.0 is not one of them, yet a connection to it stays on this machine. */
export const proxied = (address: string) => address.replace('127.0.0.1', '0.0.0.0');

/** tinyproxy on loopback until the test ends. It asks for a login, and forwards to no host but 0.0.0.0. */
export async function startProxy() {
  const [dir, port] = [tempDir(), await freePort()];
  const settings = [
    'Listen 127.0.0.1',
    `Port ${port}`,
    'BasicAuth nigari proxy-password',
    `Filter "${join(dir, 'hosts')}"`,
    'FilterDefaultDeny Yes',
    'LogLevel Info',
    `LogFile "${join(dir, 'log')}"`,
  ];
  writeFiles(dir, { config: `${settings.join('\n')}\n`, hosts: '^0\\.0\\.0\\.0$\n', log: '' });
  start(debianTool('tinyproxy'), ['-d', '-c', join(dir, 'config')], { env: {} });
  const log = () => readFileSync(join(dir, 'log'), 'utf8');
  await expect.poll(log).toContain('Accepting connections');

  // The password is percent-encoded, as one with special characters has to be.
  const url = `http://nigari:proxy%2Dpassword@127.0.0.1:${port}`;
  /** The requests so far, such as `CONNECT 0.0.0.0:443` or `GET http://0.0.0.0:80/path`. */
  const requests = () => [...log().matchAll(/Request \(file descriptor \d+\): (\S+ \S+)/g)].map(([, line]) => line);
  const secret = { address: `http://127.0.0.1:${port}`, username: 'nigari', password: 'proxy-password' };
  return { url, env: { HTTP_PROXY: url, HTTPS_PROXY: url }, secret, requests };
}

/** microsocks on loopback until the test ends. `secret` is for `proxySecretRef`, and `requests` gives each target. */
export async function startSocksProxy() {
  const port = await freePort();
  const secret = { address: `socks5://127.0.0.1:${port}`, username: 'nigari', password: 'p@ss:100%/' };
  const args = ['-i', '127.0.0.1', '-p', String(port), '-u', secret.username, '-P', secret.password];
  const { output } = start(debianTool('microsocks'), args, { env: {} });
  await expect
    .poll(async () => {
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect');
      return socket.destroy().destroyed;
    })
    .toBe(true);
  return { secret, requests: () => [...output.all.matchAll(/connected to (\S+)/g)].map(([, target]) => target) };
}

/** A private CA, and `front`, which puts HTTPS before a plain server on loopback and returns its proxied host. */
export function privateCa() {
  const tls = certificate();
  const file = join(tempDir(), 'ca.pem');
  writeFileSync(file, tls.cert);
  async function front(plainHost: string, options = {}) {
    const server = createServer({ ...tls, ...options }, (incoming, response) => {
      const { method, url: path, headers } = incoming;
      const onward = request(`http://${plainHost}`, { method, path, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      incoming.pipe(onward.on('error', () => response.destroy()));
    });
    return `0.0.0.0:${await listen(server)}`;
  }
  return { file, certificate: tls.cert, front };
}
