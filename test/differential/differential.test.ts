// From the same state and the same files, nigari plans the changes and applies the values that the bare engine does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { writeFiles } from '../support/files.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { edit, modules } from './layouts.ts';
import { applyBare, valuesIn } from './oracle.ts';
import { bucket, fluxArtifact, folder, git, oci } from './sources.ts';

const names = Object.keys(modules);

function embedded(engine) {
  const world = embeddedWorld(engine);
  const stateFile = (name) => join('state', 'default', name, 'terraform.tfstate');
  return Object.assign(world, {
    putState: (name, text) => writeFiles(world.data, { [stateFile(name)]: text }),
    stateText: (name) => readFileSync(join(world.data, stateFile(name)), 'utf8'),
    begin(objects, { manifests = world.manifests }) {
      writeFiles(manifests, { 'objects.yaml': objects.map((object) => stringify(object)).join('---\n') });
      world.start('up', '-f', manifests === world.manifests ? manifests : join(manifests, 'objects.yaml'));
    },
  });
}

async function cluster(engine, runner) {
  const world = await kubernetesWorld(engine, { runner });
  return Object.assign(world, {
    putState(name, text) {
      const labels = { tfstate: 'true', tfstateSecretSuffix: name, tfstateWorkspace: 'default' };
      const metadata = {
        name: `tfstate-default-${name}`,
        labels: { ...labels, 'app.kubernetes.io/managed-by': 'terraform' },
      };
      const data = { tfstate: gzipSync(text).toString('base64') };
      return world.declare({ apiVersion: 'v1', kind: 'Secret', metadata, data });
    },
    async stateText(name) {
      const { data } = await world.read('Secret', `tfstate-default-${name}`);
      return gunzipSync(Buffer.from(data.tfstate, 'base64')).toString();
    },
    async begin(objects, { args = [] }) {
      await world.declare(...objects);
      await world.up(...args);
    },
  });
}

const gitOverHttp = (world) => git(world, { overHttp: true });

const usual = [
  ['Git, embedded', () => embedded('tofu'), git],
  ['OCI, embedded', () => embedded('terraform'), oci],
  ['a bucket, embedded', () => embedded('tofu'), bucket],
  ['a local folder', () => embedded('terraform'), folder],
  ['Git, on a cluster', () => cluster('terraform', 'process'), gitOverHttp],
  ['a Flux artifact', () => cluster('tofu', 'process'), fluxArtifact],
];
const others = [
  ['Git, embedded, with the other engine', () => embedded('terraform'), git],
  ['OCI, in pods', () => cluster('tofu', 'pod'), oci],
  ['a bucket, on a cluster', () => cluster('terraform', 'process'), bucket],
];

test.each(process.env.TEST_EVERY_HOME ? [...usual, ...others] : usual)('%s', async (_, newWorld, newSource) => {
  const world = await newWorld();
  const source = await newSource(world);
  const bareIn = (checkout) => Promise.all(names.map((name) => applyBare(world, join(checkout, name), modules[name])));

  const before = await bareIn(await source.publish({}));
  const checkout = await source.publish(edit);
  for (const [index, name] of names.entries()) {
    writeFiles(checkout, { [`${name}/terraform.tfstate`]: before[index].state });
    await world.putState(name, before[index].state);
  }
  const objects = names.map((name) => terraform(name, { ...modules[name], ...source.fields(name) }));
  await world.begin(objects, source);
  const expected = await bareIn(checkout);
  expect(expected[0].changes).toContain('delete terraform_data.object["photo.jpg"]');

  for (const [index, name] of names.entries()) {
    const id = await world.pending(name);
    const { changes, text } = await world.json('show', 'plan', name);
    const planned = changes.filter(({ action }) => action !== 'output').map((it) => `${it.action} ${it.address}`);
    expect(planned.sort()).toEqual(expected[index].changes);
    expect(text).not.toMatch(/Warning: .*(Flux|source)/);
    await world.approve(name, id);
    await world.applied(name, id);
    expect(valuesIn(await world.stateText(name))).toEqual(valuesIn(expected[index].state));
  }
});
