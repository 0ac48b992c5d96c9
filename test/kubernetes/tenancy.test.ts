import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { loadPlanKey } from '../../src/kubernetes/records/records.ts';
import { ending, runnerKey } from '../../src/kubernetes/runners/job-secret.ts';
import { kubeconfigFor } from '../support/cluster/cluster.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld, roleBinding } from '../support/worlds/kubernetes.ts';
import { gitRepository, greeting, secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

test('approving takes a permission of its own, is recorded, and cannot be done in another name', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const user = (name) => ({ kind: 'User', apiGroup: 'rbac.authorization.k8s.io', name });
  await world.declare(
    terraform('app'),
    roleBinding('nigari-viewer', user('viewer')),
    roleBinding('nigari-approver', user('approver')),
  );
  const [viewer, approver, runner] = await Promise.all(
    [{ user: 'viewer' }, { user: 'approver' }, { serviceAccount: 'tf-runner', namespace: world.namespace }].map((who) =>
      kubeconfigFor(world.cluster, who),
    ),
  );
  await world.up();
  const id = await world.pending('app');

  expect((await world.cli('explain', 'app', '--kubeconfig', viewer)).stdout).toContain(id);
  expect(await world.cli('approve', 'app', id, '--kubeconfig', viewer)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('forbidden for viewer'),
  });
  const rollout = (await world.json('rollout', 'show')).id;
  expect((await world.cli('rollout', 'approve', rollout, '--kubeconfig', viewer)).stderr).toContain(
    'forbidden for viewer',
  );
  expect((await world.cli('search', 'greeting', '--kubeconfig', viewer)).stderr).toContain('"list" on secrets');
  expect((await world.cli('outputs', 'app', '--kubeconfig', runner)).stderr).toContain('forbidden');

  const { run } = (await world.read('TerraformRun', 'app.latest')).status;
  const patchAs = (kubeconfig, patch, ...more) =>
    world.kubectl(
      '--kubeconfig',
      kubeconfig,
      'patch',
      'tfrun',
      'app.latest',
      '--type=merge',
      '-p',
      JSON.stringify(patch),
      ...more,
    );
  const approval = { run: 1, planId: id, planHash: run.plan.file.hash, by: 'viewer' };
  await expect(patchAs(approver, { spec: { approval } })).rejects.toThrow(/ValidatingAdmissionPolicy/);
  await expect(patchAs(runner, { spec: { approval } })).rejects.toThrow(/forbidden/i);
  await expect(patchAs(approver, { status: { run: { result: 'applied' } } }, '--subresource=status')).rejects.toThrow(
    /forbidden/i,
  );
  expect(world.probes.calls('apply')).toBe(0);

  expect((await world.cli('approve', 'app', id, '--kubeconfig', approver)).code).toBe(0);
  await world.applied('app', id);
  expect(await world.history('app')).toMatchObject([{ approvedBy: 'approver' }]);
});

test("what the runner's role can write counts for nothing without the controller's signature", async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'));
  const gate = world.probes.close('before-plan');
  await world.up();
  await gate.reached();
  const [job] = await world.list('Secret', 'nigari.dev/record=job');
  const pack = (value) => gzipSync(JSON.stringify(value)).toString('base64');

  const payload = JSON.parse(gunzipSync(Buffer.from(job.data.job, 'base64')));
  const { labels, annotations } = job.metadata;
  await world.declare({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'nigari-job-made-up', labels, annotations: { ...annotations, 'nigari.dev/phase': 'queued' } },
    data: { ...job.data, job: pack({ ...payload, id: 'made-up' }) },
  });
  await expect.poll(() => world.node.logs(labels['nigari.dev/runner'])).toContain('Ignoring nigari-job-made-up');

  const result = pack({
    outcome: { type: 'no-changes', message: '', lineage: '', outputs: { names: [] } },
    timings: {},
    finishedAt: 0,
  });
  await world.patch('Secret', job.metadata.name, {
    metadata: { annotations: { 'nigari.dev/phase': 'done' } },
    data: { result },
  });
  expect(readyOf(await world.until('app', 'RunnerLost')).message).toContain('altered');
  gate.open();
  await world.pending('app');
});

test('a runner cannot report on a job that was given to another', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'));
  const gate = world.probes.close('before-plan');
  await world.up();
  await gate.reached();
  const [{ metadata: job }] = await world.list('Secret', 'nigari.dev/record=job');

  const key = runnerKey(await loadPlanKey(world.api, 'nigari-system'), world.namespace, 'another');
  const outcome = { type: 'failed', reason: 'TFExecPlanFailed', message: 'Made up.', began: false };
  const { metadata, data } = ending(key, job.name, { outcome, timings: {}, finishedAt: Date.now() });
  await world.patch('Secret', job.name, {
    metadata: { ...metadata, labels: { 'nigari.dev/runner': 'another' } },
    data,
  });
  await expect.poll(async () => (await world.get('app')).status.reconciliationFailures).toBe(1);
  expect(JSON.stringify(await world.history('app'))).toContain('altered');
  gate.open();
});

test("an object reaches neither another namespace's source nor the controller's files", async () => {
  const world = await kubernetesWorld();
  world.repo.commit({ 'app/main.tf': greeting() });
  await world.declare(
    gitRepository(world.repo.url),
    terraform('app'),
    terraform('across', { sourceRef: { kind: 'GitRepository', name: 'repo', namespace: 'other' } }),
    terraform('invalid', { healthChecks: [{ name: 'a', type: 'tcp' }] }),
  );
  await world.up();
  await world.until('across', 'AccessDenied');
  expect(readyOf(await world.until('app', 'ArtifactFailed')).message).toMatch(/file/i);
  expect(readyOf(await world.until('invalid', 'InvalidManifest')).message).toContain('spec.healthChecks');
  expect(await world.list('Pod')).toEqual([]);
});

test("a CLI configuration is the one Secret that can be another namespace's, and only with the operator's flag", async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const shared = (name, data) => ({ ...secret(name, data), metadata: { name, namespace: 'other' } });
  const app = (name) => world.declare(terraform('app', { cliConfigSecretRef: { name, namespace: 'other' } }));
  await world.declare(
    shared('cli', { 'a.tfrc': 'disable_checkpoint = true' }),
    shared('database', { password: 'hunter22' }),
  );
  const outcome = async (...flags) => (await world.run(...flags)).all;
  await app('cli');
  expect(await outcome()).toContain('--allow-cross-namespace-refs');
  expect(await outcome('--allow-cross-namespace-refs')).toContain('nigari approve');
  await app('database');
  expect(await outcome('--allow-cross-namespace-refs')).toContain('must have exactly one key');
});
