import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { crds } from '../../src/kubernetes/install/crds.ts';
import { startNigari } from '../support/cli.ts';
import { chartDir } from '../support/cluster/clients.ts';
import { helm, kubeconfigFor, kubectl, startCluster, writesSince } from '../support/cluster/cluster.ts';
import {
  appliedStatus,
  condition,
  leaderLease,
  pendingStatus,
  planSecret,
  runnerPod,
  upstreamCrd,
  upstreamId,
} from '../support/cluster/upstream.ts';
import { applyAsUpstream } from '../support/cluster/upstream-state.ts';
import { archiveOf, serve } from '../support/servers/artifacts.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

// A cluster of its own: the CRD differs, and the lease stops every controller that can see it.
let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await kubectl(cluster, ['apply', '--server-side', '-f', '-'], JSON.stringify(upstreamCrd()));
  await helm(cluster, [
    'install',
    'nigari',
    chartDir,
    '-n',
    'nigari-system',
    '--create-namespace',
    '--set=sources=native',
  ]);
  await kubectl(cluster, ['wait', '--for=condition=Established', 'crd', '--all']);
  return cluster.stop;
});

const dropsFields = expect.stringContaining("CRD drops fields of nigari's: spec.guardrails");
const finalizer = 'finalizers.tf.contrib.fluxcd.io';

async function upstreamWorld() {
  const world = await kubernetesWorld('tofu', { runner: 'process', cluster });
  const commit = await world.commit({ 'app/main.tf': greeting() });
  async function left(name, spec, status, metadata = {}) {
    await world.declare(terraform(name, { path: 'app', ...spec }, { finalizers: [finalizer], ...metadata }));
    return world.patch('Terraform', name, { status }, 'status');
  }
  async function check(...flags) {
    const result = await world.cli('migrate', '--check', ...flags, '-o', 'json');
    const report = result.json();
    return { ...report, code: result.code, of: Object.fromEntries(report.objects.map((it) => [it.name, it])) };
  }
  return { world, commit, left, check };
}

test('nothing is done while the lease is held, and then nothing is recreated or rewritten', async () => {
  const { world, commit, left, check } = await upstreamWorld();
  await applyAsUpstream(world, 'app', greeting());
  const spec = {
    approvePlan: 'auto',
    destroyResourcesOnDeletion: true,
    enableInventory: true,
    writeOutputsToSecret: { name: 'out' },
  };
  const app = await left('app', spec, appliedStatus(commit));
  await world.declare(
    planSecret(app, `plan-main-${commit}`),
    runnerPod('app', world.namespace),
    secret('terraform-runner.tls-1', {}),
  );
  await leaderLease(world.api, 'tofu-controller-0');
  const state = await world.state('app');
  const writes = async (mark) =>
    (await writesSince(cluster, mark)).writes.filter(
      ({ user, namespace }) =>
        !user.startsWith('system:kube') && !user.includes(':kube-system:') && namespace !== 'nigari-system',
    );

  const { mark } = await writesSince(cluster);
  expect(await check()).toMatchObject({
    code: 2,
    blockers: [expect.stringContaining('holds the lease default/'), dropsFields],
    warnings: [expect.stringContaining('terraform-runner.tls-1')],
    of: {
      app: {
        action: 'auto-apply',
        summary: expect.stringContaining('if its first plan destroys or replaces'),
        blockers: [],
        warnings: [expect.stringContaining('Secret out'), expect.stringContaining('at once, without approval')],
      },
    },
  });
  const text = await startNigari(['migrate', '--check'], { env: { ...world.env, KUBECONFIG: cluster.kubeconfig } })
    .exited;
  expect(text.stdout).toContain(`${world.namespace}/app: It is planned, and any changes are applied at once.`);

  const account = await kubeconfigFor(cluster, { serviceAccount: 'nigari', namespace: 'nigari-system' });
  expect(await writes(mark)).toSatisfy((all) => all.every(({ subresource }) => subresource === 'token'));
  const started = (await writesSince(cluster)).mark;
  const flags = [
    '--health-addr=127.0.0.1:0',
    '--concurrent=2',
    '--allow-cross-namespace-refs=false',
    '--kube-api-qps=50',
  ];
  const restricted = await world.up('--kubeconfig', account, ...flags);
  await expect.poll(() => restricted.output.all).toContain('"Leading"');
  expect(restricted.output.all).toMatch(/no effect: --kube-api-qps[\s\S]*holds the lease/);
  await expect.poll(() => restricted.output.all).toEqual(dropsFields);
  const ready = await fetch(`http://127.0.0.1:${/"port":(\d+)/.exec(restricted.output.all)[1]}/readyz`);
  expect([ready.status, await ready.text()]).toEqual([503, expect.stringContaining('holds the lease')]);
  await restricted.signal('SIGTERM');
  const controller = await world.up();
  await expect.poll(() => controller.output.all).toContain('"Leading"');
  expect(await writes(started)).toEqual([]);

  await leaderLease(world.api, '');
  const taken = await world.until('app', 'TerraformPlannedNoChanges');
  expect(taken.status).toMatchObject({
    lastAppliedRevision: `main@sha1:${commit}`,
    plan: { lastApplied: upstreamId(commit) },
  });
  expect(taken.metadata).toMatchObject({ finalizers: [finalizer], annotations: { 'nigari.dev/applied': 'true' } });
  expect(await world.state('app')).toEqual(state);
  expect([await world.list('Pod'), await world.read('Secret', 'tfplan-default-app')]).toEqual([[], undefined]);

  // Had the CRD pruned anything, a new controller would write the status again before it gets to the second object.
  await controller.signal('SIGTERM');
  const settled = (await writesSince(cluster)).mark;
  await world.up();
  await world.declare(terraform('later', { path: 'app' }));
  await world.pending('later');
  expect((await writes(settled)).filter(({ name }) => /^app\b/.test(name))).toEqual([]);

  await world.remove('Terraform', 'app');
  await world.gone('app');
  expect((await world.state('app')).resources).toEqual([]);
});

