import { createHash, randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { kinds } from '../../src/kubernetes/api/kinds.ts';
import { getBlob, putBlob } from '../../src/kubernetes/records/blobs.ts';
import { blobKey, packOf } from '../../src/kubernetes/records/packs/pack.ts';
import { serveArtifacts } from '../support/servers/artifacts.ts';
import { startRegistry } from '../support/servers/registry.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const prefix = 'infra.contrib.fluxcd.io';
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const flux = (kind, spec) => ({ apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { name: 'repo' }, spec });

const tally = (names) => Object.fromEntries(names.map((name) => [name, names.filter((each) => each === name).length]));
/** The namespace's Secrets by what they hold. Those of state and outputs are `other`. */
const recordsIn = async (world) =>
  tally((await world.list('Secret')).map(({ metadata }) => metadata.labels?.['nigari.dev/record'] ?? 'other'));
const packed = async (world) =>
  tally(
    (await world.list('Secret', 'nigari.dev/record=pack'))
      .flatMap(({ data }) => Object.keys(data))
      .map((key) => /^nigari-job|^\w+/.exec(key)[0]),
  );

test('14 objects that have applied and write outputs leave 71 Secrets, and a drift check adds none', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': greeting() });
  const names = [...'abcdefghijklmn'];
  const spec = (name) => ({ path: 'app', approvePlan: 'auto', writeOutputsToSecret: { name } });
  await world.declare(...names.map((name) => terraform(name, spec(name))));
  await world.up();
  for (const name of names) await world.until(name, 'TerraformOutputsWritten');
  const wanted = { pack: 14, index: 14, snapshot: 14, source: 1, other: 28 };
  await expect.poll(() => recordsIn(world)).toEqual(wanted);
  expect(await world.list('Secret')).toHaveLength(71);
  await world.reconcile('a');
  await expect.poll(() => recordsIn(world)).toEqual(wanted);
  expect((await world.cli('logs', 'a', '--run', '1')).stdout).toContain('Apply complete');
});

test('what a pack has no room for gets a Secret of its own, and a lost entry makes the plan again', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'));
  await world.up();
  const id = await world.pending('app');
  const { plan } = (await world.read('TerraformRun', 'app.latest')).status.run;
  await world.patch('Secret', plan.attachments.at[0], { data: { [blobKey(plan.attachments)]: null } });
  await world.approve('app', id);
  await world.applied('app', id);
  expect([world.probes.calls('plan'), world.probes.calls('apply')]).toEqual([2, 1]);

  const object = { namespace: world.namespace, name: 'full', uid: 'its-uid' };
  const contents = [100_000, ...Array(14).fill(30_000)].map((size) => randomBytes(size));
  const refs = [];
  for (const content of contents) refs.push(await putBlob(world.api, { object }, 'text', content));
  expect(refs.map((ref) => Boolean(packOf(ref)))).toEqual([false, ...Array(13).fill(true), false]);
  for (const [index, ref] of refs.entries())
    expect((await getBlob(world.api, world.namespace, ref)).equals(contents[index])).toBe(true);
});

test("a plan past 1 MiB is stored in upstream's layout, and applied from there", async () => {
  const world = await kubernetesWorld();
  // The plan file holds the module's code, comments included.
  const padding = Object.fromEntries(
    [1, 2, 3].map((n) => [`app/pad${n}.tf`, `# ${randomBytes(600_000).toString('base64')}\n`]),
  );
  await world.commit({ 'app/main.tf': greeting(), ...padding });
  await world.declare(terraform('app', { storeReadablePlan: 'human' }));
  await world.up();
  const id = await world.pending('app');

  const selector = `${prefix}/plan-name=app,${prefix}/plan-workspace=default`;
  const chunks = await world.list('Secret', selector);
  const parts = chunks.map(({ data }) => Buffer.from(data.tfplan, 'base64'));
  expect(chunks).toMatchObject(
    [0, 1].map((index) => ({
      metadata: {
        name: `tfplan-default-app-${index}`,
        annotations: {
          encoding: 'gzip',
          savedPlan: id,
          [`${prefix}/plan-chunk`]: String(index),
          [`${prefix}/plan-full-name`]: 'app',
          [`${prefix}/plan-hash`]: sha256(parts[index]),
        },
        ownerReferences: [{ kind: 'Terraform', name: 'app' }],
      },
    })),
  );
  expect(gunzipSync(Buffer.concat(parts)).toString('latin1', 0, 2)).toBe('PK');
  expect(await world.list('ConfigMap', selector)).toMatchObject([
    { data: { tfplan: expect.stringContaining('Hello, World!') } },
  ]);

  await world.declare(terraform('app', { storeReadablePlan: 'json' }));
  await expect.poll(() => world.read('Secret', 'tfplan-default-app.json')).toBeDefined();
  await world.loseWorkDir('app');
  await world.declare(terraform('app', { storeReadablePlan: 'json', approvePlan: id }));
  await world.applied('app', id);
  await expect.poll(() => world.list('Secret', selector)).toEqual([]);
});

