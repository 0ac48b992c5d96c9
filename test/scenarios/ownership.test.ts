import { expect, test } from 'vitest';
import { thing, thingService } from '../support/servers/things.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const arn = 'arn:aws:s3:::shared';

inBothHomesSwapped('resources that two objects manage', (newWorld) => {
  test('are found, reported on both, named in drift, and not destroyed unasked', async () => {
    const [world, { things, provider }] = [await newWorld(), await thingService()];
    const made = 'resource "terraform_data" "made" {}\n';
    await world.commit({
      'a/main.tf': provider + made + thing('bucket', arn) + thing('queue', 'jobs'),
      'b/main.tf': provider + made + thing('store', arn) + thing('queue', 'jobs'),
    });
    await world.source({ interval: '200ms' });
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
    await sharing('b', 1);
    expect(things.has('jobs'), 'a name that is not unique holds nothing').toBe(false);
    expect(readyOf(await world.reconcile('a')).message).toContain('restapi_object.bucket (restapi_object.store of b)');

    await world.commit({ 'b/main.tf': provider + made });
    expect((await world.reconcile('b')).status.holds).toEqual([expect.stringContaining('another object manages too')]);
    await world.commit({
      'b/main.tf': `${provider + made}removed {\n from = restapi_object.store\n lifecycle { destroy = false }\n}\n`,
    });
    await sharing('b', 0);
    await world.until('a', 'DriftDetected', ({ status }) => !status.sharedResources);
    expect(things.has(arn)).toBe(true);
  });
});
