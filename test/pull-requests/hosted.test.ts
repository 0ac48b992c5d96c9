// The flow on the mocks of the hosted forges.
import { expect, test } from 'vitest';
import { startAzure } from '../support/forges/azure.ts';
import { startBitbucketCloud } from '../support/forges/bitbucket/cloud.ts';
import { startBitbucketServer } from '../support/forges/bitbucket/server.ts';
import { startGitHub } from '../support/forges/github.ts';
import { startGitLab } from '../support/forges/gitlab.ts';
import { addressOf, reviewing } from '../support/forges/previews.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, secret } from '../support/worlds/manifests.ts';

test.each([
  ['GitHub, as an App', startGitHub, (forge) => forge.appSecret()],
  ['GitLab', startGitLab, (forge) => ({ token: forge.token })],
])('%s: a preview, a rate limit, and approval by merging', async (_name, start, keysOf) => {
  const [world, forge] = [embeddedWorld(), await start()];
  const { object, shows, states } = await reviewing(world, forge);
  await forge.push('main', {
    'app/main.tf': '# Nothing yet\n',
    'scoped/main.tf': 'module "app" {\n  source = "../app"\n}\n',
  });
  const scoped = object('scoped');
  scoped.spec.branchPlanner = { ...scoped.spec.branchPlanner, enablePathScope: true };
  await world.declare(secret('forge', await keysOf(forge)), object('app', { approvePlan: 'merged' }), scoped);
  world.env.NIGARI_WEBHOOK_SECRET = 'shared';
  await forge.addWebhook(`${await addressOf(await world.up('--listen', '127.0.0.1:0'))}/webhooks`, 'shared');
  await world.until('app', 'TerraformPlannedNoChanges');

  const head = await forge.push('change', { 'app/main.tf': greeting() });
  forge.rateLimit(1);
  const pull = await forge.open('change');
  await shows(pull, '1 to add');
  await states(head, { app: 'success', all: 'success' });
  expect(world.printed()).toContain('rate limit');

  await forge.merge(pull, 'squash');
  await shows(pull, 'applied `plan-main-');
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, World!' });
});

test.each([
  ['Bitbucket Cloud', startBitbucketCloud, { provider: 'bitbucket' }, 'by webhook'],
  ['Bitbucket Data Center', startBitbucketServer, {}, 'by webhook'],
  ['Azure DevOps', startAzure, {}, 'by polling'],
])('%s: a fork is allowed, previewed, and approved by merging', async (name, start, settings, how) => {
  const [world, forge] = [embeddedWorld(), await start()];
  const { object, shows, states } = await reviewing(world, forge, { interval: how === 'by polling' ? '300ms' : '1h' });
  await forge.push('main', { 'app/main.tf': '# Nothing yet\n' });
  const branchPlanner = { enabled: true, secretRef: { name: 'forge' }, ...settings };
  await world.declare(object('app', { approvePlan: 'merged', branchPlanner }));
  const address = await addressOf(await world.up('--listen', '127.0.0.1:0'));
  if (how === 'by webhook') await forge.addWebhook(`${address}/webhooks`, 'signed');
  await world.until('app', 'TerraformPlannedNoChanges');
  const deliver = async (key) => (await fetch(`${address}/webhooks`, forge.pushDelivery(key))).status;
  expect([await deliver('signed'), await deliver('guessed')]).toEqual([202, 401]);

  const head = await forge.push('change', { 'app/main.tf': greeting() }, { fork: true });
  const pull = await forge.open('change');
  await forge.comment(pull, `!allow ${head}`, forge.users.outsider);
  await shows(pull, 'comes from a fork');
  await states(head, { all: 'pending' });
  // A pull request is read twice after it changes. The next comment must be found without that.
  const listings = () => forge.requests.filter(({ url }) => /pull-?requests\?/.test(url)).length;
  if (how === 'by polling') await expect.poll(listings).toBeGreaterThan(listings() + 3);
  await forge.comment(pull, `!allow ${head}`);
  const comment = await shows(pull, '1 to add');
  await states(head, { app: 'success', all: 'success' });
  expect(/<(!--|details|sub)/.test(comment)).toBe(name === 'Azure DevOps');
  expect(forge.urls().some((url) => url.startsWith('/outsider/infra.git/'))).toBe(name === 'Bitbucket Cloud');

  await forge.merge(pull, 'squash');
  expect(await shows(pull, 'applied `plan-main-')).toContain('approved by `maintainer');
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, World!' });
});

test('a merge approves although the base branch has it before the pull request is called merged', async () => {
  const [world, forge] = [embeddedWorld(), await startGitHub()];
  const { object, shows } = await reviewing(world, forge, { interval: '300ms' });
  await forge.push('main', { 'app/main.tf': '# Nothing yet\n' });
  await world.declare(object('app', { approvePlan: 'merged' }));
  await world.up();
  await world.until('app', 'TerraformPlannedNoChanges');
  await forge.push('change', { 'app/main.tf': greeting() });
  const pull = await forge.open('change');
  await shows(pull, '1 to add');

  await forge.merge(pull, 'merge', async () => {
    const from = forge.requests.length;
    // A comment in a new second has the merge base read again. The listing after that belongs to the next sync.
    async function askedAfterComment() {
      await forge.comment(pull, 'Merging.');
      return forge.requests
        .slice(from)
        .map(({ url }) => url)
        .join();
    }
    await expect.poll(askedAfterComment).toMatch(/\/compare\/.*\/pulls\?/);
  });
  await world.applied('app');
});
