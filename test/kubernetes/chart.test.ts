import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { installManifests } from '../../src/kubernetes/install/manifests.ts';
import { parseGuardrails } from '../../src/manifest/guardrails-file.ts';
import { startNigari } from '../support/cli.ts';
import { byName, can, template, withValues } from '../support/cluster/chart.ts';
import { chartDir } from '../support/cluster/clients.ts';
import { api, helm, kubeconfigFor, kubectl, startCluster } from '../support/cluster/cluster.ts';

const cluster = inject('cluster');
const controller = 'system:serviceaccount:nigari-system:nigari';
const terraforms = 'terraforms.infra.contrib.fluxcd.io';
const runs = 'terraformruns.nigari.dev';

describe('rendering', () => {
  test.for([
    ['crds.yaml', []],
    ['source-crds.yaml', ['--sources']],
  ])('files/%s is what nigari prints', async ([file, flags]) => {
    const { code, stdout } = await startNigari(['crds', ...flags]).exited;
    expect(code).toBe(0);
    expect(stdout).toBe(readFileSync(join(chartDir, 'files', file), 'utf8'));
  });

  test("the chart passes lint, and has the package's version", async () => {
    expect(await helm(cluster, ['lint', '--strict', chartDir])).toContain('0 chart(s) failed');
    const chart = parse(readFileSync(join(chartDir, 'Chart.yaml'), 'utf8'));
    expect(chart).toMatchObject({ version: manifest.version, appVersion: manifest.version });
  });

  test.for([
    [{ sources: 'git' }, 'sources'],
    [{ replica: 2 }, 'replica'],
    [{ concurrency: 0 }, 'concurrency'],
    [{ runner: { idle: '10' } }, 'idle'],
    [{ runner: { namespaces: ['Not A Name'] } }, 'namespaces'],
    [{ oidc: { issuer: 'https://id.example' } }, 'needs oidc.clientId'],
    [{ eventsAddr: 'notification-controller' }, 'eventsAddr'],
    [{ watchNamespace: 'a', runner: { namespaces: ['b'] } }, 'watches only a'],
  ])('%j is refused', async ([values, message]) => {
    await expect(template(values)).rejects.toThrow(message);
  });

  test('values become flags', async () => {
    const values = {
      concurrency: 8,
      watchLabelSelector: 'shard in (a, b)',
      allowCrossNamespaceRefs: true,
      runner: { providerCache: { enabled: true, claim: { storageClassName: 'nfs' } } },
    };
    const { spec } = (await template({ ...values, nodeSelector: { pool: 'infra' } })).find(
      (it) => it.kind === 'Deployment',
    );
    expect(spec.template.spec.nodeSelector).toEqual({ pool: 'infra' });
    expect(spec.template.spec.containers[0].args).toEqual(
      expect.arrayContaining([
        '--concurrency=8',
        '--watch-label-selector=shard in (a, b)',
        '--runner-provider-cache={"storageClassName":"nfs"}',
        '--allow-cross-namespace-refs',
      ]),
    );
  });

  test("an archive becomes a flag, and a controller for one namespace may empty its own namespace's spool", async () => {
    const flags = ['--archive=s3://records/prod', '--keep-applies=50'];
    const objects = await template({ archive: 's3://records/prod', keepApplies: 50, watchNamespace: 'team' });
    const argsIn = (all) => all.find((it) => it.kind === 'Deployment').spec.template.spec.containers[0].args;
    expect(argsIn(objects)).toEqual(expect.arrayContaining(flags));
    expect(
      objects.find(({ kind, metadata }) => kind === 'Role' && metadata.name === 'nigari-home').rules,
    ).toContainEqual({ apiGroups: [''], resources: ['secrets'], verbs: ['list', 'delete'] });
    const installed = installManifests({
      namespace: 'n',
      sources: 'flux',
      archive: 's3://records/prod',
      keepApplies: 50,
    });
    expect(argsIn(installed)).toEqual(expect.arrayContaining(flags));
  });

  test("the console's values become flags, and guardrails a mounted file", async () => {
    const guardrails = {
      all: { holdDestructive: true },
      namespaces: { prod: { approvals: 2, protect: ['a["b"].*'] } },
    };
    const oidc = { issuer: 'https://id.example', clientId: 'nigari', secretName: 'oidc', scopes: ['groups'] };
    const objects = byName(await template({ guardrails, oidc, allowedHosts: ['a.example'] }));
    const { containers, volumes } = objects['Deployment/nigari-system/nigari'].spec.template.spec;
    const [{ args, env, volumeMounts }] = containers;
    const { mountPath } = volumeMounts.find(({ name }) => name === 'guardrails');
    expect(args.slice(-5)).toEqual([
      '--allowed-host=a.example',
      '--oidc-issuer=https://id.example',
      '--oidc-client-id=nigari',
      '--oidc-scope=groups',
      `--guardrails=${mountPath}/guardrails.yaml`,
    ]);
    expect(env.at(-1)).toMatchObject({
      name: 'NIGARI_OIDC_CLIENT_SECRET',
      valueFrom: { secretKeyRef: { name: 'oidc' } },
    });
    const { data } = objects[`ConfigMap/nigari-system/${volumes.at(-1).configMap.name}`];
    expect(parseGuardrails('values', Buffer.from(data['guardrails.yaml']))).toEqual([guardrails]);
  });

  test("tofu-controller's values are understood", async () => {
    const annotations = { role: 'infra' };
    const objects = byName(
      await template({
        replicaCount: 2,
        watchAllNamespaces: false,
        allowBreakTheGlass: true,
        eventsAddress: 'http://events/',
        extraEnv: { A: 1 },
        imagePullSecrets: [{ name: 'pull' }],
        kubeAPIQPS: 50,
        serviceAccount: { annotations },
        runner: { grpc: { maxMessageSize: 4 }, serviceAccount: { annotations, allowedNamespaces: ['nigari-system'] } },
      }),
    );
    const { replicas, template: pod } = objects['Deployment/nigari-system/nigari'].spec;
    expect([replicas, pod.spec.imagePullSecrets]).toEqual([2, [{ name: 'pull' }]]);
    expect(pod.spec.containers[0]).toMatchObject({
      args: expect.arrayContaining([
        '--namespace=nigari-system',
        '--allow-break-the-glass',
        '--events-addr=http://events/',
      ]),
      env: expect.arrayContaining([{ name: 'A', value: '1' }]),
    });
    for (const name of ['nigari', 'tf-runner'])
      expect(objects[`ServiceAccount/nigari-system/${name}`].metadata.annotations).toEqual(annotations);
  });

  test('install takes --version, for its own version only', async () => {
    const install = (version) => startNigari(['install', '--export', '--version', version]).exited;
    expect((await install(`v${manifest.version}`)).stdout).toContain('kind: Deployment');
    expect(await install('v0.0.0')).toMatchObject({ code: 1, stdout: '' });
  });

  test('a second shard shares no object with the first', async () => {
    const first = byName(await template());
    const second = byName(await template({ crds: { install: false }, runner: { namespaces: [] } }, 'shard-b'));
    expect(second).toHaveProperty(['Deployment/nigari-system/nigari-shard-b']);
    expect(Object.keys(second).filter((name) => name in first)).toEqual([]);
  });

  test.for([
    [{ sources: 'flux' }, {}],
    [{ sources: 'flux', fluxNamespace: 'flux-system' }, { flux: { networkPolicy: true } }],
    [{ sources: 'flux', engine: 'terraform' }, { engine: 'terraform' }],
    [
      { sources: 'native', image: 'own/nigari:1', runnerNamespaces: ['a', 'b'] },
      { sources: 'native', image: { repository: 'own/nigari', tag: '1' }, runner: { namespaces: ['a', 'b'] } },
    ],
  ])('nigari install with %j equals the chart', async ([options, values]) => {
    const [namespace, ...objects] = installManifests({ namespace: 'nigari-system', ...options });
    for (const { kind, metadata } of objects) {
      if (kind !== 'CustomResourceDefinition') continue;
      metadata.annotations = { ...metadata.annotations, 'helm.sh/resource-policy': 'keep' };
    }
    expect(namespace).toMatchObject({ kind: 'Namespace', metadata: { name: 'nigari-system' } });
    expect(byName(objects)).toEqual(byName(await template(values)));
  });
});

