import { expect, onTestFinished, test } from 'vitest';
import { installNigari, startCluster, writesSince } from '../support/cluster/cluster.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { configMap, greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const lease = ['--leader-election-lease-duration', '3s'];

test('a wiped status, a status that names another plan, and an altered plan Secret all heal', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'));
  const controller = await world.up();
  const id = await world.pending('app');

  // As if the controller had died between committing the plan and writing status.
  await controller.signal('SIGKILL');
  await world.patch('Terraform', 'app', { status: { plan: { pending: 'plan-main-0000000000' } } }, 'status');
  await world.up();
  expect(await world.pending('app', { not: ['plan-main-0000000000'] })).toBe(id);
  await world.patch('Terraform', 'app', [{ op: 'remove', path: '/status' }], 'status');
  expect(await world.pending('app')).toBe(id);
  expect(world.probes.calls('plan')).toBe(1);

  await world.patch('Secret', 'tfplan-default-app', { stringData: { tfplan: 'another plan' } });
  await world.approve('app', id);
  await world.applied('app', id);
  expect([world.probes.calls('plan'), world.probes.calls('apply')]).toEqual([2, 1]);
});

test.each([
  ['killed', 'SIGKILL'],
  ['paused past its lease and resumed', 'SIGSTOP'],
])('of two controllers the leader is %s: nothing is applied twice', async (_, signal) => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  const leader = await world.up(...lease);
  await expect.poll(() => leader.output.all).toContain('Leading');
  const standby = await world.up(...lease);
  const gate = world.probes.close('after-show');
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  await gate.reached();
  expect(standby.output.all).not.toContain('Leading');

  process.kill(leader.pid, signal);
  gate.open();
  const applying = world.probes.close('inside');
  await applying.reached();
  if (signal === 'SIGSTOP') {
    process.kill(leader.pid, 'SIGCONT');
    await expect.poll(() => leader.output.all).toContain('Standing by');
  }
  applying.open();
  await world.applied('app');
  expect([world.probes.effects(), world.probes.calls('apply')]).toEqual([['created'], 1]);
});

test('the controller and its runners ride out an API server restart, and watches that have expired', async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  await installNigari(cluster);
  const world = await kubernetesWorld('tofu', { runner: 'process', cluster });
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(
    configMap('values', { subject: 'one' }),
    terraform('app', { approvePlan: 'auto', varsFrom: [{ kind: 'ConfigMap', name: 'values' }] }),
  );
  const gate = world.probes.close('after-show');
  const controller = await world.up(...lease);
  await gate.reached();
  await cluster.restartApiServer({
    compact: true,
    async whileDown() {
      gate.open();
      await expect.poll(() => controller.output.all).toContain('Standing by');
    },
  });
  await world.applied('app');
  await world.declare(configMap('values', { subject: 'two' }));
  await expect.poll(async () => (await world.state('app')).outputs.greeting.value).toBe('Hello, two!');
  expect(world.probes.calls('plan')).toBe(2);
});

test('kubectl tells the truth, and a settled object causes no writes, not even through a restart', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const app = (subject) =>
    terraform('app', { approvePlan: 'auto', vars: vars({ subject }), writeOutputsToSecret: { name: 'out' } });
  const output = async () => Buffer.from((await world.read('Secret', 'out'))?.data.greeting ?? '', 'base64').toString();
  const wait = (timeout) => world.kubectl('wait', 'tf/app', '--for=condition=Ready', `--timeout=${timeout}`);
  await world.declare(app('one'));
  const controller = await world.up();
  await wait('90s');
  expect(await output()).toBe('Hello, one!');

  const gate = world.probes.close('before-apply');
  await world.declare(app('two'));
  await expect(wait('0s')).rejects.toThrow();
  await gate.reached();
  await expect
    .poll(() => world.kubectl('get', 'tf'))
    .toMatch(/NAME +READY +CHANGES +STATUS +AGE\napp +Unknown +1 to replace.* +Applying plan-main-/);
  gate.open();
  await wait('90s');
  expect(await output()).toBe('Hello, two!');

  await world.remove('Secret', 'out');
  await expect.poll(output).toBe('Hello, two!');
  await world.patch('Secret', 'out', { stringData: { greeting: 'edited', extra: 'x' } });
  await expect
    .poll(async () => (await world.read('Secret', 'out')).data)
    .toEqual({ greeting: Buffer.from('Hello, two!').toString('base64') });
  await world.applied('app', undefined, 'TerraformOutputsWritten');
  expect(await world.kubectl('get', 'tfrun')).toMatch(/app\.1 +1 +applied.*\napp\.latest +2 +applied/);

  await controller.signal('SIGTERM');
  const { mark } = await writesSince(world.cluster);
  await world.up();
  // Another object with the same source shows when the controller has looked at everything.
  await world.declare(terraform('probe', { path: 'nowhere' }));
  expect(readyOf(await world.until('probe', 'ArtifactFailed')).message).toContain('nowhere');
  const { writes } = await writesSince(world.cluster, mark);
  const ours = writes.filter(
    ({ namespace, name = '', resource }) =>
      namespace === world.namespace && resource !== 'gitrepositories' && !name.startsWith('probe'),
  );
  expect(ours).toEqual([]);
});
