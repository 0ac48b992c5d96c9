import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { listen } from '../support/git/servers.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const arn = 'arn:aws:s3:::shared';

/** A service for the restapi provider. Creating a thing that exists takes it over, as some clouds do. */
async function startService() {
  const things = new Map();
  const last = new Map();
  const port = await listen(
    createServer(async (request, response) => {
      const body = await text(request);
      const id = request.method === 'POST' ? JSON.parse(body).id : decodeURIComponent(request.url.split('/')[2]);
      if (request.method === 'DELETE') things.delete(id);
      else if (body) for (const each of [things, last]) each.set(id, body);
      // The provider cannot get over a thing that has vanished, so a deleted one can still be read.
      response.end(last.get(id));
    }),
  );
  const provider = `terraform {\n required_providers {\n restapi = { source = "hashicorp/restapi" }\n }\n}\nprovider "restapi" { uri = "http://127.0.0.1:${port}" }\n`;
  return { things, provider };
}

const thing = (name, id, size = 1) =>
  `resource "restapi_object" "${name}" {\n path = "/things"\n data = jsonencode({ id = "${id}", size = ${size} })\n}\n`;

inBothHomesSwapped('resources that two objects manage', (newWorld) => {
  test('are found, reported on both, named in drift, and not destroyed unasked', async () => {
    const [world, { things, provider }] = [await newWorld(), await startService()];
    const made = 'resource "terraform_data" "made" {}\n';
    await world.commit({
      'a/main.tf': provider + made + thing('bucket', arn) + thing('queue', 'jobs'),
      'b/main.tf': provider + made + thing('store', arn) + thing('queue', 'jobs'),
    });
    await world.declare(
      terraform('a', { approvePlan: 'auto', guardrails: { holdDrift: true } }),
      terraform('b', { approvePlan: 'auto' }),
    );
    await world.up();
    const sharing = (name, count) =>
      world.until(name, 'TerraformAppliedSucceed', ({ status }) => (status.sharedResources?.length ?? 0) === count);
    expect((await sharing('a', 2)).status.warnings).toEqual([
      expect.stringContaining('restapi_object.bucket is managed by b too, as restapi_object.store.'),
      expect.stringContaining('restapi_object.queue has the same type and ID as restapi_object.queue of b.'),
    ]);
    await sharing('b', 2);
    expect((await world.json('search', 'S3:::shared')).items).toMatchObject([
      { name: 'a', address: 'restapi_object.bucket', type: 'restapi_object', id: arn },
      { name: 'b', address: 'restapi_object.store', type: 'restapi_object', id: arn },
    ]);
    expect((await world.json('search', 'hashicorp/restapi@')).items).toMatchObject([
      { type: 'provider' },
      { type: 'provider' },
    ]);

    await world.commit({ 'b/main.tf': provider + made + thing('store', arn, 2) });
    await world.reconcile('b');
    await sharing('b', 1);
    expect(things.has('jobs'), 'a name that is not unique holds nothing').toBe(false);
    expect(readyOf(await world.reconcile('a')).message).toContain('restapi_object.bucket (restapi_object.store of b)');

    await world.commit({ 'b/main.tf': provider + made });
    expect((await world.reconcile('b')).status.holds).toEqual([expect.stringContaining('another object manages too')]);
    await world.commit({
      'b/main.tf': `${provider + made}removed {\n from = restapi_object.store\n lifecycle { destroy = false }\n}\n`,
    });
    await world.reconcile('b');
    await sharing('b', 0);
    await world.until('a', 'DriftDetected', ({ status }) => !status.sharedResources);
    expect(things.has(arn)).toBe(true);
  });
});
