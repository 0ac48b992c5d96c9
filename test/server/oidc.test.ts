// How the console's client proves itself to issuers that differ in that.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { oidcRoutes } from '../../src/server/auth/oidc.ts';
import { sendHttp } from '../../src/support/http/client.ts';
import { oidcClient, startIssuer } from '../support/cluster/issuer.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { certificate } from '../support/git/servers.ts';
import { freePort } from '../support/processes.ts';

/** The user whom the sign-in brings, or the message of its failure. */
async function signIn(options, clientSecret) {
  const [dir, tls, issuer] = [tempDir(), certificate(), `https://127.0.0.1:${await freePort()}`];
  writeFiles(dir, { 'server.key': String(tls.key), 'server.crt': String(tls.cert) });
  vi.stubEnv('SSL_CERT_FILE', join(dir, 'server.crt'));
  onTestFinished(() => void vi.unstubAllEnvs());
  onTestFinished(await startIssuer({ issuer, dir }, options));

  let outcome = '';
  const sessions = {
    async signIn(_, token) {
      outcome = JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString()).sub;
      return true;
    },
  };
  const settings = { issuer, clientId: oidcClient.id, clientSecret, scopes: [] };
  const site = { externalUrl: new URL('https://console.example.com') };
  const routes = oidcRoutes(settings, site, { planKey: () => 'key' }, sessions).onError((error, c) => {
    outcome = error.message;
    return c.text('');
  });
  const begun = await routes.request('/login/oidc');
  if (outcome) return outcome;
  const { headers } = await sendHttp({ url: new URL(`${begun.headers.get('location')}&login_hint=ada`) });
  const cookies = begun.headers.getSetCookie().map((line) => line.split(';')[0]);
  await routes.request(headers.location, { headers: { cookie: cookies.join('; ') } });
  return outcome;
}

test.each([
  ['lists both methods, and misreads Basic as Google does', {}],
  ['lists only client_secret_post', { methods: ['client_secret_post'] }],
  ['lists only client_secret_basic', { methods: ['client_secret_basic'], decodesBasic: true }],
  ['lists no methods', { methods: null, decodesBasic: true }],
  ['lists both, and has the client registered for Basic', { registered: 'client_secret_basic', decodesBasic: true }],
])('signs in at an issuer that %s', async (_, options) => {
  expect(await signIn(options, oidcClient.secret)).toBe('ada');
});

test('a public client sends no secret', async () => {
  expect(await signIn({ methods: ['client_secret_post', 'none'], registered: 'none' }, undefined)).toBe('ada');
});

test('a wrong secret, and an issuer that takes none, are named', async () => {
  expect(await signIn({}, 'outdated')).toBe(
    'The sign-in failed: the issuer refused the client (invalid_client). Check its ID and secret.',
  );
  expect(await signIn({ methods: ['private_key_jwt'] }, oidcClient.secret)).toContain('It lists: private_key_jwt.');
});
