import { expect, test } from 'vitest';
import { stateServer } from '../support/servers/state-server.ts';
import { inHomes } from '../support/worlds/homes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const homes = ['embedded, terraform', 'kubernetes pods, tofu'];

inHomes(homes, 'state', (newWorld) => {
  async function applied(spec = {}) {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    const declare = (more = {}) => world.declare(terraform('app', { approvePlan: 'auto', ...spec, ...more }));
    await declare();
    await world.up();
    await world.applied('app');
    return { world, declare };
  }

  test('that vanishes, goes back or changes its lineage holds the object, and snapshots bring it back', async () => {
    const { store, backendConfig, edit } = await stateServer();
    const { world, declare } = await applied({ backendConfig });
    const first = store.state;
    await declare({ vars: vars({ subject: 'again' }) });
    await expect.poll(() => world.outputs('app')).toEqual({ greeting: 'Hello, again!' });
    const second = JSON.parse(store.state);
    const held = async (pattern) =>
      expect(readyOf(await world.reconcile('app'))).toMatchObject({
        status: 'False',
        reason: 'StateChanged',
        message: expect.stringMatching(pattern),
      });

    store.state = first;
    await held(/serial has gone back/);
    store.state = '';
    await held(/State has vanished/);
    expect((await world.json('state', 'snapshots', 'app')).items).toMatchObject([
      { number: 2, serial: second.serial, resources: 1 },
      { number: 1 },
    ]);
    expect((await world.json('state', 'restore', 'app')).message).toContain('Restored snapshot 2');
    expect(JSON.parse(store.state).resources).toEqual(second.resources);
    await world.until('app', 'NoDrift');

    edit({ lineage: 'another' });
    await held(/lineage is another/);
    expect((await world.cli('state', 'restore', 'app')).stderr).toContain('Add --force');
    await world.json('state', 'accept', 'app');
    await world.until('app', 'NoDrift');

    // Going back on purpose takes a resource out of state, which must not pass unnoticed.
    await world.json('state', 'restore', 'app', '1', '--force');
    expect((await world.until('app', 'ResourceLost')).status.lostResources).toEqual(['terraform_data.greeting']);
    expect(world.probes.effects()).toHaveLength(2);
  });

  test('that is restored from a snapshot older than the state last seen holds the next plan', async () => {
    const { store, backendConfig, edit } = await stateServer();
    const { world, declare } = await applied({ backendConfig });
    edit({ serial: 9 });
    await world.reconcile('app');
    store.state = '';
    await declare({ vars: vars({ subject: 'again' }) });
    await world.until('app', 'StateChanged');
    await world.json('state', 'restore', 'app');
    await world.until('app', 'TerraformPlannedWithChanges', ({ status }) =>
      /older than the state last seen/.test(status.holds),
    );
    expect(world.probes.effects()).toHaveLength(1);
  });

  test('moves to another workspace or backend only when told to, and never over other state', async () => {
    const { world, declare } = await applied();
    await declare({ workspace: 'other' });
    expect(readyOf(await world.until('app', 'StateChanged')).message).toContain('nigari state migrate app');
    await world.json('state', 'migrate', 'app');
    await world.until('app', 'TerraformPlannedNoChanges');

    const { store, backendConfig, names } = await stateServer();
    const theirs = { version: 4, serial: 1, lineage: 'theirs', outputs: { x: { value: 1, type: 'number' } } };
    store.state = JSON.stringify(theirs);
    await declare({ backendConfig });
    await world.until('app', 'StateChanged');
    expect((await world.cli('state', 'migrate', 'app')).stderr).toContain('does not overwrite');
    expect(JSON.parse(store.state)).toEqual(theirs);
    store.state = '';
    await world.json('state', 'migrate', 'app');
    await world.until('app', 'TerraformPlannedNoChanges');
    expect([names(), world.probes.effects()]).toEqual([['greeting'], ['created']]);
  });

  test('that an apply cannot save is kept past its runner, and pushed once the backend allows', async () => {
    const { store, backendConfig, edit } = await stateServer();
    const { world, declare } = await applied({ backendConfig });
    const { serial } = JSON.parse(store.state);
    const gate = world.probes.close('inside');
    await declare({ vars: vars({ subject: 'again' }) });
    await gate.reached();
    store.refused = ['POST', 'UNLOCK'];
    gate.open();
    expect(readyOf(await world.until('app', 'StateNotSaved')).status).toBe('False');
    await world.loseWorkDir('app');
    expect(readyOf(await world.reconcile('app')).reason).toBe('StateNotSaved');

    store.refused = [];
    edit({ serial: serial + 10 });
    expect(readyOf(await world.reconcile('app')).message).toContain('somebody has written state since');
    edit({ serial });
    expect(readyOf(await world.reconcile('app')).status).toBe('True');
    expect(await world.outputs('app')).toEqual({ greeting: 'Hello, again!' });
    expect([world.probes.effects().length, store.lock]).toEqual([2, undefined]);
  });
});
