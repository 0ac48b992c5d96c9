import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { AccessUnknown } from '../../src/pull-requests/forges/forge.ts';
import { readDelivery } from '../../src/pull-requests/forges/index.ts';
import { UserError } from '../../src/support/errors.ts';
import { startBitbucketServer } from '../support/forges/bitbucket/server.ts';
import { startGitea } from '../support/forges/gitea/gitea.ts';
import { giteaOAuthSecret } from '../support/forges/gitea/oauth.ts';
import { connect, failureOf, minute, mocks, pageSize, remoteTip, serve } from './forge-calls.ts';

let gitea;
beforeAll(async () => {
  gitea = await startGitea({ pageSize });
});
afterAll(() => gitea?.stop());
afterEach(() => vi.useRealTimers());

const start = { gitea: () => gitea.repository(), ...mocks };
const unknownCommit = '1'.repeat(40);
const passTime = (ms) => vi.setSystemTime(Date.now() + ms);

test.each(Object.keys(start))('%s keeps the contract through the life of pull requests', async (provider) => {
  const driver = await start[provider]();
  const forge = connect(driver);
  const { maintainer, outsider, bot } = driver.users;
  const deliveries = [];
  const receiver = await serve(async (request, response) => {
    deliveries.push(readDelivery(new Headers(request.headers), Buffer.concat(await request.toArray())));
    response.end();
  });
  const delivered = (about) => expect.poll(() => deliveries.map((delivery) => delivery?.about)).toContainEqual(about);

  // Opening and listing.
  const root = await remoteTip(driver, forge, 'refs/heads/main');
  const first = await driver.push('feature/a#1', { a: '1' });
  const number = await driver.open('feature/a#1');
  await driver.addWebhook(receiver, 'hook secret');
  const forkHead = await driver.push('theirs', { b: '1' }, { fork: true });
  const forked = await driver.open('theirs');
  await driver.push('abandoned', { c: '1' });
  const abandoned = await driver.open('abandoned');
  const listed = (await forge.openPulls()).sort((a, b) => a.number - b.number);
  expect(listed).toMatchObject([
    { number, state: 'open', head: first, branch: 'feature/a#1', baseBranch: 'main', fork: false, author: maintainer },
    { number: forked, head: forkHead, fork: true, author: outsider },
    { number: abandoned },
  ]);
  expect(listed[0].merge).toBeUndefined();
  expect(await forge.pull(forked)).toEqual(listed[1]);
  expect(await remoteTip(driver, forge, listed[1].headRef, listed[1].headRepository)).toBe(forkHead);
  expect(await forge.mergeBase(listed[1])).toBe(root);
  expect(await forge.pull(999)).toBeUndefined();
  await expect(connect(driver, { repository: `${driver.repository}-gone` }).pull(1)).rejects.toThrow(
    "the repository's name",
  );
  await delivered({ type: 'pull', number: forked });

  // Permissions.
  const people = [maintainer, bot, outsider, { ...maintainer, id: 9999 }, { login: 'no/such?user', id: 9998 }];
  expect(await Promise.all(people.map(forge.mayWrite))).toEqual([true, true, false, false, false]);

  // Comments.
  const id = await forge.writeComment(number, 'first');
  await driver.comment(number, '!replan', outsider);
  await driver.comment(number, 'ünï <b> `code`');
  const longest = 'x'.repeat(forge.commentLimit);
  expect(await forge.writeComment(number, longest, id)).toBe(id);
  expect((await driver.comments(number))[0].body.length).toBe(longest.length);
  await driver.deleteComment(number, (await driver.comments(number))[0].id);
  const again = await forge.writeComment(number, 'again', id);
  await delivered({ type: 'pull', number });

  // A merge of the base branch moves the merge base at once, and so does a force-push.
  const moved = await driver.push('main', { m: '1' });
  const second = await driver.push('feature/a#1', { a: '2' }, { merge: 'main' });
  const headAt = async (head) => {
    await expect.poll(async () => (await forge.pull(number)).head).toBe(head);
    return forge.pull(number);
  };
  const updated = await headAt(second);
  expect(await remoteTip(driver, forge, updated.headRef)).toBe(second);
  expect(updated.version ?? 'none').not.toBe(listed[0].version);
  expect(await forge.mergeBase(updated)).toBe(moved);
  const third = await driver.push('feature/a#1', { a: '3' }, { force: true, from: root });
  expect(await forge.mergeBase(await headAt(third))).toBe(root);
  const pairs = [
    [second, root],
    [root, root],
    [root, moved],
    [third, moved],
    [root, unknownCommit],
    [unknownCommit, root],
  ];
  expect(await Promise.all(pairs.map((pair) => forge.contains(...pair)))).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
  expect(await forge.comments(number)).toMatchObject([
    { author: outsider, body: '!replan', own: false },
    { author: maintainer, body: 'ünï <b> `code`', own: false },
    { id: again, author: bot, body: 'again', own: true },
  ]);

  // Statuses, on a commit that no branch of the repository has.
  const statuses = [
    { context: 'plan/a', state: 'success', description: '1 to add', url: 'https://example.com/a' },
    { context: `plan/b/${'long'.repeat(20)}1`, state: 'pending', description: 'Planning' },
    { context: `plan/b/${'long'.repeat(20)}2`, state: 'failure', description: 'x'.repeat(140) },
    { context: 'plan/c', state: 'pending', description: 'Planning' },
  ];
  for (const status of [{ ...statuses[3], context: 'plan/a' }, ...statuses, statuses[3]]) {
    await (await forge.statusTarget(listed[1])).write(status);
  }
  const byContext = (found) => found.sort((a, b) => a.context.localeCompare(b.context));
  expect(byContext(await (await forge.statusTarget(listed[1])).read())).toEqual(statuses);
  expect(byContext(await driver.statuses(forkHead))).toMatchObject(statuses);
  expect(await (await forge.statusTarget(await forge.pull(number))).read()).toEqual([]);

  // Closing, and each way to merge.
  await driver.close(abandoned);
  expect(await forge.pull(abandoned)).toMatchObject({ state: 'closed' });
  async function expectMerge(merged, style, base) {
    const commit = await driver.merge(merged, style);
    const pull = await forge.pull(merged);
    expect(pull, style).toMatchObject({
      state: 'merged',
      merge: { commit, by: expect.stringMatching(/^maintainer\b/) },
    });
    expect(Math.abs(pull.merge.at - Date.now())).toBeLessThan(minute);
    expect(await forge.mergeBase(pull), style).toBe(base);
    return commit;
  }
  await expectMerge(forked, 'squash', root);
  await driver.push('rebased', { d: '1' }, { from: moved });
  await expectMerge(await driver.open('rebased'), 'rebase', moved);
  const tip = await expectMerge(number, 'merge', root);
  const ahead = await driver.push('ahead', { f: '1' });
  const last = await driver.open('ahead');
  await expectMerge(last, 'fast-forward', tip);
  await driver.push('ahead', { f: '2' });
  expect((await forge.pull(last)).head).toBe(ahead);
  expect(await forge.openPulls()).toEqual([]);

  await delivered({ type: 'push' });
  for (const delivery of deliveries) {
    expect(delivery.repository).toBe(driver.repository);
    expect(['hook secret', 'hook secreT', ''].map(delivery.signedWith)).toEqual([true, false, false]);
  }
  const refusal = await failureOf(connect(driver, { secret: { token: 'wrong-token' } }).openPulls());
  expect(refusal.message).toContain('valid credentials');
  expect(refusal.message).not.toContain('wrong-token');
});

