// Release 0.1.0, commit 474e0e4, leaves objects in each condition. This release then takes them over.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { configMap, greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';
import { databaseVersion, useRelease } from './release.ts';

const release = useRelease('474e0e4');

const auto = { approvePlan: 'auto' };
const changed = { vars: vars({ subject: 'upgrade' }) };
const guarded = { ...auto, guardrails: { holdDestructive: true } };
const lostAddress = 'terraform_data.greeting';

test('a data folder of release 0.1.0 opens whole, and each object goes on where it was', async () => {
  const world = embeddedWorld('tofu');
  const old = release(world, ['--data', world.data, '--engine', world.engine]);
  const before = await writeWithOldRelease(world, old, {
    start: () => old.start('up', '-f', world.manifests),
    list: async () => (await old.cli('get', '-o', 'json')).json().items ?? [],
    removeConfigMap: (name) => rmSync(join(world.manifests, `ConfigMap-${name}.yaml`)),
  });
  expect(databaseVersion(world.data)).toBe(2);
  await continueWithThisRelease(world, before);
});

test('a namespace of release 0.1.0 opens whole, and each object goes on where it was', async () => {
  const world = await kubernetesWorld('terraform', { runner: 'process' });
  const old = release(world, ['--kubeconfig', world.cluster.kubeconfig, '-n', world.namespace]);
  const before = await writeWithOldRelease(world, old, {
    start: () => old.start('controller', '--runner', 'process', '--engine', world.engine, '--sources', 'native'),
    list: () => world.list('Terraform'),
    removeConfigMap: (name) => world.remove('ConfigMap', name),
  });
  await continueWithThisRelease(world, before);
});

/** Returns what the old release says of its objects. It reads nothing with this release's code, which would migrate it. */
async function writeWithOldRelease(world, old, home) {
  const { effect } = world.probes;
  const killEngineOnce = `[ -e ${world.dir}/killed ] || { touch ${world.dir}/killed; kill -9 $PPID; }`;
  await world.commit({
    ...Object.fromEntries(
      ['applied', 'waiting', 'approved', 'held', 'guarded'].map((name) => [`${name}/main.tf`, greeting(effect(name))]),
    ),
    'lost/main.tf': greeting(`${effect('lost')}; ${killEngineOnce}`),
  });
  await world.declare(
    configMap('settings', { subject: 'settings' }),
    terraform('applied', auto),
    terraform('waiting', auto),
    secret('cloud', { AWS_SESSION_TOKEN: 'before the upgrade' }),
    terraform('approved', { runnerPodTemplate: { spec: { envFrom: [{ secretRef: { name: 'cloud' } }] } } }),
    terraform('held', { ...auto, varsFrom: [{ kind: 'ConfigMap', name: 'settings', optional: true }] }),
    terraform('guarded', guarded),
    terraform('lost', auto),
  );
  const controller = home.start();
  async function until(reasons) {
    const reasonsNow = async () =>
      Object.fromEntries((await home.list()).map((object) => [object.metadata.name, readyOf(object)?.reason]));
    await expect.poll(reasonsNow, { interval: 250 }).toMatchObject(reasons);
  }
  const [applied, planned] = ['TerraformAppliedSucceed', 'TerraformPlannedWithChanges'];
  await until({ applied, waiting: applied, approved: planned, held: applied, guarded: applied, lost: 'ResourceLost' });

  // Each of these changes replaces the resource. One plan is held for the vanished ConfigMap, and one by its guardrail.
  await world.declare(terraform('waiting', changed), terraform('guarded', { ...guarded, ...changed }));
  await home.removeConfigMap('settings');
  await until({ waiting: planned, held: planned, guarded: planned });
  expect((await controller.signal('SIGTERM')).code).toBe(0);

  const objects = await home.list();
  const ids = Object.fromEntries(objects.map(({ metadata, status }) => [metadata.name, status.plan?.pending]));
  await old.json('approve', 'approved', ids.approved);
  return { ids, records: await readRecords(old), effects: world.probes.effects() };
}

async function readRecords({ json }) {
  const [history, logs, plan, outputs, snapshots, waitingPlan] = await Promise.all([
    json('history', 'applied'),
    json('logs', 'applied'),
    json('show', 'plan', 'applied'),
    json('outputs', 'applied'),
    json('state', 'snapshots', 'applied'),
    json('show', 'plan', 'waiting'),
  ]);
  return { history, logs, plan, outputs, snapshots, waitingPlan };
}

async function continueWithThisRelease(world, { ids, records, effects }) {
  expect(records).toMatchObject({
    history: { items: [{ result: 'applied' }] },
    logs: { items: expect.arrayContaining([{ job: expect.any(String), line: expect.stringContaining('1 added') }]) },
    plan: { text: expect.stringContaining('1 to add') },
    outputs: { greeting: 'Hello, World!' },
    snapshots: { items: [{ note: `after ${records.plan.id}`, resources: 1 }] },
    waitingPlan: { id: ids.waiting, pending: true, text: expect.stringContaining('Hello, upgrade!') },
  });
  expect(await readRecords(world)).toMatchObject(records);

  // The old release counted this credential in the plan's ID.
  await world.declare(secret('cloud', { AWS_SESSION_TOKEN: 'after the upgrade' }));
  await world.up();
  await world.applied('approved', ids.approved);

  // Checking an object again changes nothing: no first plan, no new ID, no apply past a hold or a lost resource.
  const [applied, held, guarded, lost] = await Promise.all(['applied', 'held', 'guarded', 'lost'].map(world.reconcile));
  expect(readyOf(applied)).toMatchObject({ status: 'True', reason: 'NoDrift' });
  expect(await world.history('applied')).toMatchObject(records.history.items);
  expect(held.status.plan.pending).toBe(ids.held);
  expect(readyOf(held).message).toContain('settings is gone');
  expect(guarded.status).toMatchObject({ plan: { pending: ids.guarded }, guardrails: [{ action: 'hold' }] });
  expect([readyOf(lost).reason, lost.status.lostResources]).toEqual(['ResourceLost', [lostAddress]]);
  expect(world.probes.effects()).toEqual([...effects, 'approved']);

  // This plan is approved without a check before it, so the file that the old release saved is what is applied.
  expect(await world.pending('waiting')).toBe(ids.waiting);
  const plans = world.probes.calls('plan', '/waiting');
  expect(plans).toBeGreaterThan(0);
  await world.approve('waiting', ids.waiting);
  await world.applied('waiting', ids.waiting);
  expect(world.probes.calls('plan', '/waiting')).toBe(plans);
  expect(await world.outputs('waiting')).toEqual({ greeting: 'Hello, upgrade!' });

  await world.json('forget', 'lost', lostAddress);
  expect((await world.applied('lost')).status.lostResources).toBeUndefined();
  expect(world.probes.effects()).toEqual([...effects, 'approved', 'waiting', 'lost']);
}