test('no approval is invented, on the way there or back', async () => {
  const { world, commit, left, check } = await upstreamWorld();
  const id = upstreamId(commit);
  await leaderLease(world.api, 'long-gone', new Date(0));
  await applyAsUpstream(world, 'used', greeting());
  for (const name of ['prefix', 'old-form']) await applyAsUpstream(world, name, greeting().replace('World', 'Venus'));
  await left('stateless', { suspend: true }, appliedStatus(commit));
  await left('used', { approvePlan: id, vars: vars({ subject: 'Moon' }) }, appliedStatus(commit));
  await left('prefix', { approvePlan: 'plan-main' }, appliedStatus('a'.repeat(40)));
  await left('old-form', {}, appliedStatus(commit, `main/${commit}`));
  const stuck = await left('stuck', { approvePlan: id }, pendingStatus(commit));
  await world.declare(planSecret(stuck, 'plan-main-0123456789', '0'), planSecret(stuck, 'plan-main-0123456789', '1'));
  await left('unplanned', { approvePlan: id }, {});
  const before = await check();
  expect(before.blockers).toEqual([dropsFields]);
  expect(before.of.used).toMatchObject({ blockers: [], warnings: [expect.stringContaining('counts as used')] });
  expect(before.of.stateless.blockers).toEqual([expect.stringContaining('tfstate-default-stateless is missing')]);

  const controller = await world.up();
  await world.applied('unplanned');
  await world.patch('Terraform', 'old-form', { spec: { approvePlan: id.slice(0, -2) } });
  for (const name of ['used', 'prefix', 'old-form', 'stuck']) {
    const { status } = await world.until(name, 'TerraformPlannedWithChanges');
    expect(readyOf({ status }).message).toContain('approves nothing');
  }
  expect(world.probes.calls('apply')).toBe(1);

  // tofu-controller loads every Secret with the label, and needs each to name the pending plan.
  const pending = await world.pending('stuck');
  const plans = await world.list('Secret', 'infra.contrib.fluxcd.io/plan-name=stuck');
  expect(plans.map(({ metadata }) => metadata.annotations.savedPlan)).toEqual([pending]);
  await world.patch('Terraform', 'stuck', { spec: { approvePlan: pending } });
  await world.applied('stuck', pending);
  const back = await check('--back');
  expect([back.of.stuck.blockers, back.of.used.blockers]).toEqual([[], [expect.stringContaining('Remove the value')]]);

  // tofu-controller comes back on a node whose clock is an hour ahead, applies another commit, and leaves again.
  await controller.signal('SIGTERM');
  const next = await world.commit({ 'app/main.tf': greeting().replace('World', 'Mars') });
  await world.patch('Terraform', 'stuck', { spec: { approvePlan: upstreamId(next) } });
  const lastPlanAt = new Date(Date.now() + 3_600_000).toISOString().replace(/\.\d+/, '');
  await world.patch('Terraform', 'stuck', { status: { ...appliedStatus(next), lastPlanAt } }, 'status');
  for (const name of ['used', 'prefix', 'old-form', 'unplanned'])
    await world.patch('Terraform', name, { spec: { suspend: true } });
  await world.up();
  expect(readyOf(await world.until('stuck', 'TerraformPlannedWithChanges')).message).toContain('approves nothing');
});

