// Sign-in by authorization code with PKCE. The ID token becomes the user's token at the API server, which checks it.
import { Hono } from 'hono';
import type { ConsoleHome } from '../console-home.ts';
import { type Context, type Env, refusal } from '../http.ts';
import { encryptedCookie } from './encrypted-cookies.ts';
import { originOf, type Site } from './guards.ts';
import { discoverClient, type OidcClient, type OidcClientSettings } from './oidc-client.ts';
import type { Sessions } from './sessions.ts';

export interface OidcSettings extends OidcClientSettings {
  scopes: string[];
}

interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  next: string;
}

const attemptMs = 600_000;
const callbackPath = '/login/oidc/callback';

/** Only a path of this site: a browser takes `//host` and `/\host` for another, and skips tabs and line ends. */
const ownPath = (next = '') => (/^\/(?![/\\])[!-~]{0,1000}$/.test(next) ? next : '/');

export function oidcRoutes(settings: OidcSettings, site: Site, consoleHome: ConsoleHome, sessions: Sessions) {
  const { issuer, clientId, scopes } = settings;
  const cookie = encryptedCookie<Attempt>('oidc', attemptMs, site, consoleHome.planKey);
  const callbackOf = (c: Context) => new URL(callbackPath, originOf(c, site));
  let client: OidcClient | undefined;

  async function connect() {
    client ??= await discoverClient(settings);
    return client;
  }

  const app = new Hono<Env>();
  app.get('/login/oidc', async (c) => {
    const { oidc, authorizationUrl } = await connect();
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    cookie.write(c, { state, nonce, verifier, next: ownPath(c.req.query('next')) });
    const request = {
      redirect_uri: callbackOf(c).href,
      scope: [...new Set(['openid', ...scopes])].join(' '),
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    };
    return c.redirect(authorizationUrl(request).href);
  });

  return app.get(callbackPath, async (c) => {
    const attempt = cookie.read(c);
    if (!attempt) throw refusal(401, 'This sign-in has expired, or began in another browser. Start again at /login.');
    cookie.clear(c);
    const { idTokenFor } = await connect();
    const checks = { pkceCodeVerifier: attempt.verifier, expectedState: attempt.state, expectedNonce: attempt.nonce };
    const token = await idTokenFor(new URL(new URL(c.req.url).search, callbackOf(c)), checks);
    if (!(await sessions.signIn(c, token)))
      throw refusal(401, `The API server does not take this ID token. It has to trust ${issuer} for ${clientId}.`);
    return c.redirect(attempt.next);
  });
}
