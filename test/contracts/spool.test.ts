// What the archiver may rely on from the place where each home keeps the runs that wait for the archive.
import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { spoolOf } from '../../src/embedded/store/archive.ts';
import { createSpool } from '../../src/kubernetes/records/spool.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';

const entryOf = (id: string, log = '') => ({ record: { id }, plan: 'größe', log });
const cluster = () => kubernetesWorld('tofu', { runner: 'process' });

const spools = {
  embedded: async () => spoolOf(embeddedWorld().db()),
  async kubernetes() {
    const { api, namespace } = await cluster();
    return createSpool(api, namespace, 'all', '/archive');
  },
};

test.each(Object.entries(spools))('%s: an entry of any size stays as it was first put', async (_, open) => {
  const spool = await open();
  const large = entryOf('large', randomBytes(1.2e6).toString('base64'));
  for (const entry of [large, entryOf('small'), entryOf('large')]) await spool.put(entry);
  expect((await spool.ids()).toSorted()).toEqual(['large', 'small']);
  expect(await spool.read('large')).toEqual(large);
  await spool.remove('large');
  await spool.remove('large');
  expect([await spool.ids(), await spool.read('large')]).toEqual([['small'], undefined]);
});

test("on a cluster, a shard takes its own entries, and another's only for the same bucket", async () => {
  const { api, namespace } = await cluster();
  await createSpool(api, namespace, 'a', '/archive').put(entryOf('folder'));
  await createSpool(api, namespace, 'a', 's3://records').put(entryOf('bucket'));
  const idsFor = async (shard, location) => (await createSpool(api, namespace, shard, location).ids()).toSorted();
  expect([await idsFor('a', '/new'), await idsFor('b', '/archive'), await idsFor('b', 's3://records')]).toEqual([
    ['bucket', 'folder'],
    [],
    ['bucket'],
  ]);
});
