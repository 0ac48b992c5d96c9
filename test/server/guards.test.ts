// Sign-in and the guards around it, on `nigari up`.
import { expect, onTestFinished, test, vi } from 'vitest';
import { readTokens } from '../../src/embedded/console/tokens.ts';
import { readStored } from '../../src/embedded/store/records.ts';
import { operations } from '../../src/server/api/operations.ts';
import { listen } from '../../src/server/listen.ts';
import { createRoutes } from '../../src/server/routes.ts';
import { apiClient, bearer, cookieFrom, ownPage, pathOf } from '../support/api-client.ts';
import { addressOf } from '../support/forges/previews.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';

const object = { namespace: 'default', name: 'app', number: 1 };
const statusOf = async (reply) => (await reply).status;

test('only somebody who has signed in, on our own page, gets anything', async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting() });
  // With previews off, the one that is planted below would be cleaned up. The source is a folder, so no forge is asked.
  await world.declare(terraform('app', { suspend: true, branchPlanner: { enabled: true } }));
  const site = ['--external-url', 'https://nigari.example.com', '--allowed-host', 'Inside.example'];
  const up = await world.up('--listen', ':0', ...site);
  const url = await addressOf(up);
  await expect.poll(() => up.output.all).toContain('https://nigari.example.com/login#token=');
  const [, token] = /#token=(\S+)/.exec(up.output.all);
  const { send, attempt } = apiClient(url, {}, object);

  for (const id of Object.keys(operations)) expect(await statusOf(attempt(id)), id).toBe(401);
  for (const path of ['/', '/graph', '/terraforms/default/app/plan', '/assets/app.js', '/metrics', '/login/oidc'])
    expect(await statusOf(send('GET', path)), path).toBe(401);
  expect(await statusOf(send('POST', '/logout', ownPage))).toBe(401);
  const visit = await send('GET', '/graph?q=a', { accept: 'text/html' });
  expect([visit.status, visit.headers.location]).toEqual([302, '/login?next=%2Fgraph%3Fq%3Da']);
  expect(visit.headers['content-security-policy']).toContain("default-src 'none'");

  const session = pathOf('getSession');
  const hosts = {
    'other.example': 403,
    'localhost.example:1': 403,
    'inside.example': 200,
    '[::1]:1': 200,
    localhost: 200,
  };
  for (const [host, status] of Object.entries(hosts))
    expect(await statusOf(send('GET', session, { host, ...bearer(token) })), host).toBe(status);
  expect(await statusOf(send('GET', '/healthz', { host: 'other.example' }))).toBe(200);

  const signIn = (headers, body = { token }) => send('POST', '/login', { ...ownPage, ...headers }, body);
  expect(await statusOf(signIn({}, { token: `${token}x` }))).toBe(401);
  expect(await statusOf(signIn({}, '{'))).toBe(400);
  expect(await statusOf(signIn({ origin: 'https://other.example' }))).toBe(403);
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }])
    expect(await statusOf(signIn(headers, { token: 'x'.repeat(40_000) }))).toBe(413);
  expect((await signIn({ host: 'nigari.example.com' })).headers['set-cookie'][0]).toMatch(/^__Host-.*; Secure/);
  const signedIn = await signIn({ origin: url });
  expect(signedIn.headers['set-cookie']).toEqual([expect.stringMatching(/Max-Age=43200.*HttpOnly; SameSite=Lax$/)]);
  const cookie = cookieFrom(signedIn);
  expect(cookie).toContain(new URL(url).port);
  expect(cookie).not.toContain(token);
  const altered = cookie.replace(/=(.)/, (_, first) => (first === 'A' ? '=B' : '=A'));
  expect(await statusOf(send('GET', session, { cookie: altered }))).toBe(401);

  const resume = (headers) => statusOf(send('POST', pathOf('resume', object), { cookie, ...ownPage, ...headers }));
  for (const headers of [
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'same-site' },
    { 'content-type': 'text/plain' },
    { 'x-nigari-request': '' },
  ])
    expect(await resume(headers), JSON.stringify(headers)).toBe(403);
  expect((await world.get('app')).spec.suspend).toBe(true);
  expect(await resume({ origin: url, 'sec-fetch-site': 'same-origin' })).toBe(200);

  const browser = apiClient(url, { cookie, ...ownPage }, object);
  const streams = await Promise.all(Array.from({ length: 33 }, () => browser.watch('watchFleet')));
  const [open, refused] = [200, 429].map((wanted) => streams.filter(({ status }) => status === wanted));
  expect([open.length, refused.length]).toEqual([32, 1]);
  open[0].close();
  await expect.poll(() => statusOf(browser.watch('watchFleet'))).toBe(200);

  // A pull request's plan is stored as a run's is. Making one takes a forge: see test/review.
  // Status shows a plan before the controller has moved it into the ledger, so the wait is for the ledger.
  await expect.poll(() => readStored(world.db(), object).ledger.run?.plan).toBeDefined();
  const preview = `json_array(json_object('pull', 1, 'commit', 'abc', 'plan', json_extract(body, '$.run.plan')))`;
  world.db().run(`UPDATE ledgers SET body = json_set(body, '$.previews', ${preview})`);
  expect(await browser.call('getPullPlan')).toMatchObject({ state: 'preview', revision: 'abc', counts: { create: 1 } });
  expect(await browser.call('getPullPlanText')).toContain('terraform_data.greeting');

  expect(await statusOf(browser.send('POST', '/logout'))).toBe(204);
  expect(await statusOf(browser.attempt('getSession'))).toBe(401);
  await expect.poll(() => open[1].ended).toBe(true);

  const guesses = await Promise.all(Array.from({ length: 40 }, (_, n) => statusOf(send('GET', session, bearer(n)))));
  expect(new Set(guesses)).toEqual(new Set([401, 429]));
  expect(await statusOf(send('GET', session, bearer(token)))).toBe(200);
  expect(up.output.all.split(token)).toHaveLength(2);
});

test('a session ends after 12 hours', async () => {
  const consoleHome = {
    planKey: () => 'key',
    authenticate: async () => ({ user: 'ann' }),
    signOuts: { has: () => false },
  };
  const server = await listen({ host: '127.0.0.1', port: 0 }, createRoutes({ consoleHome }));
  onTestFinished(server.close);
  const { send } = apiClient(`http://127.0.0.1:${server.port}`);
  const cookie = cookieFrom(await send('POST', '/login', ownPage, { token: 'any' }));
  const start = Date.now();
  onTestFinished(() => void vi.useRealTimers());
  for (const [hours, status] of [
    [11.9, 200],
    [12.1, 401],
  ]) {
    vi.setSystemTime(start + hours * 3_600_000);
    expect(await statusOf(send('GET', pathOf('getSession'), { cookie }))).toBe(status);
  }
});

test.for([
  [{ NIGARI_USERS: 'ann=one,s3cret' }, /^Entry 2 of NIGARI_USERS is not NAME=TOKEN\.$/],
  [{ NIGARI_USERS: 'ann=' }, 'Entry 1'],
  [{ NIGARI_USERS: 'ann=same', NIGARI_TOKEN: 'same' }, 'the same token'],
  [{ NIGARI_TOKEN: 'two words' }, 'visible ASCII'],
])('%j is refused', ([env, message]) => {
  expect(() => readTokens(env)).toThrow(message);
});
