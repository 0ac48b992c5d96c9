// HTTPS as the engine speaks it: with the authorities and the proxy that its environment names.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { type IncomingMessage, type OutgoingHttpHeaders, request as plainRequest } from 'node:http';
import { type RequestOptions, request } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { connect, rootCertificates } from 'node:tls';

type Env = Record<string, string>;

export interface Reply {
  status: number;
  headers: IncomingMessage['headers'];
  body: Buffer;
}

export type Send = (url: URL, method: string, headers: OutgoingHttpHeaders, body?: Buffer) => Promise<Reply>;

const silenceMs = 30_000;
const systemBundles = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function authorities({ SSL_CERT_FILE: file, SSL_CERT_DIR: dirs }: Env): string[] {
  const inDirs = (dirs?.split(':') ?? []).flatMap((dir) =>
    orNothing(() => readdirSync(dir).map((name) => join(dir, name))),
  );
  const found = [...(file ? [file] : systemBundles), ...inDirs].flatMap((path) =>
    orNothing(() => [readFileSync(path, 'utf8')]),
  );
  return found.length ? found : [...rootCertificates];
}

export function proxyFor({ hostname, host }: URL, env: Env): URL | undefined {
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  const exempt = (env.NO_PROXY || env.no_proxy || '')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const covers = (entry: string) =>
    ['*', hostname, host].includes(entry) || hostname.endsWith(`.${entry.replace(/^\*?\./, '')}`);
  if (!proxy || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname) || exempt.some(covers)) return undefined;
  return new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}

export async function tunnel(proxy: URL, { hostname, port }: URL, ca: string[]): Promise<RequestOptions> {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const path = `${hostname}:${port || 443}`;
  const headers = { host: path, ...(proxy.username ? { 'proxy-authorization': `Basic ${login}` } : {}) };
  const options = { method: 'CONNECT', path, headers, ca, timeout: silenceMs };
  const asking = (proxy.protocol === 'https:' ? request : plainRequest)(proxy.origin, options);
  asking.on('timeout', () => asking.destroy(new Error('the proxy does not answer'))).end();
  const [{ statusCode }, socket] = (await once(asking, 'connect')) as [IncomingMessage, Socket];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered ${statusCode}`);
  }
  const servername = isIP(hostname) ? undefined : hostname;
  return { createConnection: () => connect({ socket, host: hostname, servername, ca }) };
}

export function sender(env: Env): Send {
  const ca = authorities(env);
  return async (url, method, headers, body) => {
    const proxy = proxyFor(url, env);
    const route = proxy ? await tunnel(proxy, url, ca) : { ca };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const all = { 'user-agent': 'nigari', host: url.host, ...headers };
      const sent = request(url, { method, headers: all, timeout: silenceMs, ...route }, resolve);
      sent.on('error', reject).on('timeout', () => sent.destroy(new Error('it does not answer')));
      sent.end(body);
    });
    return { status: response.statusCode ?? 0, headers: response.headers, body: await buffer(response) };
  };
}