test('gitea tells writers from readers in an organization, without admin rights', async () => {
  const call = (...request) => gitea.api('maintainer', ...request);
  await call('POST', '/orgs', { username: 'acme' });
  const driver = await gitea.repository({ organization: 'acme' });
  const forge = connect(driver);
  const people = { ...driver.users };
  async function addTeam(name, code, pulls) {
    people[name] = await gitea.addUser(name);
    const units_map = { 'repo.code': code, 'repo.pulls': pulls };
    const fields = { name, permission: pulls, units_map, includes_all_repositories: true };
    const { id } = await call('POST', '/orgs/acme/teams', fields);
    await call('PUT', `/teams/${id}/members/${name}`);
    return id;
  }
  for (const permission of ['read', 'write']) {
    people[`${permission}-guest`] = await gitea.addUser(`${permission}-guest`);
    await call('PUT', `/repos/${driver.repository}/collaborators/${permission}-guest`, { permission });
  }
  async function writers() {
    const answers = await Promise.all(Object.values(people).map(forge.mayWrite));
    return Object.keys(people).filter((_, index) => answers[index]);
  }

  const developers = await addTeam('developer', 'write', 'write');
  const everyone = ['maintainer', 'bot', 'write-guest', 'developer'];
  expect(await writers()).toEqual(everyone);
  await addTeam('reader', 'read', 'read');
  await addTeam('triager', 'read', 'write');
  // From outside the organization, the developer and the reader now look the same.
  expect(await writers()).toEqual(['maintainer', 'bot']);
  await call('PUT', `/teams/${developers}/members/bot`);
  expect(await writers()).toEqual(everyone);
  await call('PUT', `/repos/${driver.repository}/collaborators/bot`, { permission: 'admin' });
  expect(await writers()).toEqual(everyone);
});

