import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { applyAsUpstream } from '../support/cluster/upstream-state.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

test('a pod holds its plan when a newer engine has written the state', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting().replace('World', 'Moon') });
  await applyAsUpstream(world, 'app', greeting());
  const tfstate = gzipSync(JSON.stringify({ ...(await world.state('app')), terraform_version: '1.99.0' }));
  await world.patch('Secret', 'tfstate-default-app', { data: { tfstate: tfstate.toString('base64') } });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  await world.up();
  await world.pending('app');
  expect(readyOf(await world.get('app')).message).toContain('State was written by OpenTofu 1.99.0');
});
