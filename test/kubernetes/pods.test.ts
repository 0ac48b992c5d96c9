import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { releaseAsset } from '../../src/engine/install/release.ts';
import { sha256 } from '../../src/support/hash.ts';
import { listen } from '../support/git/servers.ts';
import { toolBin } from '../support/tools.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { configMap, greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const auto = { approvePlan: 'auto' };

async function started(module = greeting(), ...args) {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': module });
  await world.up(...args);
  return world;
}

test('a pod has all of its template, and serves the next object with the same one until it has been idle', async () => {
  const world = await started(
    `variable "from_env" {}\nvariable "pod" {}\nvariable "token" {}\noutput "all" { value = [var.from_env, var.pod, file("/mounted/key"), file("/tmp/from-init"), path.cwd, upper(var.token)] }\noutput "token" { value = var.token }`,
    '--runner-idle',
    '4s',
  );
  const spec = {
    env: [
      { name: 'TF_VAR_pod', value: 'in $(POD_NAMESPACE)' },
      { name: 'TF_VAR_token', valueFrom: { fileKeyRef: { volumeName: 'temp', path: 'login.env', key: 'TOKEN' } } },
    ],
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' }],
    envFrom: [{ configMapRef: { name: 'env' }, prefix: 'TF_VAR_' }],
    volumes: [{ name: 'extra', secret: { secretName: 'mounted' } }],
    volumeMounts: [{ name: 'extra', mountPath: '/mounted' }],
    initContainers: [
      {
        name: 'init',
        image: world.image,
        command: ['sh', '-c', `printf made > /tmp/from-init; echo "TOKEN='from-a-login'" > /tmp/login.env`],
        volumeMounts: [{ name: 'temp', mountPath: '/tmp' }],
      },
    ],
    resources: { limits: { memory: '1Gi' } },
    hostAliases: [{ ip: '127.0.0.1', hostnames: ['alias'] }],
  };
  const runnerPodTemplate = { metadata: { labels: { team: 'a' }, annotations: { note: 'b' } }, spec };
  const object = (name) =>
    terraform(name, { path: 'app', runnerPodTemplate, runnerTerminationGracePeriodSeconds: 7, ...auto });
  await world.declare(configMap('env', { from_env: 'given' }), secret('mounted', { key: 'content' }), object('one'));
  await world.applied('one');
  await world.declare(object('two'));
  await world.applied('two');

  const pods = await world.list('Pod');
  expect(pods).toMatchObject([
    {
      metadata: {
        labels: { team: 'a', 'infra.contrib.fluxcd.io/terraform': world.namespace },
        annotations: { note: 'b' },
      },
      spec: {
        serviceAccountName: 'tf-runner',
        terminationGracePeriodSeconds: 7,
        hostAliases: spec.hostAliases,
        topologySpreadConstraints: spec.topologySpreadConstraints,
        containers: [{ resources: spec.resources }],
      },
    },
  ]);
  expect(pods[0].spec.containers[0].ports).toBeUndefined();
  expect(await world.outputs('two')).toMatchObject({
    all: ['given', `in ${world.namespace}`, 'content', 'made', `/tmp/${world.namespace}-two/app`, 'FROM-A-LOGIN'],
  });
  const shown = (await world.cli('show', 'plan', 'two', '--run', '1')).stdout;
  expect([shown.includes('token'), shown.includes('from-a-login')]).toEqual([true, false]);
  await expect.poll(() => world.list('Pod')).toEqual([]);
});

test.each([
  ['is unschedulable', { runnerPodTemplate: { spec: { nodeSelector: { disk: 'none' } } } }, /Unschedulable/],
  ['cannot pull its image', { runnerPodTemplate: { spec: { image: 'absent:1' } } }, /ImagePull/],
  ['has no service account', { serviceAccountName: 'absent' }, /serviceaccount "absent" not found/],
  [
    'breaks Pod Security',
    { runnerPodTemplate: { spec: { securityContext: { runAsUser: 0 } } } },
    /violates PodSecurity/,
  ],
])(
  'a pod that %s gives a status that says so, is retried, and yields to a corrected spec',
  async (_, spec, message) => {
    const world = await started(greeting(), '--runner-creation-timeout', '8s');
    await world.declare(terraform('app', { ...spec, ...auto, retryInterval: '500ms' }));
    const stuck = await world.until(
      'app',
      'RunnerUnavailable',
      (resource) => message.test(readyOf(resource).message) && resource.status.reconciliationFailures,
    );
    expect(readyOf(stuck).status).toBe('False');
    await world.declare(terraform('app', { ...auto, retryInterval: '500ms' }));
    await world.applied('app');
  },
);