test('a runner that may be applying is waited for, and a preview only plans', async () => {
  const { world, commit, left, check } = await upstreamWorld();
  const applying = { ...pendingStatus(commit), conditions: [condition('Ready', 'Unknown', 'Progressing', 'Applying')] };
  await left('busy', { approvePlan: 'auto', runnerPodTemplate: { spec: { image: 'own/runner' } } }, applying);
  await world.declare(runnerPod('busy', world.namespace));
  const labels = { 'infra.weave.works/branch-planner': 'true' };
  const eager = { approvePlan: 'auto', force: true, destroyResourcesOnDeletion: true };
  await left('preview', eager, appliedStatus(commit), { labels });
  await applyAsUpstream(world, 'leaving', greeting());
  await left('leaving', { destroyResourcesOnDeletion: true, approvePlan: upstreamId(commit) }, appliedStatus(commit));
  await world.remove('Terraform', 'leaving');
  await left('dropped', {}, applying);
  await world.declare(runnerPod('dropped', world.namespace));
  await world.remove('Terraform', 'dropped');
  expect((await check()).of).toMatchObject({
    busy: {
      blockers: [expect.stringContaining('may still be applying')],
      warnings: expect.arrayContaining([expect.stringContaining('own/runner')]),
    },
    preview: { action: 'preview' },
    leaving: { action: 'destroy' },
  });

  await world.up();
  await world.until('busy', 'RunnerUnavailable');
  await world.until('dropped', 'DeletionBlockedByDependantsReason');
  await world.remove('Pod', 'dropped-tf-runner');
  await world.gone('dropped');
  expect(readyOf(await world.until('preview', 'TerraformPlannedWithChanges')).message).toContain('plan only mode');
  await world.remove('Terraform', 'preview');
  await world.gone('preview');
  const destroy = await world.pending('leaving');
  expect([world.probes.calls('apply'), await world.history('busy')]).toEqual([0, []]);

  await world.remove('Pod', 'busy-tf-runner');
  await world.applied('busy');
  await world.approve('leaving', destroy);
  await world.gone('leaving');
});

test('a migrated object keeps its engine, whatever a version file says, and waits under an older one', async () => {
  const { world, left, check } = await upstreamWorld();
  const files = { 'app/main.tf': greeting(), '.terraform-version': 'latest' };
  const commit = await world.commit(files);
  const artifacts = await serve((_request, response) => response.end(archiveOf(files)));
  await world.patch('GitRepository', 'repo', { status: { artifact: { url: artifacts.url } } }, 'status');
  await applyAsUpstream(world, 'app', greeting());
  await applyAsUpstream(world, 'newer', greeting());
  await applyAsUpstream(world, 'other', `resource "random_id" "a" { byte_length = 1 }\n${greeting()}`, 'terraform');
  const newer = { ...(await world.state('newer')), terraform_version: '1.12.1' };
  await world.patch('Secret', 'tfstate-default-newer', {
    data: { tfstate: gzipSync(JSON.stringify(newer)).toString('base64') },
  });
  const spec = { approvePlan: 'auto' };
  for (const name of ['app', 'newer']) await left(name, spec, appliedStatus(commit));
  await left('other', { ...spec, path: 'other' }, appliedStatus(commit));
  const more = `${greeting()}\noutput "more" { value = 1 }\n`;
  await world.commit({ 'app/main.tf': more, 'other/main.tf': `resource "random_id" "a" { byte_length = 1 }\n${more}` });

  const ignored = expect.stringContaining('.terraform-version is ignored');
  expect((await check()).of).toMatchObject({
    app: { engine: expect.stringMatching(/^State was written by OpenTofu 1\.11\.\d+\.$/), warnings: [ignored] },
    newer: { warnings: [expect.stringContaining('set spec.engineVersion to 1.12.1'), ignored] },
    other: { warnings: [expect.stringContaining('State belongs to Terraform'), ignored] },
  });

  // Both engines are on the PATH, and none is asked for.
  world.start('controller', '--runner', 'process', '--sources', 'native');
  await Promise.all([
    world.pending('newer'),
    ...['app', 'other'].map((name) =>
      world.until(name, 'TerraformAppliedSucceed', ({ status }) => status.plan.lastApplied !== upstreamId(commit)),
    ),
  ]);
  const writers = await Promise.all(
    ['app', 'other', 'newer'].map(async (name) => (await world.state(name)).terraform_version),
  );
  expect(writers.join(' ')).toMatch(/^1\.11\.\d+ 1\.15\.\d+ 1\.12\.1$/);
  expect(readyOf(await world.get('newer')).message).toContain('State was written by OpenTofu 1.12.1');
  expect((await world.cli('explain', 'app')).stdout).toEqual(ignored);
});

test("nigari's CRD replaces tofu-controller's, with both versions", async () => {
  await kubectl(
    cluster,
    ['apply', '--server-side', '--force-conflicts', '-f', '-'],
    JSON.stringify(crds({ sources: false })[0]),
  );
  const old = { ...terraform('old', {}), apiVersion: 'infra.contrib.fluxcd.io/v1alpha1' };
  await kubectl(cluster, ['apply', '-f', '-'], JSON.stringify(old));
  expect(await kubectl(cluster, ['get', 'tf', 'old', '-o', 'jsonpath={.apiVersion}'])).toContain('/v1alpha2');
});

test('an object that was applied, but whose state is not found, is not created again under auto', async () => {
  const { world, commit, left } = await upstreamWorld();
  await left('app', { approvePlan: 'auto' }, appliedStatus(commit));
  await world.up();
  await world.pending('app');
  expect(readyOf(await world.reconcile('app')).message).toContain('its state is empty');
  expect(world.probes.calls('apply')).toBe(0);
});
