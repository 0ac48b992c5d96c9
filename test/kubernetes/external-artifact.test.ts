import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { createApi } from '../../src/kubernetes/api/api.ts';
import { connectionFor } from '../../src/kubernetes/api/config.ts';
import { openCluster } from '../../src/kubernetes/cluster.ts';
import { externalArtifacts } from '../../src/kubernetes/external-artifacts.ts';
import { kubeconfigFor, kubectl } from '../support/cluster/cluster.ts';
import { runProgram } from '../support/processes.ts';
import { serveArtifacts } from '../support/servers/artifacts.ts';
import { toolBin } from '../support/tools.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, terraform, terraformSet } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

/** The CLI takes the manifests of its own version from inside itself. */
async function fluxCrd(home: string): Promise<string> {
  const args = ['install', '--export', '--components=source-controller'];
  const documents = parseAllDocuments(await runProgram(join(toolBin('flux'), 'flux'), args, { HOME: home }));
  return String(documents.find((each) => each.getIn(['spec', 'names', 'kind']) === 'ExternalArtifact'));
}

test('objects and sets follow an ExternalArtifact, once its CRD is installed', async () => {
  const world = await kubernetesWorld();
  const { cluster, namespace } = world;
  const sourceRef = { kind: 'ExternalArtifact', name: 'built' };
  const fails = (text) => world.until('app', 'ArtifactFailed', (object) => readyOf(object).message.includes(text));
  await world.declare(terraform('app', { sourceRef }), terraformSet('all', { sourceRef, include: ['net'] }));
  await world.up();
  await fails('the cluster has no CRD for ExternalArtifact');

  await kubectl(cluster, ['apply', '-f', '-'], await fluxCrd(world.dir));
  await fails(`ExternalArtifact/${namespace}/built does not exist`);
  const head = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'ExternalArtifact', metadata: { name: 'built' } };
  await world.declare({ ...head, spec: {} });
  await fails('has no artifact. Check the controller that is to make it.');

  const { publish } = await serveArtifacts();
  async function release(subject, digit) {
    const files = { 'app/main.tf': greeting().replace('World', subject), 'net/main.tf': greeting() };
    const artifact = publish(files, `latest@sha256:${digit.repeat(64)}`);
    await world.patch('ExternalArtifact', 'built', { status: { artifact } }, 'status');
    return artifact.revision;
  }
  await release('first', '1');
  const first = await world.pending('app');
  const revision = await release('second', '2');
  const second = await world.pending('app', { not: [first] });
  await world.approve('app', second);
  expect((await world.applied('app', second)).status.lastAppliedRevision).toBe(revision);
  expect((await world.state('app')).outputs.greeting.value).toBe('Hello, second!');
  await expect
    .poll(async () => (await world.list('Terraform')).map(({ spec }) => spec.path).sort())
    .toEqual(['app', 'net']);

  // A controller whose role is from an earlier release.
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const api = createApi(await connectionFor({ kubeconfig: await kubeconfigFor(cluster, { user: 'earlier' }) }));
  const limited = openCluster({ api, namespace, planKey: '', shard: '', signal: stop.signal, onError() {} });
  const find = externalArtifacts(limited, { served: async (kind) => kind, onDelete() {} });
  const outcome = async () => find({ namespace, name: 'built' }, () => {});
  await expect.poll(() => outcome().catch(String)).toContain('the controller may not list ExternalArtifacts');
});
