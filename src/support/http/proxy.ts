// Chooses the proxy for a URL by the rules of Go's net/http, so that one setting serves nigari, Flux and the engines.
// undici's EnvHttpProxyAgent differs from Go: it proxies loopback, knows no CIDR, and uses HTTP_PROXY for HTTPS too.
import { BlockList, isIP } from 'node:net';
import { HttpError } from './errors.ts';
import { bareHost, httpUrl, portOf } from './url.ts';

export interface ProxySetting {
  /** It may hold a password. */
  url: URL;
  /** The environment variable or the field that names it. */
  variable: string;
}

const loopback = ['127.0.0.0/8', '::1'];

export function proxyFor(url: URL, env: NodeJS.ProcessEnv): ProxySetting | undefined {
  const names = url.protocol === 'https:' ? ['HTTPS_PROXY', 'https_proxy'] : ['HTTP_PROXY', 'http_proxy'];
  const variable = names.find((name) => env[name]);
  if (!variable || isExempt(url, env.NO_PROXY || env.no_proxy || '')) return undefined;

  const value = env[variable] ?? '';
  const proxy = httpUrl(value.includes('://') ? value : `http://${value}`);
  if (proxy) return { url: proxy, variable };
  throw new HttpError(`${variable} is not an http or https URL`, { type: 'invalid-setting' }, url);
}

function isExempt(url: URL, noProxy: string): boolean {
  // Flux writes its Services' names with a final dot, and people do not.
  const host = bareHost(url).replace(/\.$/, '');
  const port = String(portOf(url));
  const entries = noProxy.toLowerCase().split(/[\s,]+/);
  return host === 'localhost' || [...loopback, ...entries].some((entry) => entry && matches(entry, host, port));
}

function matches(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, pattern = entry, entryPort] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (entryPort && entryPort !== port) return false;
  return isIP(host) ? inNetwork(host, pattern) : inDomain(host, pattern);
}

/** `example.com` covers itself and its subdomains. `.example.com` and `*.example.com` cover only the subdomains. */
function inDomain(host: string, pattern: string): boolean {
  const domain = pattern.replace(/^\*\./, '.').replace(/\.$/, '');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** `pattern` is one address or a CIDR range. Anything else matches nothing. */
function inNetwork(address: string, pattern: string): boolean {
  const [, network = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(pattern) ?? [];
  const addressBits = isIP(network) === 6 ? 128 : 32;
  const prefixBits = Number(prefix ?? addressBits);
  if (!isIP(network) || prefixBits > addressBits) return false;
  const list = new BlockList();
  list.addSubnet(network, prefixBits, familyOf(network));
  return list.check(address, familyOf(address));
}

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
