// Sends git, git-lfs and ssh through the proxy in a source's proxySecretRef.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { messageOf, UserError } from '../../../support/errors.ts';
import { connectBySocks, isSocks } from '../../../support/http/socks.ts';
import { basicLoginIn, portOf } from '../../../support/http/url.ts';
import { shellWord } from '../../../support/process/shell.ts';
import type { Remote } from '../url.ts';
import type { Access } from './types.ts';

export interface GitProxy {
  url: URL;
  /** ssh's `ProxyCommand`, for a SOCKS proxy. */
  command?: string;
  /** Why ssh got no connection, which ssh itself cannot tell. */
  failure?: UserError;
  close(): void;
}

/** ssh has no SOCKS client. It starts this, which names the server and then copies bytes to and from nigari. */
const relay = [
  'const [path, ...server] = process.argv.slice(1)',
  'const socket = require("net").connect(path)',
  'socket.write(server.join(" ") + "\\n")',
  'process.stdin.pipe(socket).pipe(process.stdout)',
  'socket.on("error", () => {}).on("close", () => process.stdin.destroy())',
].join('; ');

/** `newPath` gives a place for a socket that only this user can reach. */
export async function openProxy(url: URL, newPath: () => string): Promise<GitProxy> {
  if (!isSocks(url)) return { url, close() {} };
  const [path, closing] = [newPath(), new AbortController()];

  async function forward(client: Socket, first: Buffer): Promise<void> {
    const end = first.indexOf('\n');
    const [host = '', port] = first.toString('latin1', 0, end).split(' ');
    client.pause().unshift(first.subarray(end + 1));
    const server = await connectBySocks(url, host, Number(port), closing.signal).catch((error: unknown) => {
      const fix = "Check the proxy's address and login, and that it may reach the server.";
      proxy.failure = new UserError(
        `The proxy in proxySecretRef did not connect to ${host}: ${messageOf(error)}. ${fix}`,
      );
      throw error;
    });
    await pipeline(client, server, client);
  }

  const server = createServer((client) => {
    client.on('error', () => {}).once('data', (first) => forward(client, first).catch(() => client.destroy()));
  });
  await once(server.listen({ path, signal: closing.signal }), 'listening');
  const words = [process.execPath, '-e', relay, path].map(shellWord).join(' ');
  const proxy: GitProxy = { url, command: `${words.replaceAll('%', '%%')} %h %p`, close: () => closing.abort() };
  return proxy;
}

/** As in Flux, the proxy wins over all of the machine's settings, `NO_PROXY` among them. */
export function throughProxy(access: Access, remote: Remote, { url, command }: GitProxy): Access {
  // With socks5h the proxy resolves names, as for Flux. Without a port, git would take 1080 for every scheme.
  const [scheme, host] = [isSocks(url) ? 'socks5h:' : url.protocol, `${url.hostname}:${portOf(url)}`];
  const address = `${scheme}//${url.username && `${url.username}:${url.password}@`}${host}`;
  const env = Object.fromEntries(Object.entries(access.env).filter(([name]) => !/^(https?|all|no)_proxy$/i.test(name)));
  if (env.GIT_SSL_CAINFO) env.GIT_PROXY_SSL_CAINFO = env.GIT_SSL_CAINFO;
  const config: Access['config'] = [
    ['http.proxy', address],
    ['http.proxyAuthMethod', 'basic'],
    // The machine's helpers would be asked to store the proxy's password.
    [`credential.${scheme}//${host}.helper`, ''],
  ];
  if (remote.transport === 'http') config.push([`http.${remote.url}.proxy`, address]);
  if (remote.transport === 'ssh') {
    if (!command) {
      throw new UserError(`Cannot fetch ${remote.url}: SSH needs a socks5:// address in the proxySecretRef Secret.`);
    }
    const options = [`ProxyCommand=${command}`, 'ControlPath=none'].map((option) => `-o ${shellWord(option)}`);
    env.GIT_SSH_COMMAND = [env.GIT_SSH_COMMAND ?? 'ssh', ...options].join(' ');
  }
  const secrets = [url.password, decodeURIComponent(url.password), basicLoginIn(url)?.slice('Basic '.length) ?? ''];
  return { url: access.url, env, config: [...config, ...access.config], secrets: [...access.secrets, ...secrets] };
}
