// undici's connection pools: one for each combination of proxy and TLS settings.
import { getEventListeners, setMaxListeners } from 'node:events';
import { createSecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { sha256 } from '../hash.ts';
import type { HttpRequest } from './request.ts';
import { connectBySocks, isSocks } from './socks.ts';
import { caPaths, type TlsSettings, trustedCertificates, versionOf } from './trust.ts';
import { basicLoginIn } from './url.ts';

const connectTimeoutMs = 30_000;

interface Connections {
  dispatcher: Dispatcher;
  /** Closes every socket, including those that are still connecting, which `dispatcher.destroy` leaves open. */
  closing: AbortController;
  activeRequests: number;
  hadAbort: boolean;
}

/** One that is evicted needs no closing: its requests finish, and its idle sockets close after a few seconds. */
const pools = new LRUCache<string, Connections>({ max: 100 });

/** Node keeps each socket that has listened to a signal, closed or not, for as long as that signal lives. */
const holdsManySockets = ({ closing }: Connections) => getEventListeners(closing.signal, 'abort').length > 50;

/**
 * Calls `use` with the dispatcher for a request. undici notices an abort only once it has connected, so this rejects
 * in its place, and closes the pool as soon as it is idle. A socket left connecting would keep the process alive.
 */
export async function withDispatcher<T>(
  { url, env, tls = {}, signal }: HttpRequest,
  proxy: URL | undefined,
  use: (dispatcher: Dispatcher) => Promise<T>,
): Promise<T> {
  // Parsing a system's certificates is slow, and plain HTTP needs none.
  const paths = url.protocol === 'https:' || proxy?.protocol === 'https:' ? caPaths(env) : [];
  const key = sha256([proxy, versionOf(paths), tls.ca, tls.extraCa, tls.cert, tls.key].join('\0'));
  const known = pools.get(key);
  const pool =
    known && !holdsManySockets(known) ? known : openPool(proxy, trustedCertificates(paths, tls.extraCa), tls);
  pools.set(key, pool);

  let onAbort = () => {};
  pool.activeRequests++;
  try {
    return await new Promise<T>((resolve, reject) => {
      onAbort = () => reject(signal?.reason);
      signal?.addEventListener('abort', onAbort);
      use(pool.dispatcher).then(resolve, reject);
    });
  } finally {
    signal?.removeEventListener('abort', onAbort);
    pool.activeRequests--;
    pool.hadAbort ||= Boolean(signal?.aborted);
    if (pool.hadAbort && pool.activeRequests === 0) {
      pools.delete(key);
      void pool.dispatcher.destroy();
      pool.closing.abort();
    }
  }
}

function openPool(proxy: URL | undefined, ca: string[] | undefined, tls: TlsSettings): Connections {
  const closing = new AbortController();
  // Each open socket listens to it.
  setMaxListeners(Infinity, closing.signal);
  const socket = { timeout: connectTimeoutMs, signal: closing.signal };
  const toServer = { ...socket, secureContext: createSecureContext({ ...tls, ca: tls.ca ?? ca }) };
  const opened = (dispatcher: Dispatcher) => ({ dispatcher, closing, activeRequests: 0, hadAbort: false });
  if (!proxy) return opened(new Agent({ connect: toServer }));
  if (isSocks(proxy))
    return opened(new Agent({ connect: socksConnector(proxy, buildConnector(toServer), closing.signal) }));
  return opened(
    new ProxyAgent({
      uri: proxy.href,
      // undici itself would send no login that lacks a password.
      token: basicLoginIn(proxy),
      // Plain HTTP is forwarded and not tunnelled, as in Go: most proxies allow CONNECT only to port 443.
      proxyTunnel: false,
      requestTls: toServer,
      proxyTls: { ...socket, ca },
      clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: connectTimeoutMs }),
    }),
  );
}

/** undici's own SOCKS support is experimental, and says so on stderr. */
function socksConnector(proxy: URL, secure: buildConnector.connector, signal: AbortSignal): buildConnector.connector {
  return (target, done) => {
    const isSecure = target.protocol === 'https:';
    connectBySocks(proxy, target.hostname, Number(target.port || (isSecure ? 443 : 80)), signal).then(
      (socket) => (isSecure ? secure({ ...target, httpSocket: socket }, done) : done(null, socket)),
      (error: Error) => done(error, null),
    );
  };
}