describe('the installed roles', () => {
  const runner = 'system:serviceaccount:default:tf-runner';

  beforeAll(async () => {
    await kubectl(cluster, ['create', 'namespace', 'chart-roles']);
    for (const role of ['view', 'edit', 'admin', 'nigari-approver']) {
      await kubectl(cluster, [
        '-n',
        'chart-roles',
        'create',
        'rolebinding',
        role,
        `--clusterrole=${role}`,
        `--user=${role}`,
      ]);
    }
    return () => kubectl(cluster, ['delete', 'namespace', 'chart-roles', '--wait=false']);
  });

  test.for([
    [controller, 'patch', `${terraforms}/status`, 'default', true],
    [controller, 'delete', terraforms, 'default', true],
    [controller, 'patch', 'terraformsets.nigari.dev', 'default', false],
    [controller, 'update', `${runs}/status`, 'default', true],
    [controller, 'patch', runs, 'default', false],
    [controller, 'create', 'pods', 'default', true],
    [controller, 'create', 'pods/exec', 'default', false],
    [controller, 'create', 'serviceaccounts/token', 'default', false],
    [controller, 'update', 'leases.coordination.k8s.io', 'nigari-system', true],
    [controller, 'update', 'leases.coordination.k8s.io', 'kube-system', false],
    [runner, 'update', 'secrets', 'default', true],
    [runner, 'get', 'secrets', 'nigari-system', false],
    [runner, 'patch', terraforms, 'default', false],
    [runner, 'create', 'pods', 'default', false],
    ...['get', 'create', 'update', 'patch', 'delete'].map((verb) => [runner, verb, runs, 'default', false]),
    [runner, 'update', `${runs}/status`, 'default', false],
    ['view', 'list', runs, 'chart-roles', true],
    ['view', 'patch', terraforms, 'chart-roles', false],
    ['view', 'get', `${runs}/plan`, 'chart-roles', false],
    ['edit', 'get', `${runs}/plan`, 'chart-roles', true],
    ['edit', 'patch', terraforms, 'chart-roles', true],
    ['admin', 'patch', runs, 'chart-roles', false],
    ['nigari-approver', 'patch', runs, 'chart-roles', true],
    ['nigari-approver', 'patch', `${runs}/status`, 'chart-roles', false],
    ['nigari-approver', 'patch', terraforms, 'chart-roles', false],
  ])('%s may %s %s in %s: %s', async ([user, verb, target, namespace, allowed]) => {
    await expect.poll(() => can(cluster, user, verb, target, namespace)).toBe(allowed);
  });
});