test('a pod installs the engine that a version file asks for', async () => {
  const world = await kubernetesWorld();
  const binary = join(toolBin('engines'), 'terraform');
  const version = JSON.parse(execFileSync(binary, ['version', '-json'], { env: world.env })).terraform_version;
  const [asset, archive] = [
    releaseAsset('terraform', version),
    zipSync({ terraform: Buffer.from(`#!/bin/sh\nexec ${binary} "$@"\n`) }),
  ];
  const files = {
    [`/${version}/${asset}`]: archive,
    [`/${version}/terraform_${version}_SHA256SUMS`]: `${sha256(archive)}  ${asset}\n`,
  };
  const port = await listen(
    createServer(({ url }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url])),
  );
  const env = [{ name: 'NIGARI_TERRAFORM_MIRROR', value: `http://127.0.0.1:${port}` }];
  await world.commit({ 'app/main.tf': greeting(), '.terraform-version': version });
  await world.declare(terraform('app', { ...auto, runnerPodTemplate: { spec: { env } } }));
  await world.up();
  await world.applied('app');
  expect((await world.state('app')).terraform_version).toBe(version);
});

test('a pod over quota is tried again until there is room', async () => {
  const world = await started();
  await world.declare({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'none' },
    spec: { hard: { pods: '0' } },
  });
  await expect.poll(async () => (await world.read('ResourceQuota', 'none')).status?.used).toBeDefined();
  await world.declare(terraform('app', { ...auto, retryInterval: '300ms' }));
  await world.until('app', 'RunnerQuotaExhausted');
  await world.remove('ResourceQuota', 'none');
  await world.applied('app');
});

const pausing = (world) =>
  `${greeting()}data "external" "pause" {\n  program = ["sh", "-c", "${world.probes.bin}/gate inside; echo {}"]\n}\n`;

test.each(['OOMKilled', 'Evicted'])(
  'a pod that is %s while it holds the state lock is reported, and its lock released',
  async (how) => {
    const world = await kubernetesWorld();
    await world.commit({ 'app/main.tf': pausing(world) });
    await world.declare(terraform('app', auto));
    const gate = world.probes.close('inside');
    await world.up();
    await gate.reached();
    await world.killRunner(0, how);
    expect(readyOf(await world.until('app', 'RunnerLost')).message).toContain(how);
    gate.open();
    await world.applied('app');
    expect((await world.cli('logs', 'app')).stdout).toContain('Releasing the state lock');
  },
);

test("somebody else's lock is reported and left alone", async () => {
  const world = await started();
  await world.declare(terraform('app', auto));
  await world.applied('app');
  const info = JSON.stringify({ ID: 'theirs', Who: 'someone@laptop', Created: new Date().toISOString() });
  const lock = {
    metadata: { annotations: { 'app.terraform.io/lock-info': info } },
    spec: { holderIdentity: 'theirs' },
  };
  await world.patch('Lease', 'lock-tfstate-default-app', lock);
  const { status } = await world.reconcile('app');
  expect([readyOf({ status }).reason, status.lock]).toEqual(['LockHeld', { pending: 'theirs' }]);
});

test('a pod stuck in Terminating blocks no plan, but its apply is waited for', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  await world.declare(terraform('app', auto));
  const [planning, applying] = [world.probes.close('before-plan'), world.probes.close('inside')];
  await world.up();
  await planning.reached();
  world.node.pause();
  const terminate = async () =>
    Promise.all((await world.list('Pod')).map(({ metadata }) => world.remove('Pod', metadata.name)));
  await terminate();
  await expect.poll(() => world.probes.calls('plan')).toBe(2);
  planning.open();

  await applying.reached();
  await terminate();
  await world.until('app', 'RunnerLost', (resource) => readyOf(resource).message.includes('may still be running'));
  applying.open();
  await world.applied('app');
  expect(world.probes.effects()).toEqual(['created']);
  await world.declare(terraform('app', { vars: vars({ subject: 'next' }) }));
  await world.pending('app');
});
