// Plans that look like an accident wait for approval by ID, even under `auto`.
import { expect, test } from 'vitest';
import { stateServer } from '../support/servers/state-server.ts';
import { inBothHomesSwapped, inOneHome } from '../support/worlds/homes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const auto = (name, spec = {}) => terraform(name, { approvePlan: 'auto', ...spec });
const resource = (name) => `resource "terraform_data" "${name}" {}\n`;
const namesIn = (state) => state.resources.map(({ name }) => name);

/** Waits for a plan that is held for a reason, and returns its ID. */
async function held(world, name, reason) {
  const holding = ({ status }) => status.holds?.some((text) => reason.test(text));
  const { status } = await world.until(name, 'TerraformPlannedWithChanges', holding);
  expect(readyOf({ status }).message).toContain(`nigari approve ${name} ${status.plan.pending}`);
  return status.plan.pending;
}

inBothHomesSwapped('accidents', (newWorld) => {
  test('two objects on one state both say so until one is changed, and a first plan that destroys waits', async () => {
    const world = await newWorld();
    const { store, backendConfig } = await stateServer();
    await world.commit({ 'db/main.tf': resource('db'), 'web/main.tf': resource('web') });
    await world.declare(auto('db', { backendConfig }));
    await world.up();
    await world.applied('db');

    await world.declare(auto('web', { backendConfig }), auto('watcher', { path: 'db', backendConfig, planOnly: true }));
    await held(world, 'web', /shares its state with \S+\/db,/);
    expect(readyOf(await world.until('db', 'StateShared')).message).toMatch(/shares its state with \S+\/web,/);
    await world.until('watcher', 'TerraformPlannedNoChanges');

    await world.declare(auto('web'));
    await Promise.all([world.applied('web'), world.applied('db')]);
    expect(namesIn(JSON.parse(store.state))).toEqual(['db']);

    // A copy of the module matches that state. Moved to its own backend, it must not take the state along.
    await world.declare(auto('twin', { path: 'db', backendConfig }));
    await world.until('twin', 'StateShared');
    await world.declare(auto('twin', { path: 'db' }));
    await world.until('twin', 'StateChanged', (twin) => /must not be migrated/.test(readyOf(twin).message));
    expect((await world.cli('state', 'migrate', 'twin')).stderr).toContain('nigari state accept twin');
    await world.json('state', 'accept', 'twin');
    await world.applied('twin');

    await world.undeclare('db');
    await world.declare(auto('cache', { path: 'web', backendConfig }));
    const id = await held(world, 'cache', /first plan destroys or replaces what existing state holds/);
    await world.approve('cache', id);
    await world.applied('cache', id);
    expect(namesIn(JSON.parse(store.state))).toEqual(['web']);
  });

  test('a renamed object waits, also in a moved folder, and `rename` carries over state, snapshots and history', async () => {
    const world = await newWorld();
    // An output that the plan knows is put into the plan's copy of state, which must still count as empty.
    const module = `${greeting(world.probes.effect('created'))}output "known" { value = 1 }\n`;
    await world.commit({ 'app/main.tf': module, 'other/main.tf': resource('other') });
    await world.declare(auto('app'));
    await world.up();
    await world.applied('app');
    await world.declare(auto('app', { vars: vars({ subject: 'again' }) }));
    await expect.poll(() => world.outputs('app')).toMatchObject({ greeting: 'Hello, again!' });
    const [before, history] = [await world.state('app'), await world.history('app')];

    await world.declare(auto('other'));
    expect((await world.cli('rename', 'app', 'other')).stderr).toMatch(/app still exists/);
    await world.undeclare('app');
    await world.commit({ app: null, 'live/app/main.tf': `# Moved.\n${module}` });
    await world.reconcile('other');
    await world.declare(auto('app-prod', { path: 'live/app', vars: vars({ subject: 'again' }) }));
    await held(world, 'app-prod', /looks like \S+\/app renamed.*"nigari rename app app-prod[ "]/);
    expect((await world.json('explain', 'app-prod')).next[1]).toMatch(/^nigari rename app app-prod /);
    expect((await world.cli('rename', 'app', 'other')).stderr).toMatch(/already applied/);
    expect((await world.cli('rename', 'absent', 'app-prod')).stderr).toMatch(/no records of \S+\/absent/);

    expect((await world.json('rename', 'app', 'app-prod')).message).toContain('now has the state');
    await world.until('app-prod', 'TerraformPlannedNoChanges');
    expect((await world.state('app-prod')).resources).toEqual(before.resources);
    expect(await world.history('app-prod')).toEqual(history);
    expect((await world.cli('logs', 'app-prod')).stdout).toContain('Apply complete');

    // On a cluster, the old name finds the copy that was left under it, which is out of date by now.
    const later = { path: 'live/app', vars: vars({ subject: 'later' }) };
    await world.declare(auto('app-prod', later));
    await expect.poll(() => world.outputs('app-prod')).toMatchObject({ greeting: 'Hello, later!' });
    await world.undeclare('app-prod');
    await world.declare(auto('app', later));
    await held(world, 'app', /nigari rename app-prod app/);
    await world.json('rename', 'app-prod', 'app');
    await expect.poll(async () => readyOf(await world.get('app')).status).toBe('True');
    expect((await world.json('state', 'restore', 'app', '1', '--force')).message).toContain('Restored snapshot 1');
    expect(world.probes.effects()).toHaveLength(3);
  });

  test('the ID that approved the first plan under the old name does not approve it under the new one', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    await world.declare(terraform('app'));
    await world.up();
    const id = await world.pending('app');
    await world.declare(terraform('app', { approvePlan: id }));
    await world.applied('app', id);

    await world.undeclare('app');
    await world.declare(terraform('app-prod', { path: 'app', approvePlan: id }));
    await held(world, 'app-prod', /looks like \S+\/app renamed/);
    expect(world.probes.effects()).toHaveLength(1);

    await world.approve('app-prod', await world.pending('app-prod'));
    await world.applied('app-prod');
    expect(world.probes.effects()).toHaveLength(2);
  });

  test('a rename that could not copy state goes on when it is repeated', async () => {
    const world = await newWorld();
    const [before, after] = await Promise.all([stateServer(), stateServer()]);
    await world.commit({ 'app/main.tf': resource('a') });
    await world.declare(auto('db', { path: 'app', backendConfig: before.backendConfig }));
    await world.up();
    await world.applied('db');
    await world.undeclare('db');
    await world.declare(auto('pg', { path: 'app', backendConfig: after.backendConfig }));
    await held(world, 'pg', /nigari rename db pg/);

    after.store.refused = ['POST'];
    expect((await world.cli('rename', 'db', 'pg')).stderr).toMatch(/but the state is not.*give the command again/s);
    await world.reconcile('pg');
    await world.until('pg', 'StateChanged');
    after.store.refused = [];
    expect((await world.json('rename', 'db', 'pg')).message).toContain('Copied state, with 1 resource,');
    await world.until('pg', 'TerraformPlannedNoChanges');
    expect((await world.json('rename', 'db', 'pg')).message).toMatch(/history of \S+\/db\.$/);
    expect(JSON.parse(after.store.state).resources).toEqual(JSON.parse(before.store.state).resources);
  });

  test('a rename that is reverted does not go on from the copy that was left under the old key', async () => {
    const world = await newWorld();
    const [before, after] = await Promise.all([stateServer(), stateServer()]);
    const under = (name, { backendConfig }) => world.declare(auto(name, { path: 'app', backendConfig }));
    await world.commit({ 'app/main.tf': resource('a') });
    await under('db', before);
    await world.up();
    await world.applied('db');
    await world.undeclare('db');
    await under('pg', after);
    await world.json('rename', 'db', 'pg');
    await world.commit({ 'app/main.tf': resource('a') + resource('b') });
    await world.reconcile('pg');

    await world.undeclare('pg');
    await world.commit({ 'app/main.tf': resource('a') });
    await under('db', before);
    await world.reconcile('db');
    expect(readyOf(await world.until('db', 'StateChanged')).message).toContain('nigari rename pg db');
    await world.json('rename', 'pg', 'db');
    await held(world, 'db', /first plan since it was re-created or renamed destroys/);
    expect(namesIn(JSON.parse(before.store.state))).toEqual(['a', 'b']);
  });

  test('a copy that a rename there and back has left is not taken for the state after a later apply', async () => {
    const world = await newWorld();
    const servers = { db: await stateServer(), pg: await stateServer() };
    const declare = (name) => world.declare(auto(name, { path: 'app', backendConfig: servers[name].backendConfig }));
    const rename = async (from, to) => {
      await world.undeclare(from);
      await declare(to);
      await world.json('rename', from, to);
      await world.until(to, 'TerraformPlannedNoChanges');
    };
    await world.commit({ 'app/main.tf': resource('a') });
    await declare('db');
    await world.up();
    await world.applied('db');
    // Pushed over an empty state, as the kubernetes backend starts with, state keeps its lineage and gains a serial.
    servers.pg.store.state = JSON.stringify({ version: 4, serial: 1, lineage: 'empty', outputs: {}, resources: [] });
    await rename('db', 'pg');
    await rename('pg', 'db');
    await world.commit({ 'app/main.tf': resource('a') + resource('b') });
    await world.reconcile('db');
    expect(servers.db.names()).toEqual(['a', 'b']);

    await rename('db', 'pg');
    expect(JSON.parse(servers.pg.store.state).resources).toEqual(JSON.parse(servers.db.store.state).resources);
  });

  test('an emptied file waits, and so does a destroy in the edit that removes its guardrail', async () => {
    const world = await newWorld();
    const db = 'variable "n" { default = 0 }\nresource "terraform_data" "db" { count = var.n }\n';
    const files = { 'app/db.tf': db, 'app/web.tf': resource('web') };
    const whole = { vars: vars({ n: 1 }), guardrails: { protect: ['terraform_data.db'] } };
    const push = async (changes) => {
      await world.commit(changes);
      await world.reconcile('app');
    };
    await world.commit(files);
    await world.declare(auto('app', whole));
    await world.up();
    await world.applied('app');

    await push({ 'app/web.tf': '\uFEFF# generated\r\n' });
    await held(world, 'app', /app\/web.tf has become empty/);
    await push(files);

    await world.commit({ 'moved/db.tf': db, 'moved/web.tf': '', app: null });
    await world.declare(auto('app', { ...whole, path: 'moved' }));
    await world.reconcile('app');
    await held(world, 'app', /moved\/web.tf has become empty/);
    await world.commit({ ...files, moved: null });
    await world.declare(auto('app', whole));
    await world.reconcile('app');
    await world.until('app', 'NoDrift');

    await world.declare(auto('app'));
    await held(world, 'app', /also removed the guardrail against it: protect/);
    await world.declare(auto('app', whole));
    await world.until('app', 'NoDrift');
    expect(namesIn(await world.state('app'))).toEqual(['db', 'web']);

    // In two edits, it is meant.
    await world.declare(auto('app', { vars: whole.vars }));
    await world.until('app', 'NoDrift');
    await world.declare(auto('app'));
    await world.applied('app');
    expect(namesIn(await world.state('app'))).toEqual(['web']);

    await push({ 'app/web.tf': null, 'app/db.tf': 'variable "n" { default = 0 }\n' });
    await held(world, 'app', /module has become empty/);
  });
});

inOneHome('targets', (newWorld) => {
  test('with targets, status and explain say that only a part was checked', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': resource('a') + resource('b') });
    await world.declare(auto('app', { targets: ['terraform_data.a'] }));
    await world.up();
    const note = 'Only a part was checked: spec.targets limits plans to terraform_data.a.';
    const { status } = await world.applied('app');
    expect(readyOf({ status }).message).toBe(`${note}\nApplied successfully: ${status.lastAppliedRevision}`);
    expect(readyOf(await world.reconcile('app')).message).toBe(`No drift: ${status.lastAppliedRevision}\n${note}`);
    expect((await world.cli('get')).stdout).toContain(note);
    expect((await world.json('explain', 'app')).why).toContain('The rest of the module was not checked');
  });
});
