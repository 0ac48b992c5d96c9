// undici's connection pools: one for each combination of proxy and TLS settings.
import { createSecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { sha256 } from '../hash.ts';
import { caPaths, type TlsSettings, trustedCertificates, versionOf } from './trust.ts';
import { basicLoginIn } from './url.ts';

const connectTimeoutMs = 30_000;

/** One that is evicted needs no closing: its requests finish, and its idle connections close after a few seconds. */
const dispatchers = new LRUCache<string, Dispatcher>({ max: 100 });

export function dispatcherFor(url: URL, proxy?: URL, env?: NodeJS.ProcessEnv, tls: TlsSettings = {}): Dispatcher {
  // Parsing a system's certificates takes long, so plain HTTP is spared it.
  const paths = url.protocol === 'https:' || proxy?.protocol === 'https:' ? caPaths(env) : [];
  const key = sha256([proxy, versionOf(paths), tls.ca, tls.cert, tls.key].join('\0'));
  const dispatcher = dispatchers.get(key) ?? createDispatcher(proxy, trustedCertificates(paths), tls);
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

function createDispatcher(proxy: URL | undefined, ca: string[] | undefined, tls: TlsSettings): Dispatcher {
  const toServer = { secureContext: createSecureContext({ ...tls, ca: tls.ca ?? ca }), timeout: connectTimeoutMs };
  if (!proxy) return new Agent({ connect: toServer });
  return new ProxyAgent({
    uri: proxy.href,
    // undici itself would send no login that lacks a password.
    token: basicLoginIn(proxy),
    // Plain HTTP is forwarded and not tunnelled, as in Go: most proxies allow CONNECT only to port 443.
    proxyTunnel: false,
    requestTls: toServer,
    proxyTls: { ca, timeout: connectTimeoutMs },
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: connectTimeoutMs }),
  });
}