test('history and what it names are bounded, and outputs have their types beside them', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': `${greeting()}output "list" { value = [1, var.subject] }\n` });
  await world.up();
  const ids = [];
  const writeOutputsToSecret = { name: 'out', labels: { team: 'a' }, outputs: ['list:items', 'greeting'] };
  for (let round = 1; round <= 12; round++) {
    await world.declare(terraform('app', { vars: vars({ subject: `s${round}` }), writeOutputsToSecret }));
    ids.push(await world.pending('app', { not: ids }));
  }
  await world.approve('app', ids.at(-1));
  await world.applied('app', ids.at(-1), 'TerraformOutputsWritten');

  expect((await world.history('app')).map(({ number }) => number)).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  await expect
    .poll(() => packed(world))
    .toEqual({ text: 10, changes: 10, 'nigari-job': 11, outputs: 1, addresses: 1, inputs: 1 });
  expect(await recordsIn(world)).toEqual({ pack: 1, index: 1, snapshot: 1, source: 1, other: 2 });
  const { data, metadata } = await world.read('Secret', 'out');
  expect(metadata.labels).toEqual({ team: 'a' });
  expect(
    Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()])),
  ).toEqual({
    greeting: 'Hello, s12!',
    items: '[1,"s12"]',
    items__type: '["tuple",["number","string"]]',
  });
});

test('garbage that has changed since it was chosen is not deleted', async () => {
  const world = await kubernetesWorld();
  await world.declare(secret('blob', { content: 'old' }));
  const { metadata } = await world.read('Secret', 'blob');
  await world.declare(secret('blob', { content: 'new' }));
  await world.api.remove(kinds.Secret, metadata);
  expect((await world.read('Secret', 'blob')).data).toEqual({ content: 'bmV3' });
});

async function expectNewPlanForEachValue(world, sourceRef, ref) {
  const ids = [];
  for (const subject of ['World', 'new-world']) {
    await world.declare(terraform('app', { sourceRef, vars: vars({ subject }), approvePlan: ids.at(-1) }));
    ids.push(await world.pending('app', { not: ids }));
    expect(ids.at(-1)).toMatch(new RegExp(`^plan-${ref}-`));
    await world.approve('app', ids.at(-1));
    expect((await world.applied('app', ids.at(-1))).status.lastDriftDetectedAt).toBeUndefined();
  }
}

test('with an OCI source that nigari fetches, each variable change is a new plan', async () => {
  const [world, registry] = [await kubernetesWorld('tofu', { runner: 'process' }), await startRegistry()];
  const digest = await registry.push('infra', 'v1', { 'app/main.tf': greeting() });
  await world.declare(flux('OCIRepository', { url: `${registry.url}/infra`, ref: { tag: 'v1' }, insecure: true }));
  await world.up();
  await expectNewPlanForEachValue(world, { kind: 'OCIRepository', name: 'repo' }, 'v1');
  expect(readyOf(await world.read('OCIRepository', 'repo'))).toMatchObject({
    status: 'True',
    message: `Fetched v1@${digest}`,
  });
});

test.each([
  ['GitRepository', { url: 'https://git.invalid/infra' }],
  ['OCIRepository', { url: 'oci://registry.invalid/infra' }],
  ['Bucket', { endpoint: 's3.invalid', bucketName: 'infra' }],
])("Flux's artifact for a %s is used once its digest is verified", async (kind, spec) => {
  const [world, server] = [await kubernetesWorld(), await serveArtifacts()];
  const sourceRef = { kind, name: 'repo' };
  await world.declare(flux(kind, spec), terraform('app', { sourceRef }));
  const { output } = await world.up('--sources', 'flux');
  expect(output.all, 'with the most watches, the log is still all JSON').not.toContain('MaxListenersExceededWarning');
  expect(readyOf(await world.until('app', 'ArtifactFailed')).message).toContain('has no artifact');

  const artifact = server.publish({ 'app/main.tf': greeting() }, `main@sha1:${'a'.repeat(40)}`);
  await world.patch(
    kind,
    'repo',
    { status: { artifact: { ...artifact, digest: `sha256:${'0'.repeat(64)}` } } },
    'status',
  );
  await world.until('app', 'ArtifactFailed', (resource) => readyOf(resource).message.includes('digest'));
  const includes = { observedInclude: [{ repository: { name: 'lib' } }], includedArtifacts: [artifact] };
  const hasIncludes = kind === 'GitRepository';
  await world.patch(kind, 'repo', { status: { artifact, ...(hasIncludes && includes) } }, 'status');
  await expectNewPlanForEachValue(world, sourceRef, 'main');
  expect((await world.history('app'))[0].includedRevisions).toEqual(
    hasIncludes ? { lib: artifact.revision } : undefined,
  );
});
