// Who is asking: the holder of a bearer token, or of a cookie that holds one, encrypted.
import type { MiddlewareHandler } from 'hono';
import { LRUCache } from 'lru-cache';
import type { ConsoleHome } from '../console-home.ts';
import { type Context, type Env, refusal } from '../http.ts';
import { isPageVisit } from '../pages.ts';
import { encryptedCookie } from './encrypted-cookies.ts';
import { requireOwnPage, type Site } from './guards.ts';
import { throttled } from './throttle.ts';

const sessionMs = 12 * 3_600_000;

export const isTokenText = (text: string): boolean => /^[!-~]+$/.test(text);

export function createSessions(consoleHome: ConsoleHome, site: Site) {
  const cookie = encryptedCookie<{ id: string; token: string }>('session', sessionMs, site, consoleHome.planKey);
  const signedOut = new LRUCache<string, true>({ max: 10_000, ttl: sessionMs });
  const authenticate = async (token: string) => (isTokenText(token) ? consoleHome.authenticate(token) : undefined);
  const tryToken = throttled(authenticate);

  async function byCookie(c: Context) {
    const session = cookie.read(c);
    return session && !signedOut.has(session.id) ? authenticate(session.token) : undefined;
  }

  const required: MiddlewareHandler<Env> = async (c, next) => {
    const bearer = /^Bearer +(.*)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    const visitor = await (bearer === undefined ? byCookie(c) : tryToken(c, bearer));
    if (!visitor) {
      const { pathname, search } = new URL(c.req.url);
      if (isPageVisit(c)) return c.redirect(`/login?next=${encodeURIComponent(pathname + search)}`);
      c.env.outgoing.setHeader('www-authenticate', 'Bearer');
      throw refusal(401, 'Sign in, or send a bearer token.');
    }
    if (bearer === undefined && c.req.method !== 'GET' && c.req.method !== 'HEAD') {
      requireOwnPage(c, site);
      if (c.req.header('x-nigari-request') !== '1') throw refusal(403, 'Send x-nigari-request: 1.');
    }
    c.set('visitor', visitor);
    c.set('stillSignedIn', async () => Boolean(await (bearer === undefined ? byCookie(c) : authenticate(bearer))));
    return next();
  };

  return {
    required,
    /** Returns whether the token was good. */
    async signIn(c: Context, token: string): Promise<boolean> {
      const visitor = await tryToken(c, token);
      if (visitor) cookie.write(c, { id: crypto.randomUUID(), token });
      return Boolean(visitor);
    },
    signOut(c: Context): void {
      const session = cookie.read(c);
      if (session) signedOut.set(session.id, true);
      cookie.clear(c);
    },
  };
}

export type Sessions = ReturnType<typeof createSessions>;
