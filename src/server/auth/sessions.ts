// Who is asking: the holder of a bearer token, or of a cookie that holds one, encrypted.
import type { MiddlewareHandler } from 'hono';
import type { ConsoleHome } from '../console-home.ts';
import { type Context, type Env, refusal } from '../http.ts';
import { isPageVisit } from '../pages.ts';
import { encryptedCookie } from './encrypted-cookies.ts';
import { requireOwnPage, type Site } from './guards.ts';
import { throttled } from './throttle.ts';

const sessionMs = 12 * 3_600_000;

export const isTokenText = (text: string): boolean => /^[!-~]+$/.test(text);

/** Tabs share the cookie. A page says whose name it shows, so that nothing is done there in another's. */
function requireShownUser(c: Context, user: string): void {
  const shown = c.req.header('x-nigari-user');
  if (shown !== undefined && shown !== encodeURIComponent(user))
    throw refusal(409, `Nothing was done: this browser is now signed in as ${user}.`);
}

export function createSessions(consoleHome: ConsoleHome, site: Site) {
  const cookie = encryptedCookie<{ id: string; token: string }>('session', sessionMs, site, consoleHome.planKey);
  const { signOuts } = consoleHome;
  const authenticate = async (token: string) => (isTokenText(token) ? consoleHome.authenticate(token) : undefined);
  const tryToken = throttled(authenticate);

  async function byCookie(c: Context) {
    const session = cookie.read(c);
    return session && !(await signOuts.has(session.id, session.until)) ? authenticate(session.token) : undefined;
  }

  async function endSession(c: Context): Promise<void> {
    const session = cookie.read(c);
    if (session) await signOuts.add(session.id, session.until);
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
      requireShownUser(c, visitor.user);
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
      if (!visitor) return false;
      // The streams of other tabs rest on the session that this one replaces.
      await endSession(c);
      cookie.write(c, { id: crypto.randomUUID(), token });
      return true;
    },
    async signOut(c: Context): Promise<void> {
      await endSession(c);
      cookie.clear(c);
    },
  };
}

export type Sessions = ReturnType<typeof createSessions>;
