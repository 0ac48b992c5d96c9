// The whole HTTP server. The order is the policy: what is added after a guard is behind it.
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { UserError } from '../support/errors.ts';
import { apiRoutes } from './api/routes.ts';
import { knownHost, requireOwnPage, type Site, safeHeaders } from './auth/guards.ts';
import { type OidcSettings, oidcRoutes } from './auth/oidc.ts';
import { createSessions } from './auth/sessions.ts';
import type { ConsoleHome } from './console-home.ts';
import { bodyOf, type Env, refusal } from './http.ts';
import { type OpenServices, openRoutes } from './open-routes.ts';
import { pages, signInPage } from './pages.ts';

export interface ServerOptions extends Site, OpenServices {
  consoleHome: ConsoleHome;
  oidc?: OidcSettings;
  onError(error: unknown): void;
}

const bodyBytes = 32 * 2 ** 10;
const signInRequest = z.object({ token: z.string() });

export function createRoutes(options: ServerOptions) {
  const { consoleHome, oidc, onError } = options;
  const sessions = createSessions(consoleHome, options);
  const app = new Hono<Env>();
  app.use(safeHeaders);
  app.route('/', openRoutes(options));

  app.use(knownHost(options));
  app.use(bodyLimit({ maxSize: bodyBytes, onError: (c) => c.json({ error: 'The request is too large.' }, 413) }));
  app.route('/', signInPage(consoleHome.home === 'embedded' ? 'token' : `kubernetes${oidc ? ' oidc' : ''}`));
  if (oidc) app.route('/', oidcRoutes(oidc, options, consoleHome, sessions));
  app.post('/login', async (c) => {
    requireOwnPage(c, options);
    const { token } = await bodyOf(c, signInRequest, '{"token": "..."}');
    if (!(await sessions.signIn(c, token.trim()))) throw refusal(401, 'That token is not accepted.');
    return c.body(null, 204);
  });

  app.use(sessions.required);
  app.post('/logout', async (c) => {
    await sessions.signOut(c);
    return c.body(null, 204);
  });
  app.route('/api/v1', apiRoutes(consoleHome, onError));
  app.route('/', pages());

  app.notFound((c) => c.json({ error: 'There is nothing at this path.' }, 404));
  return app.onError((error, c) => {
    if (error instanceof HTTPException) return c.json({ error: error.message || 'Refused.' }, error.status);
    const status = statusOf(error);
    if (status >= 500) onError(error);
    // Such a message may name the API server's address, and the asker may not have signed in.
    return c.json({ error: status >= 500 ? "The request failed. The server's log says why." : error.message }, status);
  });
}

function statusOf(error: Error) {
  if (!(error instanceof UserError)) return 500;
  if (!('status' in error)) return 409;
  // The API server's own refusals are passed on.
  return ([401, 403, 404, 409, 422, 429] as const).find((status) => status === error.status) ?? 502;
}
