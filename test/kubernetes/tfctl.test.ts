import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tfctl } from '../support/cluster/upstream.ts';
import { writeFiles } from '../support/files.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

async function running(spec) {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', spec));
  return { world, ctl: tfctl(world), controller: await world.up() };
}

test('replan plans again with drift detection off, and names no plan until then', async () => {
  const { world, ctl } = await running({ disableDriftDetection: true, storeReadablePlan: 'human' });
  const id = await world.pending('app');
  const plans = world.probes.calls('plan');
  const gate = world.probes.close('before-plan');
  await ctl.clearPlan('app');
  await expect.poll(async () => readyOf(await world.get('app')).reason).not.toBe('ReplanRequested');
  const token = await ctl.reconcile('app');
  await gate.reached();
  expect(await ctl.showPlan('app')).toBe('There is no plan pending.');
  gate.open();
  await world.until('app', 'TerraformPlannedWithChanges', ({ status }) => status.lastHandledReconcileAt === token);
  expect([await world.pending('app'), world.probes.calls('plan')]).toEqual([id, plans + 1]);
  expect(await ctl.showPlan('app')).toContain('terraform_data.greeting will be created');
});

test('suspend, resume, reconcile and force-unlock', async () => {
  const { world, ctl } = await running({ approvePlan: 'auto' });
  await world.applied('app');
  await ctl.suspend('app');
  await world.patch('Terraform', 'app', { spec: { vars: [{ name: 'subject', value: 'Moon' }] } });
  await world.until('app', 'Suspended');
  await ctl.resume('app');
  await world.applied('app');
  expect((await world.state('app')).outputs.greeting.value).toBe('Hello, Moon!');
  const token = await ctl.reconcile('app');
  await world.until('app', 'NoDrift', ({ status }) => status.lastHandledReconcileAt === token);

  const ID = '11111111-2222-3333-4444-555555555555';
  const info = JSON.stringify({
    ID,
    Operation: 'OperationTypeApply',
    Who: 'someone@elsewhere',
    Created: '2025-01-01T00:00:00Z',
  });
  await world.patch('Lease', 'lock-tfstate-default-app', {
    metadata: { annotations: { 'app.terraform.io/lock-info': info } },
    spec: { holderIdentity: ID },
  });
  await ctl.reconcile('app');
  const { status } = await world.until('app', 'LockHeld');
  expect(status.lock.pending).toBe(ID);
  await ctl.forceUnlock('app', ID);
  await expect.poll(async () => readyOf(await world.get('app')).status).toBe('True');
});

test('v1alpha1 is read from files and served', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  const old = {
    ...terraform('app', {}, { namespace: world.namespace }),
    apiVersion: 'infra.contrib.fluxcd.io/v1alpha1',
  };
  const source = {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'GitRepository',
    metadata: { name: 'repo', namespace: world.namespace },
    spec: { interval: '1h', url: 'https://127.0.0.1/repo' },
  };
  writeFiles(world.dir, { 'old.yaml': [old, source].map((it) => JSON.stringify(it)).join('\n---\n') });
  const result = await world.cli('validate', '-f', join(world.dir, 'old.yaml'));
  expect(result.code, result.all).toBe(0);
});
