import { expect, test } from 'vitest';
import { configMapApi } from '../support/cluster/config-map-api.ts';
import { stateServer } from '../support/servers/state-server.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { signedInConsole, textOf } from './console.ts';

test('a lost resource is forgotten, lost again, and imported', async () => {
  const [world, api] = [embeddedWorld(), await configMapApi('foo')];
  const address = 'kubernetes_config_map_v1.foo';
  api.hiding = true;
  await world.commit({
    'app/main.tf': `${api.provider}resource "kubernetes_config_map_v1" "foo" {\n  metadata {\n    name = "foo"\n  }\n}\n`,
  });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  const { page, main, link, button, notices, inspect, faults } = await signedInConsole(world);

  await link('Recover default/app').click();
  await button(`Forget… ${address}`).click();
  await button('Forget it').click();
  await expect.poll(() => api.creates).toBe(2);
  await world.until('app', 'ResourceLost');
  await textOf(notices).toBe('');
  api.hiding = false;
  await inspect('recovery-lost');
  await button(`Import… ${address}`).click();
  await button('Import it').click();
  await page.getByLabel('Its ID').fill('default/foo');
  await inspect('recovery-import');
  await button('Import it').click();
  await textOf(main).toContain('No resource is lost');
  expect((await world.json('state', 'list', 'app')).resources).toEqual([address]);
  expect([api.creates, faults]).toEqual([2, []]);
});

test('state is restored and accepted, and a lock is broken', async () => {
  const [world, { store, backendConfig, edit, names }] = [embeddedWorld(), await stateServer()];
  await world.commit({ 'app/main.tf': greeting() });
  store.lock = JSON.stringify({ ID: 'theirs', Who: 'someone@laptop', Created: new Date().toISOString() });
  await world.declare(terraform('app', { approvePlan: 'auto', backendConfig }));
  const { page, link, button, notices, region, inspect, faults } = await signedInConsole(world);

  await page.goto('/terraforms/default/app');
  await link('Recover').click();
  await button('Unlock…').click();
  await button('Go back').click();
  expect(store.lock).toContain('theirs');
  await button('Unlock…').click();
  await button('Break the lock').click();
  await textOf(page.locator('.heading .badge')).toBe('Ready');
  await textOf(notices).toBe('');

  store.state = '';
  await world.reconcile('app');
  await textOf(region('State has changed')).toContain('State has vanished');
  await inspect('recovery-state');
  const restore = page.getByRole('button', { name: /^Restore…/ }).first();
  await restore.click();
  await button('Restore it').click();
  await textOf(region('Earlier actions')).toMatch(/Done\s+restore by \S+.*Restored snapshot 1/s);
  await textOf(region('State snapshots')).toContain('after snapshot 1 was restored');
  await textOf(page.locator('.heading .badge')).toBe('Ready');
  expect(names()).toEqual(['greeting']);

  edit({ lineage: 'another' });
  await world.reconcile('app');
  await textOf(notices).toBe('');
  await restore.click();
  await inspect('recovery-restore');
  await button('Restore it').click();
  await textOf(page.getByRole('alert')).toContain('The backend holds other state');
  await button('Accept…').click();
  await button('Accept this state').click();
  await textOf(page.locator('.heading .badge')).toBe('Ready');
  await textOf(region('Earlier actions')).toMatch(/Done\s+accept by.*Not done\s+restore by/s);
  expect([JSON.parse(store.state).lineage, world.probes.calls('apply'), faults]).toEqual(['another', 1, []]);
});
