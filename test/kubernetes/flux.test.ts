import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, inject, onTestFinished, test } from 'vitest';
import { can, objectsIn } from '../support/cluster/chart.ts';
import { kubectl, startCluster } from '../support/cluster/cluster.ts';
import { fluxManifests } from '../support/cluster/flux.ts';
import { blocksIn } from '../support/cluster/manual.ts';
import { fluxVersions, notificationController } from '../support/cluster/notification-controller.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { runProgram } from '../support/processes.ts';
import { serve } from '../support/servers/artifacts.ts';
import { toolBin } from '../support/tools.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';

test('a commit is green once it is applied or changes nothing, and red only if it fails', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process', cluster: inject('cluster') });
  const fluxes = fluxVersions.map(notificationController);
  const { url } = await serve(async (request, response) => {
    const event = await json(request);
    response.writeHead(fluxes.map((flux) => flux.receive(event))[0]).end();
  });
  const [{ chat }] = fluxes;
  const everywhere = (statuses) =>
    expect.poll(() => fluxes.map((flux) => flux.statuses.app)).toEqual(fluxes.map(() => statuses));

  const first = await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'), terraform('top', { path: 'app', dependsOn: [{ name: 'app' }] }));
  await world.up('--events-addr', url);
  const plan = await world.pending('app');
  for (const [name, reason] of [
    ['app', 'TerraformPlannedWithChanges'],
    ['top', 'DependencyNotReady'],
  ])
    await expect.poll(() => chat).toContainEqual(expect.objectContaining({ name, reason, severity: 'info' }));
  expect(fluxes.map(({ statuses }) => statuses)).toEqual([{}, {}, {}]);
  await expect
    .poll(() => world.list('Event'))
    .toContainEqual(expect.objectContaining({ reason: 'DependencyNotReady', type: 'Normal' }));

  await world.remove('Terraform', 'top');
  await world.approve('app', plan);
  await everywhere({ [first]: ['success'] });

  const told = () => chat.filter(({ name }) => name === 'app').length;
  const before = told();
  const unrelated = await world.commit({ 'README.md': 'Hello' });
  await world.reconcile('app');
  await everywhere({ [first]: ['success'], [unrelated]: ['success'] });
  expect(told()).toBe(before);

  // Without its folder, the commit is never planned.
  const broken = await world.commit({ app: null });
  await world.reconcile('app');
  const soFar = { [first]: ['success'], [unrelated]: ['success'], [broken]: ['failure'] };
  await everywhere(soFar);
  const stillBroken = await world.commit({ 'README.md': 'Hello again' });
  await world.reconcile('app');
  await everywhere({ ...soFar, [stillBroken]: ['failure'] });
});

test("the manual's patches make Flux's CRD take an Alert for Terraform objects", async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.stop);
  const [kustomization, alert] = blocksIn('monitoring.md', 'Flux alerts and commit statuses', 'yaml');
  async function install(manifests) {
    const items = objectsIn(manifests).filter(({ kind }) => kind !== 'Deployment');
    await kubectl(
      cluster,
      ['apply', '--server-side', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
    await kubectl(cluster, ['wait', '--for=condition=Established', 'crd', '--all']);
  }
  const create = () => kubectl(cluster, ['apply', '-f', '-'], alert).catch(String);
  const stock = await fluxManifests();
  await install(stock);
  expect(await create()).toContain('Unsupported value: "Terraform"');

  const dir = tempDir();
  writeFiles(dir, { 'gotk-components.yaml': stock, 'gotk-sync.yaml': '', 'kustomization.yaml': kustomization });
  await install(await runProgram(join(toolBin('kustomize'), 'kustomize'), ['build', dir], {}));
  await expect.poll(create).toContain('alert.notification.toolkit.fluxcd.io/terraform created');
  const account = 'system:serviceaccount:flux-system:notification-controller';
  expect(await can(cluster, account, 'watch', 'terraforms.infra.contrib.fluxcd.io', 'team-a')).toBe(true);
});