test('bitbucketserver lists the replies to a comment', async () => {
  const driver = await start.bitbucketserver();
  await driver.push('a', { a: '1' });
  const number = await driver.open('a');
  const forge = connect(driver);
  driver.reply(number, driver.reply(number, await forge.writeComment(number, 'plan'), 'why?').id, '!replan');
  expect((await forge.comments(number)).map(({ body }) => body)).toEqual(['plan', 'why?', '!replan']);
});

test('bitbucket gets no link that it would refuse', async () => {
  const driver = await start.bitbucket();
  const head = await driver.push('a', { a: '1' });
  const forge = connect(driver);
  const target = await forge.statusTarget(await forge.pull(await driver.open('a')));
  await target.write({ context: 'plan', state: 'success', description: '1 to add', url: 'http://nigari:8080/a' });
  expect(await driver.statuses(head)).toMatchObject([{ url: expect.stringContaining('/pull-requests/1') }]);
});

describe('credentials', () => {
  test.each([
    ['azure', start.azure],
    ['bitbucketserver', () => startBitbucketServer({ stripsHeaders: true })],
  ])('where %s does not say whose they are, the comments that they have written are known', async (_, begin) => {
    const driver = await begin();
    driver.deny(/connectionData$/, 401);
    await driver.push('a', { a: '1' });
    const number = await driver.open('a');
    const forge = connect(driver);
    await driver.comment(number, 'plan', driver.users.outsider);
    await forge.writeComment(number, 'plan');
    expect((await forge.comments(number)).map(({ own }) => own)).toEqual([false, true]);
  });

  test('a GitHub App knows its own comments and renews its token in time', async () => {
    const driver = await start.github();
    await driver.push('a', { a: '1' });
    const number = await driver.open('a');
    const secret = driver.appSecret();
    const forge = connect(driver, { secret, apiUrl: `${driver.apiUrl}/api/v3/` });
    const grants = () => driver.requests.filter(({ url }) => url.endsWith('/access_tokens')).length;
    expect(driver.requests).toEqual([]);
    await Promise.all([forge.writeComment(number, 'plan'), forge.openPulls()]);
    await driver.comment(number, 'plan', driver.users.bot);
    expect((await forge.comments(number)).map(({ own }) => own)).toEqual([true, false]);
    passTime(50 * minute);
    await forge.openPulls();
    expect(grants()).toBe(1);
    passTime(6 * minute);
    expect(await remoteTip(driver, forge, 'refs/heads/a')).toHaveLength(40);
    expect(grants()).toBe(2);
    driver.revokeTokens();
    expect(await forge.openPulls()).toHaveLength(1);
    expect(new Set(driver.requests.map(({ headers }) => headers['x-github-api-version']))).toEqual(
      new Set(['2022-11-28']),
    );
    const stranger = connect(driver, { secret: { ...secret, githubAppID: '8' } });
    await expect(stranger.openPulls()).rejects.toThrow('Check githubAppID');
  });

  test("an App's installation token knows its comments, although it belongs to no user", async () => {
    const driver = await start.github();
    await driver.push('a', { a: '1' });
    const number = await driver.open('a');
    await driver.comment(number, 'plan', driver.users.outsider);
    await connect(driver, { secret: { token: driver.installationToken() } }).writeComment(number, 'plan');
    const renewed = connect(driver, { secret: { token: driver.installationToken() } });
    expect((await renewed.comments(number)).map(({ own }) => own)).toEqual([false, true]);
  });

  test('Bitbucket Cloud takes an API token with its email address, and an access token that belongs to no user', async () => {
    const driver = await start.bitbucket();
    await driver.push('a', { a: '1' });
    const number = await driver.open('a');
    const personal = connect(driver, { secret: { username: `${driver.email}\n`, token: driver.token } });
    await personal.writeComment(number, 'plan');
    expect(driver.requests.at(-1).headers.authorization).toMatch(/^Basic /);
    const withAccessToken = () => connect(driver, { secret: { token: driver.accessToken() } });
    await withAccessToken().writeComment(number, 'plan');
    expect((await withAccessToken().comments(number)).map(({ own }) => own)).toEqual([false, true]);
    await expect(withAccessToken().mayWrite(driver.users.maintainer)).rejects.toThrow(AccessUnknown);
  });

  test('Azure DevOps says which scopes it takes to read permissions', async () => {
    const driver = await start.azure();
    const refusal = await failureOf(
      connect(driver, { secret: { token: driver.codeToken() } }).mayWrite(driver.users.bot),
    );
    expect([refusal instanceof AccessUnknown, refusal.message]).toEqual([
      true,
      expect.stringContaining('Identity (Read)'),
    ]);
  });

  test.each([
    ['gitlab', 'gitlabOAuthRefreshToken', (driver) => driver.oauthSecret()],
    ['bitbucket', 'oauthRefreshToken', (driver) => driver.oauthSecret()],
    ['gitea', 'oauthRefreshToken', () => giteaOAuthSecret(gitea)],
  ])('%s OAuth2 hands over each new refresh token, and shares it', async (provider, key, authorize) => {
    const driver = await start[provider]();
    const secret = { ...(await authorize(driver)), token: 'expired' };
    const onRefreshToken = vi.fn().mockRejectedValueOnce(new Error('cannot save'));
    const forges = [1, 2].map(() => connect(driver, { secret, onRefreshToken }));
    await expect(forges[0].openPulls()).rejects.toThrow('cannot save');
    const listAll = () => Promise.all(forges.map((forge) => forge.openPulls()));
    expect(await listAll()).toEqual([[], []]);
    passTime(120 * minute);
    expect(await listAll()).toEqual([[], []]);
    expect(await remoteTip(driver, forges[1], 'refs/heads/main')).toHaveLength(40);
    const [failed, saved, renewed, ...more] = onRefreshToken.mock.calls;
    expect([saved, renewed[0], more]).toEqual([failed, key, []]);
    expect(new Set([secret[key], saved[1], renewed[1]]).size).toBe(3);
    await expect(connect(driver, { secret: { ...secret, [key]: 'spent' } }).openPulls()).rejects.toThrow(
      `renew ${key}`,
    );
  });

  test.each([
    [{ secret: {} }, 'needs the key token, or the keys githubAppID, githubAppInstallationID, githubAppPrivateKey'],
    [{ secret: { githubAppID: '1' } }, 'lacks githubAppInstallationID and githubAppPrivateKey'],
    [{ secret: { githubAppID: '1', githubAppInstallationID: '2', githubAppPrivateKey: 'x' } }, 'in PEM'],
    [{ provider: 'gitlab', secret: { token: '\n' } }, 'gitlabOAuthClientID'],
    [{ provider: 'gitea', secret: { oauthClientID: 'a', oauthClientSecret: 'b' } }, 'lacks oauthRefreshToken'],
    [{ provider: 'azure', secret: { token: 'a' } }, 'organization/project'],
    [{ provider: 'bitbucketserver', secret: { password: 'a' } }, 'needs the key token'],
    [{ secret: { token: 'two\nlines' } }, 'one word'],
    [{ apiUrl: 'http://user:password@127.0.0.1' }, 'without credentials'],
    [{ repository: 'a/b/c' }, 'owner/name'],
    [{ repository: '../b' }, 'cannot be looked up'],
  ])('%j is refused', (settings, message) => {
    const open = () => connect({ provider: 'github', apiUrl: 'http://127.0.0.1', repository: 'a/b' }, settings);
    expect(open).toThrow(UserError);
    expect(open).toThrow(message);
  });
});
