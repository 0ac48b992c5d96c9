// Checks that keep other sites' pages from using a browser against the console.
import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { type Context, type Env, refusal } from '../http.ts';

export interface Site {
  externalUrl?: string;
  allowedHosts?: string[];
}

const own = ['script-src', 'style-src', 'connect-src', 'img-src', 'form-action'].map((name) => `${name} 'self'`);
const none = ['default-src', 'frame-ancestors', 'base-uri'].map((name) => `${name} 'none'`);

const headers = {
  'content-security-policy': [...none, ...own].join('; '),
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

/** Sets the headers on Node's own response, so that streams and errors have them too. */
export const safeHeaders: MiddlewareHandler<Env> = (c, next) => {
  for (const [name, value] of Object.entries(headers)) c.env.outgoing.setHeader(name, value);
  return next();
};

const hostnameOf = (url: string) => (URL.canParse(url) ? new URL(url).hostname : '');

/** A name that somebody else controls can be pointed at this address, and their pages would then count as ours. */
export function knownHost({ externalUrl = '', allowedHosts = [] }: Site): MiddlewareHandler<Env> {
  const urls = [externalUrl, ...['localhost', ...allowedHosts].map((host) => `http://${host}`)];
  const known = new Set(urls.map(hostnameOf).filter(Boolean));
  return (c, next) => {
    const name = hostnameOf(c.req.url);
    if (known.has(name) || isIP(name.replace(/^\[|\]$/g, ''))) return next();
    throw refusal(
      403,
      'The console does not answer under this host name. Name it in --external-url or --allowed-host.',
    );
  };
}

/** The origin in the browser's address bar. TLS ends at a proxy, if anywhere. */
export function originOf(c: Context, { externalUrl }: Site): URL {
  const { host } = new URL(c.req.url);
  if (externalUrl && new URL(externalUrl).host === host) return new URL('/', externalUrl);
  return new URL(`${c.req.header('x-forwarded-proto') === 'https' ? 'https' : 'http'}://${host}`);
}

/** For a request that a cookie authorises, or that sets one. Cookies do not tell ports apart, so SameSite is not enough. */
export function requireOwnPage(c: Context, { externalUrl }: Site): void {
  const origin = c.req.header('origin');
  const ours = [c.req.url, externalUrl].flatMap((url) => (url ? new URL(url).host : []));
  const foreign = origin !== undefined && !(URL.canParse(origin) && ours.includes(new URL(origin).host));
  if (foreign || (c.req.header('sec-fetch-site') ?? 'same-origin') !== 'same-origin')
    throw refusal(403, "This request comes from another site's page.");
  // A form cannot send this type, and another origin's script has to ask first.
  if (!/^application\/json\s*(;|$)/i.test(c.req.header('content-type') ?? ''))
    throw refusal(403, 'Send content-type: application/json.');
}
