import { expect, test } from 'vitest';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, terraform, terraformSet, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inBothHomesSwapped('a TerraformSet', (newWorld, home) => {
  const onCluster = home.startsWith('kubernetes');

  test('follows the folders of its source, and never destroys by itself', async () => {
    const world = await newWorld();
    const module = (word) => greeting(world.probes.effect(word));
    const poke = async (files) => {
      await world.commit(files);
      await world.cli('reconcile', 'all-live-us-1');
    };
    await world.commit({
      'live/us-1/main.tf': module('us'),
      'live/us-1/.nigari.yaml': 'vars: { subject: Folder }',
      'live/old/main.tf': module('moved'),
      'live/gone/main.tf': module('gone'),
      'live/kept/main.tf': module('kept'),
      'live/mine/main.tf': greeting(),
      'live/skipped/main.tf': greeting(),
      'examples/a/main.tf': greeting(),
    });
    const spec = { approvePlan: 'auto', destroyResourcesOnDeletion: true, vars: vars({ subject: 'Template' }) };
    await world.declare(
      terraform('mine', { path: './live/mine', suspend: true }),
      terraformSet('all', {
        spec,
        exclude: ['live/skipped'],
        overrides: [{ match: 'live/k*', spec: { vars: vars({ subject: 'Override' }) } }],
      }),
    );
    await world.up();
    const names = ['all-live-gone', 'all-live-kept', 'all-live-old', 'all-live-us-1'];
    for (const name of names) await world.applied(name);
    expect((await world.json('get', '-l', 'nigari.dev/set=all')).items.map(({ metadata }) => metadata.name)).toEqual(
      names,
    );
    expect(JSON.stringify([await world.outputs('all-live-us-1'), await world.outputs('all-live-kept')])).toMatch(
      /Folder.*Override/,
    );
    const { lineage } = await world.state('all-live-old');

    // New code is never applied with the variables of the commit before.
    const plans = world.probes.calls('plan');
    await poke({
      'live/us-1/main.tf': `${module('us')}# edited\n`,
      'live/us-1/.nigari.yaml': 'vars: { subject: Later }',
    });
    await expect.poll(async () => JSON.stringify(await world.outputs('all-live-us-1'))).toContain('Later');
    expect((await world.history('all-live-us-1')).map(({ result }) => result)).toEqual(['applied', 'applied']);
    expect(world.probes.calls('plan', 'live/kept') + world.probes.calls('plan', 'live/gone')).toBe(2);
    expect(world.probes.calls('plan')).toBeLessThanOrEqual(plans + 2);

    await poke({ 'live/old': null, 'live/deep/new/main.tf': module('moved'), 'live/gone': null, 'live/kept': null });
    await world.until('all-live-deep-new', 'TerraformPlannedNoChanges');
    expect((await world.state('all-live-deep-new')).lineage).toBe(lineage);
    const destroy = await world.pending('all-live-gone');
    expect((await world.get('all-live-gone')).status).toMatchObject({
      plan: { isDestroyPlan: true },
      holds: [expect.stringContaining('folder is gone')],
    });
    await world.pending('all-live-kept');
    expect((await world.cli('delete', 'all-live-kept')).code).toBe(0);
    await world.approve('all-live-gone', destroy);
    const isReleased = async (name) => {
      const object = await world.get(name);
      return !object || readyOf(object)?.reason === 'ManifestMissing';
    };
    for (const name of ['all-live-gone', 'all-live-kept', 'all-live-old'])
      await expect.poll(() => isReleased(name)).toBe(true);
    expect((await world.state('all-live-gone')).resources).toEqual([]);
    expect((await world.state('all-live-kept')).resources).toHaveLength(1);

    await poke({ 'live/us-1/.nigari.yaml': 'approvePlan: auto' });
    await world.until('all-live-us-1', 'ArtifactFailed', (object) =>
      readyOf(object).message.includes('a folder may set only vars and dependsOn'),
    );

    // An empty listing removes nothing.
    await poke({ live: null });
    await world.until('all-live-deep-new', 'ArtifactFailed', ({ status }) => !status.plan.pending);

    if (onCluster) {
      await expect
        .poll(async () => readyOf(await world.read('TerraformSet', 'all')).message)
        .toContain('No root module');
      await world.remove('TerraformSet', 'all');
    } else await world.undeclareSet('all');
    await expect.poll(() => isReleased('all-live-deep-new')).toBe(true);
    expect((await world.state('all-live-deep-new')).resources).toHaveLength(1);
    expect(world.probes.effects().sort()).toEqual(['gone', 'kept', 'moved', 'us', 'us']);
  });
});
