import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packedMirror } from '../support/packed-mirror.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { terraform } from '../support/worlds/manifests.ts';

test("a new pod takes a provider from its namespace's volume, and does not download it", async () => {
  const world = await kubernetesWorld();
  const env = [{ name: 'TF_CLI_CONFIG_FILE', value: packedMirror(world.dir, 'random') }];
  await world.commit({ 'app/main.tf': 'resource "random_id" "a" { byte_length = 2 }' });
  await world.declare(terraform('app', { runnerPodTemplate: { spec: { env } } }));
  await world.up('--runner-provider-cache={"storageClassName":"shared"}');
  const id = await world.pending('app');
  expect((await world.read('PersistentVolumeClaim', 'nigari-providers')).spec).toMatchObject({
    storageClassName: 'shared',
    accessModes: ['ReadWriteMany'],
  });
  const [first] = await world.list('Pod');
  expect(first.spec.securityContext.fsGroup).toBe(65532);
  expect(first.spec.containers[0].volumeMounts).toContainEqual(expect.objectContaining({ subPath: 'runs' }));

  // The mirror still lists the provider, and no download of it can succeed.
  const mirror = join(world.dir, 'packed');
  for (const zip of readdirSync(mirror, { recursive: true }).filter((path) => path.endsWith('.zip')))
    writeFileSync(join(mirror, zip), '');
  await world.loseWorkDir('app');
  await world.approve('app', id);
  await world.applied('app', id);
  expect((await world.list('Pod')).map(({ metadata }) => metadata.name)).not.toEqual([first.metadata.name]);
});
