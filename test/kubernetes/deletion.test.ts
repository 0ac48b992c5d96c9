import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { configMap, greeting, managedFile, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const destroying = { approvePlan: 'auto', destroyResourcesOnDeletion: true };

async function withFile(spec) {
  const world = await kubernetesWorld();
  const file = join(world.dir, 'managed.txt');
  await world.commit({
    'app/main.tf': `variable "text" {}\n${managedFile(file, 'var.text')}`,
    'top/main.tf': greeting(),
  });
  const runnerPodTemplate = { spec: { envFrom: [{ configMapRef: { name: 'values' } }] } };
  const app = (more) =>
    terraform('app', { varsFrom: [{ kind: 'ConfigMap', name: 'values' }], runnerPodTemplate, ...spec, ...more });
  await world.declare(configMap('values', { text: 'hello' }), app());
  const controller = await world.up();
  await world.applied('app');
  return { world, app, controller, exists: () => existsSync(file) };
}

test('the destroy runs from the last inputs after source, variables and runner are gone, through a kill of the controller', async () => {
  const { world, controller, exists } = await withFile(destroying);
  await controller.signal('SIGKILL');
  await world.loseWorkDir('app');
  await Promise.all([world.remove('GitRepository', 'repo'), world.remove('ConfigMap', 'values')]);
  await world.kubectl('delete', 'tf', 'app', '--cascade=foreground', '--wait=false');
  const gate = world.probes.close('before-apply');
  const second = await world.up();
  await gate.reached();
  await second.signal('SIGKILL');
  gate.open();
  await world.up('--runner-idle', '2s');
  await world.gone('app');
  expect([exists(), world.probes.calls('apply')]).toEqual([false, 2]);
  await expect
    .poll(async () =>
      [...(await world.list('Secret')), ...(await world.list('TerraformRun'))].map(({ metadata }) => metadata.name),
    )
    .toEqual([
      expect.stringMatching(/^nigari-snapshot-/),
      'tfstate-default-app',
      'app.latest',
      expect.stringMatching(/^app\.latest-copy-/),
    ]);
});

test('under manual approval the destroy waits for one, and says so', async () => {
  const { world, app, exists } = await withFile(destroying);
  await world.declare(app({ approvePlan: undefined }));
  await world.remove('Terraform', 'app');
  const id = await world.pending('app');
  expect(readyOf(await world.get('app')).message).toMatch(new RegExp(`${id}.*\\nDeletion waits`));
  expect(exists()).toBe(true);
  await world.approve('app', id);
  await world.gone('app');
  expect(exists()).toBe(false);
});

test('without destroyResourcesOnDeletion, resources and state stay', async () => {
  const { world, exists } = await withFile({ approvePlan: 'auto' });
  expect((await world.get('app')).metadata.finalizers).toEqual(['finalizers.tf.contrib.fluxcd.io']);
  await world.remove('Terraform', 'app');
  await world.gone('app');
  expect([exists(), (await world.state('app')).resources.length]).toEqual([true, 1]);
});

test('when the namespace goes first, each object says so, what is orphaned, and how to let it go', async () => {
  const { world, app, exists } = await withFile(destroying);
  const top = terraform('top', { ...destroying, dependsOn: [{ name: 'app' }] });
  await world.declare(top, { ...app({ approvePlan: undefined, workspace: 'unapplied' }), metadata: { name: 'new' } });
  await Promise.all([world.applied('top'), world.pending('new')]);
  await world.kubectl('delete', 'namespace', world.namespace, '--wait=false');
  await expect.poll(async () => [...(await world.list('Secret')), ...(await world.list('TerraformRun'))]).toEqual([]);
  await world.gone('new');

  await world.until('top', 'NamespaceTerminating');
  const [explained, asked] = await Promise.all([world.json('explain', 'top'), world.cli('reconcile', 'top')]);
  expect([explained.next, asked.code, asked.stderr]).toEqual([[], 1, expect.stringContaining('is terminating')]);

  for (const name of ['app', 'top']) {
    const { status, message } = readyOf(await world.until(name, 'NamespaceTerminating'));
    const [cause, orphans, state, wayOut] = message.split('\n');
    expect([status, cause, orphans, state]).toEqual([
      'False',
      expect.stringContaining(`Namespace ${world.namespace} is terminating`),
      expect.stringMatching(/^1 resource is orphaned: \w+\.\w+\.$/),
      expect.stringContaining(`the Secret tfstate-default-${name}, is deleted`),
    ]);
    const words = /kubectl (.*)/.exec(wayOut)[1].replaceAll("'", '').split(' ');
    await world.kubectl(...words);
  }
  await Promise.all([world.gone('app'), world.gone('top')]);
  expect(exists()).toBe(true);
});

test('dependants go first, and objects that never applied go at once', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const object = (name, spec) => terraform(name, { path: 'app', ...destroying, ...spec });
  await world.declare(
    object('base'),
    object('top', { dependsOn: [{ name: 'base' }] }),
    object('no-account', { serviceAccountName: 'absent' }),
    object('no-node', { runnerPodTemplate: { spec: { nodeSelector: { disk: 'none' } } } }),
  );
  await world.up();
  for (const name of ['no-account', 'no-node']) {
    await world.until(name, 'RunnerUnavailable');
    await world.remove('Terraform', name);
    await world.gone(name);
  }

  await world.applied('top');
  expect((await world.get('base')).metadata.finalizers).toContain('tf.dependency.of.top');
  await world.remove('Terraform', 'base');
  expect(readyOf(await world.until('base', 'DeletionBlockedByDependantsReason')).message).toContain('/top');
  expect((await world.state('base')).resources).toHaveLength(1);
  await world.remove('Terraform', 'top');
  await Promise.all([world.gone('top'), world.gone('base')]);
  expect([(await world.state('top')).resources, (await world.state('base')).resources]).toEqual([[], []]);
});

test('a rename does not destroy under auto what the new object would create again', async () => {
  const { world, app, exists } = await withFile(destroying);
  const gate = world.probes.close('before-plan');
  // Creation times have whole seconds.
  const created = Date.parse((await world.get('app')).metadata.creationTimestamp);
  await expect.poll(Date.now).toBeGreaterThan(created + 1000);
  await world.declare({ ...app(), metadata: { name: 'renamed' } });
  await gate.reached();
  await world.remove('Terraform', 'app');
  gate.open();
  for (const name of ['app', 'renamed'])
    await world.until(name, 'TerraformPlannedWithChanges', ({ status }) =>
      /nigari rename app renamed/.test(status.holds),
    );

  expect((await world.cli('rename', 'app', 'renamed')).stderr).toContain('destroyResourcesOnDeletion');
  await world.patch('Terraform', 'app', { spec: { destroyResourcesOnDeletion: false } });
  await world.gone('app');
  await world.json('rename', 'app', 'renamed');
  await expect.poll(async () => readyOf(await world.get('renamed')).status).toBe('True');
  expect([exists(), world.probes.calls('apply')]).toEqual([true, 1]);
});