describe('the approval policy', () => {
  const path = '/apis/nigari.dev/v1alpha1/namespaces/chart-policy/terraformruns';
  const approval = (by, run = 1) => ({ approval: { run, planId: 'plan-main-1', planHash: 'abc', by } });
  const run = (metadata, spec = {}) => ({ apiVersion: 'nigari.dev/v1alpha1', kind: 'TerraformRun', metadata, spec });
  let patch;

  beforeAll(async () => {
    await kubectl(cluster, ['create', 'namespace', 'chart-policy']);
    const inside = '--namespace=chart-policy';
    await kubectl(cluster, [inside, 'create', 'rolebinding', 'ann', '--clusterrole=nigari-approver', '--user=ann']);
    const ann = { ...cluster, kubeconfig: await kubeconfigFor(cluster, { user: 'ann' }) };
    patch = (name, body) => kubectl(ann, [inside, 'patch', runs, name, '--type=merge', '-p', JSON.stringify(body)]);
    await api(cluster, 'POST', path, run({ name: 'fixed', labels: { a: 'b' } }, { terraform: 'app' }));
    return () => kubectl(cluster, ['delete', 'namespace', 'chart-policy', '--wait=false']);
  });

  test("takes an approval in one's own name only", async () => {
    const create = () => api(cluster, 'POST', `${path}?dryRun=All`, run({ name: 'forged' }, approval('ann')));
    // The API server loads policies in the background.
    await expect.poll(() => create().catch(String)).toMatch('your own user name, admin');
    await api(cluster, 'POST', path, run({ name: 'approved' }, approval('admin')));
    await expect(patch('approved', { spec: approval('admin', 2) })).rejects.toThrow('your own user name, ann');
    expect(await patch('approved', { spec: approval('ann', 2) })).toContain('patched');
    expect(await patch('fixed', { spec: approval('ann') })).toContain('patched');
  });

  test.for([
    { metadata: { labels: { a: 'c' } } },
    { metadata: { labels: null } },
    { metadata: { annotations: { a: 'b' } } },
    { metadata: { finalizers: ['example.com/hold'] } },
    { spec: { terraform: 'other' } },
    { spec: { terraform: null } },
  ])('refuses %j', async (body) => {
    await expect(patch('fixed', body)).rejects.toThrow('only spec.approval');
  });

  test('lets status change, and the garbage collector work', async () => {
    const configMaps = '/api/v1/namespaces/chart-policy/configmaps';
    const owner = async (name) => {
      const { metadata } = await api(cluster, 'POST', configMaps, { metadata: { name } });
      return { apiVersion: 'v1', kind: 'ConfigMap', name, uid: metadata.uid };
    };
    const ownerReferences = [await owner('first'), await owner('second')];
    await api(cluster, 'POST', path, run({ name: 'owned', ownerReferences }));
    await patch('owned', { spec: approval('ann') });
    await api(cluster, 'PATCH', `${path}/owned/status`, { status: { run: { number: 1 } } });
    const disown = api(cluster, 'PATCH', `${path}/owned`, { metadata: { ownerReferences: null } });
    await expect(disown).rejects.toThrow('only spec.approval');

    await api(cluster, 'DELETE', `${configMaps}/first`);
    await expect
      .poll(async () => (await api(cluster, 'GET', `${path}/owned`)).metadata.ownerReferences)
      .toHaveLength(1);
    await api(cluster, 'DELETE', `${configMaps}/second`);
    await expect.poll(() => api(cluster, 'GET', `${path}/owned`).catch((error) => error.status)).toBe(404);
  });
});

