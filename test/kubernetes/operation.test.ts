import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { kubectl, startCluster } from '../support/cluster/cluster.ts';
import { writeFiles } from '../support/files.ts';
import { listen } from '../support/git/servers.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { baseWorld } from '../support/worlds/world.ts';

test('it serves health and metrics, logs JSON, and sends events to the cluster and to Flux', async () => {
  const world = await kubernetesWorld();
  const received = [];
  const port = await listen(
    createServer(async (request, response) => {
      received.push(await json(request));
      response.writeHead(202).end();
    }),
  );
  const commit = await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  const controller = await world.up(
    '--listen',
    '127.0.0.1:0',
    '--metrics-addr',
    '127.0.0.1:0',
    '--events-addr',
    `http://127.0.0.1:${port}/`,
  );
  await world.applied('app');

  const log = controller.output.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const ports = log.find(({ msg }) => msg === 'Ready');
  const get = (port, path) => fetch(`http://127.0.0.1:${port}${path}`);
  expect(
    await Promise.all(['/healthz', '/readyz', '/other'].map(async (path) => (await get(ports.port, path)).status)),
  ).toEqual([200, 200, 401]);
  const metrics = async () => (await get(ports.metricsPort, '/metrics')).text();
  await expect.poll(metrics).toContain('name="app",status="True",reason="TerraformAppliedSucceed"} 1');
  expect(await metrics()).toContain('nigari_jobs_total{kind="apply",outcome="applied"} 1');

  const applied = {
    reason: 'TerraformAppliedSucceed',
    involvedObject: expect.objectContaining({ kind: 'Terraform', name: 'app' }),
  };
  await expect.poll(() => world.list('Event')).toContainEqual(expect.objectContaining({ ...applied, type: 'Normal' }));
  const metadata = { 'infra.contrib.fluxcd.io/revision': `main@sha1:${commit}` };
  await expect.poll(() => received).toContainEqual(expect.objectContaining({ ...applied, severity: 'info', metadata }));
  expect((await controller.signal('SIGTERM')).code).toBe(0);
});

test('shards share a namespace, and a dependency may be in another shard', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const object = (name, shard, spec) =>
    terraform(name, { path: 'app', approvePlan: 'auto', ...spec }, { labels: { shard } });
  await world.declare(object('base', 'a', { path: 'missing' }), object('top', 'b', { dependsOn: [{ name: 'base' }] }));
  const b = await world.up('--watch-label-selector', 'shard=b');
  await world.until('top', 'DependencyNotReady');
  expect((await world.get('base')).status).toEqual({ observedGeneration: -1 });
  const a = await world.up('--watch-label-selector', 'shard=a');
  await world.until('top', 'DependencyNotReady', ({ status }) => status.dependencyFailed);
  await world.declare(object('base', 'a'));
  await world.applied('top');
  expect([
    a.output.all.includes('"name":"top"'),
    b.output.all.includes('"name":"base"'),
    world.probes.calls('apply'),
  ]).toEqual([false, false, 2]);

  // Shard b has seen little of the records of `base`. It finds the shared state, and goes on from them after a move.
  await world.declare(object('twin', 'b', { backendConfig: { secretSuffix: 'base', inClusterConfig: true } }));
  await world.until('twin', 'StateShared');
  await world.undeclare('twin');
  await world.applied('base');
  const history = await world.history('base');
  await world.declare(object('base', 'b'));
  await world.reconcile('base');
  expect(b.output.all).toContain('"name":"base"');
  expect([await world.history('base'), world.probes.calls('apply')]).toEqual([history, 2]);

  await world.remove('Terraform', 'base');
  await world.until('base', 'DeletionBlockedByDependantsReason');
  await world.remove('Terraform', 'top');
  await world.gone('base');
});

test('--concurrency limits the jobs at once, and one that cannot start takes no place', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(
    terraform('stuck', { path: 'app', runnerPodTemplate: { spec: { nodeSelector: { disk: 'none' } } } }),
  );
  await world.up('--concurrency', '1');
  await world.until('stuck', 'RunnerUnavailable');
  await world.declare(...['a', 'b', 'c'].map((name) => terraform(name, { path: 'app' })));
  for (const name of ['a', 'b', 'c']) await world.pending(name);
  expect(await world.list('Pod')).toHaveLength(2);
});

test('validate, run and up take files to the cluster', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const file = join(world.dir, 'app.yaml');
  const save = (spec) =>
    writeFiles(world.dir, { 'app.yaml': stringify(terraform('app', spec, { namespace: world.namespace })) });
  await world.up();
  save({ sourceRef: undefined });
  expect(await world.cli('validate', '-f', file)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('spec.sourceRef: Required'),
  });

  save({});
  const waiting = await world.cli('run', '-f', file, '-o', 'json');
  expect(waiting.code).toBe(2);
  await world.approve('app', waiting.json().items[0].status.plan.pending);
  expect(await world.cli('run', '-f', file, '--changed', '--concurrency=2')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('--concurrency has no effect on a cluster'),
  });
  expect((await world.cli('get')).stdout).toContain('TerraformAppliedSucceed');

  const up = world.start('up', '-f', file);
  await expect.poll(() => up.output.stderr).toContain('Applied successfully');
  save({ vars: vars({ subject: 'edited' }) });
  await expect.poll(() => up.output.stderr).toContain('Plan generated');
  expect((await up.signal('SIGTERM')).code).toBe(0);
});

test('install sets up a new cluster, and uninstall leaves objects and CRDs', async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const world = baseWorld('tofu', () => ['--kubeconfig', cluster.kubeconfig]);
  expect(await world.cli('controller')).toMatchObject({ code: 1, stderr: expect.stringContaining('nigari crds') });
  const exported = await world.cli('install', '--export');
  expect(exported.stdout).toContain('kind: Deployment');
  expect(await kubectl(cluster, ['get', 'crds', '-o', 'name'])).toBe('');

  await world.json('install', '--sources', 'native');
  await world.json('install', '--sources', 'native');
  await kubectl(cluster, ['wait', '--for=condition=Established', 'crds', '--all']);
  await kubectl(cluster, ['apply', '-f', '-'], stringify(terraform('app')));
  expect(await kubectl(cluster, ['-n', 'nigari-system', 'get', 'deployments', '-o', 'name'])).toContain('nigari');

  expect(await world.cli('uninstall')).toMatchObject({ code: 0, stderr: expect.stringContaining('remain') });
  expect(await kubectl(cluster, ['get', 'deployments,validatingadmissionpolicies', '-A', '-o', 'name'])).toBe('');
  expect((await world.json('get')).items).toHaveLength(1);
});
