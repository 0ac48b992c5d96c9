// The console's built files, which lie beside the program.
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Hono } from 'hono';
import { hasCode } from '../support/errors.ts';
import { type Context, type Env, refusal, send } from './http.ts';

const types: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

async function sendFile(c: Context, name: string, fill = (text: string) => text, status: 200 | 404 = 200) {
  const text = await readFile(new URL(`./web/${name}`, import.meta.url), 'utf8').catch((error: unknown) => {
    throw hasCode(error, 'ENOENT') ? refusal(404, `This build has no ${name}.`) : error;
  });
  return send(c, types[extname(name)] ?? 'text/plain', fill(text), status);
}

const isPage = (path: string) =>
  /^\/(graph|search|audit|sets|checks|rollouts(\/[^/]+)?|(terraforms|archive)\/[^/]+\/[^/]+(\/.*)?)?\/?$/.test(path);

/** A browser that asks for any address outside the API gets a page, if only one that says that there is none. */
export const isPageVisit = (c: Context): boolean =>
  c.req.method === 'GET' && !c.req.path.startsWith('/api/') && Boolean(c.req.header('accept')?.includes('text/html'));

export function signInPage(methods: string) {
  const app = new Hono<Env>();
  app.get('/login', (c) => sendFile(c, 'login.html', (text) => text.replace('%METHODS%', methods)));
  for (const name of ['login/login.js', 'login/login.css', 'login/icon.svg'])
    app.get(`/${name}`, (c) => sendFile(c, name));
  return app;
}

export function pages() {
  const app = new Hono<Env>();
  for (const name of ['assets/app.js', 'assets/app.css']) app.get(`/${name}`, (c) => sendFile(c, name));
  return app.get('*', (c, next) => {
    if (isPage(c.req.path)) return sendFile(c, 'index.html');
    return isPageVisit(c) ? sendFile(c, 'index.html', undefined, 404) : next();
  });
}
