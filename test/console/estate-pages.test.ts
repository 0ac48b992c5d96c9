// The pages that are about many objects.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { thing, thingService } from '../support/servers/things.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { layers, objects } from '../support/worlds/layers.ts';
import { greeting, terraformSet } from '../support/worlds/manifests.ts';
import { signedInConsole, textOf } from './console.ts';

test('a rollout is read, approved once and followed, and the audit trail outlasts its objects', async () => {
  const world = embeddedWorld();
  await world.commit(layers);
  await world.declare(...objects('10.0.0.0/16'));
  const opened = await signedInConsole(world, '--archive', join(world.dir, 'archive'));
  const { page, main, link, button, notices, region, inspect, faults } = opened;
  const nodes = () => expect.poll(() => page.locator('svg a text:not(.name)').allTextContents());
  async function openWaiting() {
    await link('Rollouts').first().click();
    await link((await world.json('rollout', 'show')).id).click();
  }

  const first = await world.pending('net');
  await openWaiting();
  await nodes().toEqual(['Waiting · exact', 'Waiting · partly known', 'Waiting · exact']);
  await textOf(region('Step 2: default/data')).toMatch(/10\.0\.0\.10.*known after apply/s);
  await inspect('rollout');
  await link('Open the preview').first().click();
  await link('Raw text').click();
  await textOf(main).toContain('will be created');
  await page.goBack();
  await page.goBack();

  await button('Approve…').waitFor();
  await world.declare(...objects('10.1.0.0/16'));
  await world.pending('net', { not: [first] });
  await textOf(notices).toContain('Its plans have changed');
  expect(await button('Approve…').count()).toBe(0);

  const { id } = await world.json('rollout', 'show');
  await expect.poll(() => link('Show the new rollout').getAttribute('href')).toBe(`/rollouts/${id}`);
  await link('Show the new rollout').click();
  let gate = world.probes.close('before-apply');
  await button('Approve…').click();
  await button('Approve this rollout').click();
  await nodes().toEqual(['Applying · exact', 'Approved · partly known', 'Approved · exact']);
  await inspect('rollout-applying');
  gate.open();
  await textOf(region('Summary')).toContain('3 of 3 objects done');
  await textOf(notices).toBe('');
  expect(await world.outputs('app')).toEqual({ database_url: 'postgres://10.1.0.10/shop' });

  await world.declare(...objects('10.2.0.0/16'));
  await world.pending('net');
  await link('Rollouts').first().click();
  await textOf(region('Approved')).toContain('3 applied');
  await inspect('rollouts');
  await openWaiting();
  gate = world.probes.close('before-apply');
  await button('Approve…').click();
  await textOf(page.getByRole('dialog')).toMatch(/destroys or replaces \d resources?.*of default\/net/s);
  await button('Approve this rollout').click();
  await gate.reached();
  await button('Cancel rollout…').click();
  await button('Withdraw the approval').click();
  await textOf(region('Step 3: default/app')).toContain('Cancelled');
  gate.open();
  await world.pending('data');

  await world.undeclare('app');
  await world.cli('delete', 'app');
  await link('Audit').click();
  const applies = page.getByRole('list', { name: 'Applies' }).getByRole('heading');
  await textOf(applies).toMatch(/^default\/net, run 3\n/);
  await expect.poll(() => applies.count()).toBe(4);
  await inspect('audit');
  await page.getByLabel('Resource').fill('database');
  await textOf(applies).toBe('default/app, run 1\ndefault/data, run 1');
  await page.getByLabel('Resource').fill('terraform_data.database');
  await textOf(applies).toBe('default/data, run 1');
  await link('Log of run 1 of default/data').click();
  await textOf(region('Log')).toContain('Apply complete!');
  await page.goto('/audit?since=yesterday');
  await textOf(main).toContain('since takes a date');
  await page.goto('/audit?by=nobody');
  await textOf(main).toContain('No apply on record matches');
  await page.goto('/audit?name=default/app&since=1h&result=applied');
  await link('Plan of run 1 of default/app').click();
  await textOf(main).toMatch(/From the archive.*will be created/s);
  await inspect('archived');
  await link('Log').click();
  await textOf(main).toContain('Apply complete!');
  expect(faults).toEqual([]);
});

test('sets, groups, shared resources, hook reports and failing checks', async () => {
  const [world, { provider }] = [embeddedWorld(), await thingService()];
  const arn = 'arn:aws:s3:::shared';
  const check = `check "size" {\n assert {\n condition = terraform_data.greeting.output == "big"\n error_message = "<b>Too small.</b>"\n }\n}\n`;
  await world.commit({
    'prod/a/main.tf': provider + thing('bucket', arn) + thing('own', 'arn:aws:s3:::own'),
    'prod/b/main.tf': provider + thing('store', arn),
    'test/c/main.tf': greeting() + check,
  });
  const hooks = [
    { name: 'cost', stage: 'after-plan', command: ['sh', '-c', 'echo "12 euros a month" > "$NIGARI_REPORT"'] },
    { name: 'smoke', stage: 'after-apply', command: ['sh', '-c', 'echo It smokes; exit 1'] },
  ];
  await world.declare(
    terraformSet('all', { spec: { approvePlan: 'auto' }, overrides: [{ match: 'test/*', spec: { hooks } }] }),
  );
  const { page, main, link, region, inspect, faults } = await signedInConsole(world);
  await world.until('all-prod-a', 'TerraformAppliedSucceed', ({ status }) => status.sharedResources);
  await world.until('all-test-c', 'HookFailed');

  await link('Sets').click();
  await textOf(region('default/all')).toMatch(/Ready.*1 failed\s+2 ready/s);
  await inspect('sets');
  await link('3 objects, by folder').click();
  const rows = page.locator('.fleet h2, .fleet .name strong');
  await textOf(rows).toBe('prod/\nall-prod-a\nall-prod-b\ntest/\nall-test-c');
  await inspect('fleet-grouped');
  await page.getByLabel('Group').selectOption('label:nigari.dev/dir-1');
  await textOf(rows).toMatch(/^nigari.dev\/dir-1=prod\nall-prod-a\n/);

  await link('Search').click();
  await page.getByRole('searchbox').fill('s3:::');
  const results = page.getByRole('list', { name: 'Results' }).getByRole('listitem');
  await textOf(results.first()).toMatch(/restapi_object.bucket.*Shared\s+default\/all-prod-b manages it too/s);
  expect(await results.locator('.badge').count()).toBe(2);
  expect(await results.count()).toBe(3);
  await inspect('search');

  await link('Checks').click();
  await textOf(main).toMatch(/all-test-c.*check.size <b>Too small.<\/b>.*hook smoke, after the apply/s);
  await inspect('checks');
  await link('Hook reports of default/all-test-c').click();
  await textOf(region('Hook reports')).toContain('12 euros a month');
  await inspect('object-checks');

  rmSync(join(world.manifests, 'GitRepository-repo.yaml'));
  await link('Sets').click();
  await textOf(region('default/all')).toMatch(/Failed.*is not in the manifests/s);
  expect(faults).toEqual([]);
});
