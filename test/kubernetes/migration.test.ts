// The commands of docs/migration.md, with real Helm, on a cluster that has Flux's network policies.
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startNigari } from '../support/cli.ts';
import { can, objectsIn } from '../support/cluster/chart.ts';
import { chartDir } from '../support/cluster/clients.ts';
import { api, helm, kubeconfigFor, kubectl, startCluster } from '../support/cluster/cluster.ts';
import { fluxManifests } from '../support/cluster/flux.ts';
import { blocksIn } from '../support/cluster/manual.ts';
import { writeUpstreamChart } from '../support/cluster/upstream-chart.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { runProgram } from '../support/processes.ts';
import { repoRoot, toolBin } from '../support/tools.ts';
import { terraform } from '../support/worlds/manifests.ts';

const role = { 'eks.amazonaws.com/role-arn': 'infra' };
const objects = '/apis/infra.contrib.fluxcd.io/v1alpha2/namespaces/team/terraforms';
const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

/** A cluster on which tofu-controller's chart is installed, and a folder with both charts. */
async function upstreamCluster() {
  const cluster = await startCluster();
  onTestFinished(cluster.stop);
  const dir = tempDir();
  const upstream = join(dir, 'tofu-controller/tofu-controller');
  writeUpstreamChart(upstream);
  cpSync(chartDir, join(dir, 'charts/nigari'), { recursive: true });
  writeFiles(dir, { 'bin/nigari': `#!/bin/sh\nexec "${process.execPath}" "${repoRoot}/dist/nigari.js" "$@"\n` });
  chmodSync(join(dir, 'bin/nigari'), 0o755);

  const items = objectsIn(await fluxManifests()).filter(({ kind }) => ['Namespace', 'NetworkPolicy'].includes(kind));
  await kubectl(cluster, ['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await api(cluster, 'POST', '/api/v1/namespaces', { metadata: { name: 'team' } });
  const values = {
    image: { tag: 'v0.16.5' },
    runner: { serviceAccount: { annotations: role, allowedNamespaces: ['team'] } },
  };
  await helm(cluster, ['-n', 'flux-system', 'install', 'tofu-controller', upstream, '-f', '-'], JSON.stringify(values));
  await api(cluster, 'POST', objects, terraform('app'));

  const env = {
    PATH: `${dir}/bin:${toolBin('kubernetes')}:${process.env.PATH}`,
    HOME: dir,
    KUBECONFIG: cluster.kubeconfig,
    REGISTRY: 'registry.example',
    VERSION: '0.16.5',
  };
  const nigari = (args, kubeconfig = cluster.kubeconfig) => startNigari([...args, '--kubeconfig', kubeconfig]).exited;
  return {
    cluster,
    dir,
    nigari,
    shell: (script) => runProgram('bash', ['-ec', `cd "$HOME"\n${script}`], env),
    async check(kubeconfig?) {
      const { code, stdout } = await nigari(['migrate', '--check', '-o', 'json'], kubeconfig);
      return { code, ...JSON.parse(stdout) };
    },
    account: (namespace) => api(cluster, 'GET', `/api/v1/namespaces/${namespace}/serviceaccounts/tf-runner`),
    mayWrite: (namespace, target = namespace) =>
      can(cluster, `system:serviceaccount:${namespace}:tf-runner`, 'update', 'secrets', target),
    kept: async (spec) => (await api(cluster, 'POST', `${objects}?dryRun=All`, terraform('probe', spec))).spec,
  };
}

test('the documented switch leaves no gap, and later upgrades reach the CRD', async () => {
  const { cluster, dir, shell, check, account, mayWrite, kept } = await upstreamCluster();
  const [save, stop, install, uninstall] = blocksIn('migration.md', 'Switching', 'sh');
  const guarded = { guardrails: { holdDestructive: true } };
  const { uid } = (await account('team')).metadata;
  expect(await kept(guarded)).not.toHaveProperty('guardrails');
  expect(await check()).toMatchObject({
    code: 0,
    warnings: containing(
      'spec.guardrails',
      'team/tf-runner has its rights only from tf-runner-role',
      'team/tf-runner is deleted with the Helm release flux-system/tofu-controller',
      'keep a controller in nigari-system from fetching',
      'TerraformRun CRD',
    ),
  });

  await shell(save + stop);
  expect(await shell(install)).toContain('have no effect: image.tag');
  expect(await check()).toMatchObject({ code: 0, blockers: [], warnings: [] });
  await expect.poll(() => kept(guarded)).toMatchObject(guarded);

  await shell(uninstall);
  await expect.poll(() => mayWrite('team', 'default')).toBe(false);
  expect([await mayWrite('team'), await mayWrite('flux-system')]).toEqual([true, true]);
  expect((await account('team')).metadata).toMatchObject({ uid, annotations: role });

  // The next release has one more field, and is installed without the flags of the switch.
  const crds = 'charts/nigari/files/crds.yaml';
  const next = objectsIn(readFileSync(join(dir, crds), 'utf8'));
  next[0].spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.added = { type: 'string' };
  writeFiles(dir, { [crds]: next.map((crd) => JSON.stringify(crd)).join('\n---\n') });
  await shell('helm -n nigari-system upgrade nigari charts/nigari -f tofu-values.yaml');
  await expect.poll(() => kept({ added: 'yes' })).toMatchObject({ added: 'yes' });
  expect(await mayWrite('flux-system')).toBe(true);
  expect(await check()).toMatchObject({ code: 0, blockers: [], warnings: [], objects: [{ name: 'app' }] });
  expect(await kubectl(cluster, ['-n', 'flux-system', 'get', 'netpol', '-o', 'name'])).toContain('nigari-artifacts');
});

test('the check blocks an installation that has the gaps, and nigari install has none', async () => {
  const { cluster, shell, nigari, check, account } = await upstreamCluster();
  const notes = await shell(
    "helm install nigari charts/nigari -n nigari-system --create-namespace --set-json 'runner.namespaces=[]' --set flux.networkPolicy=false",
  );
  expect(notes).toContain('crds.takeOver=true');
  expect(await check()).toMatchObject({
    code: 2,
    blockers: containing('spec.guardrails', 'Add team to', 'is deleted with', 'flux.networkPolicy=true'),
  });

  await kubectl(cluster, [
    'create',
    'clusterrole',
    'few',
    '--verb=list',
    '--resource=terraforms,terraformruns,pods,secrets,leases',
  ]);
  await kubectl(cluster, ['create', 'clusterrolebinding', 'few', '--clusterrole=few', '--user=ann']);
  const { warnings } = await check(await kubeconfigFor(cluster, { user: 'ann' }));
  expect(warnings).toEqual(expect.arrayContaining(containing('The Terraform CRD could not be checked')));

  await shell(`helm -n nigari-system uninstall nigari\n${blocksIn('migration.md', 'Switching', 'sh')[1]}`);
  const before = await account('team');
  expect(await nigari(['install'])).toMatchObject({ code: 0 });
  expect(await check()).toMatchObject({ code: 0, blockers: [], warnings: [] });
  expect(await nigari(['uninstall'])).toMatchObject({ code: 0 });
  expect(await account('team')).toEqual(before);

  // Where Flux has no policies, one of nigari's would shut out everyone else.
  await kubectl(cluster, ['-n', 'flux-system', 'delete', 'netpol', '--all']);
  expect(await shell('helm install nigari charts/nigari -n nigari-system --dry-run=server')).not.toContain(
    'kind: NetworkPolicy',
  );
});