test('one namespace: installs with Roles alone, passes "restricted", and leaves its CRDs behind', async () => {
  const own = await startCluster();
  onTestFinished(own.stop);
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  for (const name of ['system', 'team']) await api(own, 'POST', '/api/v1/namespaces', { metadata: { name, labels } });
  await withValues(own, ['install', '--namespace=system', 'nigari'], { watchNamespace: 'team', sources: 'native' });

  await expect.poll(() => kubectl(own, ['get', 'pods', '--namespace=system', '-o', 'name'])).toMatch('pod/nigari-');
  expect(await kubectl(own, ['get', 'clusterroles,clusterrolebindings', '-o', 'name'])).not.toContain('nigari');
  const account = 'system:serviceaccount:system:nigari';
  expect(await can(own, account, 'list', terraforms, 'team')).toBe(true);
  expect(await can(own, account, 'create', 'secrets', 'system')).toBe(true);
  expect(await can(own, account, 'get', 'secrets', 'default')).toBe(false);
  expect(await can(own, 'system:serviceaccount:team:tf-runner', 'create', 'secrets', 'team')).toBe(true);

  await helm(own, ['uninstall', '--namespace=system', 'nigari']);
  expect((await kubectl(own, ['get', 'crds', '-o', 'name'])).trim().split('\n')).toHaveLength(7);
});
