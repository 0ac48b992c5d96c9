import { expect, test } from 'vitest';
import { startGitHub } from '../support/forges/github.ts';
import { reviewing } from '../support/forges/previews.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { openConsole, textOf } from './console.ts';
import { declareEstate, markup, passwords, tagged } from './estate.ts';

test('every view of a fleet with an object in each standing', async () => {
  const [world, forge] = [embeddedWorld(), await startGitHub()];
  const { object } = await reviewing(world, forge, { interval: '1s' });
  const live = await declareEstate(world, forge, object);
  await forge.push('rename', { 'site/main.tf': tagged('Welcome') });
  world.env.NIGARI_USERS = 'planner=a-token-of-their-own';
  const { page, main, link, button, inspect, faults } = await openConsole(world);
  await page.goto('/login#token=a-token-of-their-own');
  const planId = await live();
  const pull = await forge.open('rename');
  const region = (name) => page.getByRole('region', { name });
  const names = () => page.locator('.fleet .name strong').allInnerTexts();

  // The page was open before any of this happened.
  await textOf(page.locator('.fleet .badge')).toBe(
    ['Lost', 'Failed', 'Drifted', 'Waiting', 'Suspended', 'Suspended', 'Ready', 'Ready'].join('\n'),
  );
  expect(await names()).toEqual(['queue', 'billing', 'dns', 'database', 'checkout', 'archive', 'network', 'site']);
  await expect.poll(() => page.title()).toBe('(4) Fleet · nigari');
  await inspect('fleet');

  await link('2 Suspended').click();
  await page.getByLabel('Namespace').selectOption('staging');
  await page.getByRole('searchbox').fill('ARCH');
  await page.waitForURL('/?standing=suspended&namespace=staging&q=ARCH');
  await page.getByLabel('Theme').selectOption('dark');
  await page.reload();
  await expect.poll(names).toEqual(['archive']);
  expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('dark');
  await page.getByLabel('Theme').selectOption('system');
  await page.getByRole('searchbox').fill('nothing like it');
  await link('Clear the filters').click();

  await link('queue default').click();
  await textOf(region('Lost resources')).toContain('kubernetes_config_map_v1.queue');
  await textOf(main).toContain('nigari forget queue kubernetes_config_map_v1.queue');
  await inspect('object-lost');
  await page.goBack();
  await link('billing default').click();
  await link('Plan').click();
  await textOf(region('Summary')).toMatch(/Failed.*undeclared/s);
  await inspect('plan-failed');

  await page.getByRole('banner').getByRole('link', { name: 'Graph' }).click();
  const nodes = () => page.locator('svg a text').allTextContents();
  await expect.poll(nodes).toEqual(expect.arrayContaining(['queue', 'Lost · default', 'dns', 'Drifted · default']));
  expect(await nodes()).not.toContain('site');
  expect(await page.locator('svg .edge').count()).toBe(6);
  await inspect('graph');
  await page.getByRole('link', { name: 'default/database: Waiting. Needs default/network' }).click();

  await textOf(region('Why it is in this state')).toMatch(/Inputs that changed.*engine.*nigari approve database/s);
  await textOf(region('Why it is in this state')).toMatch(
    /What differs from plan-.*Changed inputs: variable password/s,
  );
  await textOf(region('Guardrails')).toMatch(/Held\s+holdDestructive/);
  await textOf(region('Outputs')).toMatch(/endpoint\s+"orders-.*\.db\.internal"\s+password\s+sensitive/);
  await inspect('object');
  await main.getByRole('link', { name: 'Graph' }).click();
  await expect.poll(() => page.locator('svg .name').allTextContents()).toEqual(['network', 'database', 'checkout']);
  await inspect('object-graph');
  await link('Resources').click();
  await textOf(main).toMatch(/4 resources in state.*terraform_data\.replica\["us-east"\]/s);
  await inspect('resources');
  await link('History').click();
  await textOf(page.locator('.run').last()).toMatch(/Applied.*Approved automatically.*plan \d.*apply \d/s);
  await inspect('history');
  await link('Log of run 1').click();
  await textOf(region('Log')).toMatch(/Run 1: plan.*Run 1: apply.*Apply complete!/s);
  await inspect('run-log');
  await link('Read its plan').click();
  await textOf(region('Summary')).toMatch(/Applied\s+4 to add/);
  await link('History').click();
  await link('Run 1').click();
  await textOf(region('Summary')).toMatch(/Applied\s+4 to add/);
  expect(await button('Approve…').count()).toBe(0);

  await link('Plan').click();
  await textOf(region('Summary')).toContain(planId);
  const changes = page.locator('.change summary');
  await textOf(changes).toMatch(
    /^\W*Destroy\s+terraform_data.replica\["us-east"\].*Replace\s+random_pet.cluster\s+forced by keepers/s,
  );
  const cells = (attribute) =>
    page.getByRole('row').filter({ hasText: attribute }).first().getByRole('cell').allInnerTexts();
  expect(await cells('forces replacement')).toEqual(['"postgres-15"', '"postgres-16"']);
  expect(await cells('admin_password')).toEqual(['sensitive', 'sensitive']);
  expect((await cells('"orders-'))[1]).toBe('known after apply');
  for (const password of passwords) expect(await page.content()).not.toContain(password);
  await button('Approve…').click();
  await textOf(page.getByRole('dialog')).toMatch(/replaces 2 resources.*us-east.*random_pet.cluster/s);
  await inspect('approve');
  await button('Approve this plan').click();
  await textOf(region('Summary')).toMatch(/1 of 2 approvals: planner.*You have approved it/s);
  expect(await button('Approve…').count()).toBe(0);
  await button('Dismiss').click();
  await inspect('plan');
  await link('Raw text').click();
  await textOf(main).toContain('# random_pet.cluster must be replaced');
  await inspect('plan-text');

  await page.goto('/terraforms/default/dns/runs');
  const [, { approvedBy }] = await world.history('dns');
  await textOf(page.locator('.run').last()).toContain(`Approved by ${approvedBy}`);

  // Markup in a resource's key, an attribute's name and a value stays text, wherever it is shown.
  const staysText = async () => {
    await textOf(main).toContain(markup);
    expect(await main.locator('img, script').count()).toBe(0);
  };
  await page.goto('/terraforms/default/site');
  await staysText();
  for (const tab of ['Resources', 'Plan', 'Raw text', 'Logs', 'Overview']) {
    await link(tab).click();
    await expect.poll(() => link(tab).getAttribute('aria-current')).toBe('page');
    await staysText();
  }
  await textOf(region('Pull requests')).toContain('1 to destroy');
  await inspect('object-previews');
  await link(`Pull request ${pull}`).click();
  await textOf(region('Summary')).toMatch(/Preview\s+1 to destroy.*Denied\s+protect/s);
  await staysText();
  expect(await page.title()).toBe(`Pull request ${pull} · default/site · nigari`);
  expect(await button('Approve…').count()).toBe(0);
  await inspect('pull-request');

  await page.goto('/terraforms/default/nothing');
  await textOf(main).toContain('There is no such object');
  await inspect('not-found');
  expect((await page.goto('/fleeet')).status()).toBe(404);
  await textOf(main).toContain('There is no such page');
  await inspect('no-page');
  expect(faults).toEqual([]);
});
