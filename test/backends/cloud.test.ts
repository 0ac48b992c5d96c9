import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readDetails } from '../../src/embedded/client.ts';
import { cloudServer } from '../support/cloud/server.ts';
import { engineEnv } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, managedFile, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

async function serve(world, options?) {
  const cloud = await cloudServer(world, options);
  world.env.SSL_CERT_FILE = cloud.caFile;
  const { hostname, organization, token } = cloud;
  const credentials = `credentials "${hostname}" {\n  token = "${token}"\n}\n`;
  return Object.assign(cloud, {
    spec: (workspaces) => ({ cloud: { hostname, organization, token, workspaces } }),
    block: (header, workspaces) => `terraform {
  ${header} {
    hostname     = "${hostname}"
    organization = "${organization}"
    workspaces { ${workspaces} }
  }
}\n`,
    cliConfig: secret('cli', { 'cli.tfrc': readFileSync(engineEnv.TF_CLI_CONFIG_FILE, 'utf8') + credentials }),
    statuses: () => cloud.runs.map(({ status }) => status),
  });
}

const withCliConfig = { cliConfigSecretRef: { name: 'cli' } };

async function run(world, code, ...args) {
  const result = await world.run(...args);
  expect(result.code, result.all).toBe(code);
  return (await world.get('app')).status;
}

const planned = async (world) => (await run(world, 2)).plan.pending;
const lastPlan = (world) => readDetails(world.db(), { namespace: 'default', name: 'app' }).ledger.run.plan;

async function expectNoToken(world, cloud) {
  await Promise.all([world.cli('logs', 'app'), world.cli('show', 'plan', 'app')]);
  const { status } = await world.get('app');
  const uploads = cloud.versions.map(({ files }) => gunzipSync(files).toString());
  expect([world.printed(), JSON.stringify(status), ...uploads].join()).not.toContain(cloud.token);
}

test.each([
  ['tofu', 'cloud', 'tags = ["app"]', 'staging', []],
  ['terraform', 'cloud', 'tags = ["app"]', 'staging', ['east', 'west']],
  ['terraform', 'backend "remote"', 'prefix = "app-"', 'app-staging', []],
])(
  'local execution applies the saved plan, and never a stale one (%s, %s)',
  async (engine, header, choice, name, others) => {
    const world = embeddedWorld(engine);
    const cloud = await serve(world, { mode: 'local' });
    for (const other of others) cloud.workspace(other, { 'tag-names': ['app'] });
    // The token's variable has the port in its name, which the probes' shell would drop.
    Object.assign(world.env, {
      PATH: engineEnv.PATH,
      [`TF_TOKEN_${cloud.hostname.replaceAll('.', '_')}`]: cloud.token,
    });
    world.env.NIGARI_PASS_ENV = 'TF_TOKEN_*';
    const declare = (spec) => world.declare(terraform('app', { workspace: 'staging', ...spec }));
    await world.commit({ 'app/main.tf': cloud.block(header, choice) + greeting(world.probes.effect('made')) });
    await declare({ approvePlan: 'auto' });
    await run(world, 0);
    const workspace = cloud.workspaces.at(-1);
    expect(cloud.workspaces.filter(({ states }) => states.length).map(({ name }) => name)).toEqual([name]);

    const changed = { vars: vars({ subject: 'Moon' }) };
    await declare(changed);
    const first = await planned(world);
    const { lineage, serial } = workspace.state();
    expect(lastPlan(world)).toMatchObject({ state: { lineage, serial } });

    workspace.store(JSON.stringify({ ...workspace.state(), serial: serial + 1 }));
    await declare({ ...changed, approvePlan: first });
    const second = await planned(world);
    expect(second).not.toBe(first);
    expect(world.probes.effects()).toEqual(['made']);

    workspace.lockedBy = 'user-other';
    await declare({ ...changed, approvePlan: second });
    expect(readyOf({ status: await run(world, 1) })).toMatchObject({
      reason: 'LockHeld',
      message: expect.stringContaining('user-other'),
    });
    await declare({ ...changed, approvePlan: second, tfstate: { forceUnlock: 'yes', lockIdentifier: `acme/${name}` } });
    expect((await run(world, 0)).plan.lastApplied).toBe(second);
    expect(workspace.state().outputs.greeting.value).toBe('Hello, Moon!');
    expect([cloud.runs, workspace.lockedBy]).toEqual([[], undefined]);
    await expectNoToken(world, cloud);
  },
);

test('local execution on a cluster stores readable plans', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  const cloud = await serve(world, { mode: 'local' });
  const declare = (spec) => world.declare(terraform('app', { ...cloud.spec({ name: 'app' }), ...spec }));
  await world.commit({ 'app/main.tf': greeting() });
  await declare({ storeReadablePlan: 'human' });
  await world.up();
  const id = await world.pending('app');
  expect((await world.read('ConfigMap', 'tfplan-default-app')).data.tfplan).toContain('"Hello, World!"');

  await declare({ storeReadablePlan: 'json' });
  await expect.poll(() => world.read('Secret', 'tfplan-default-app.json')).toBeDefined();
  const { data } = await world.read('Secret', 'tfplan-default-app.json');
  const { resource_changes: changes } = JSON.parse(gunzipSync(Buffer.from(data.tfplan, 'base64')).toString());
  expect(changes).toMatchObject([{ address: 'terraform_data.greeting', change: { actions: ['create'] } }]);

  await declare({ storeReadablePlan: 'json', approvePlan: id });
  await world.applied('app', id);
  expect(cloud.workspaces[0].state().outputs.greeting.value).toBe('Hello, World!');
  await expectNoToken(world, cloud);
});

/** A workspace that would apply by itself, and a module that needs its variables, variable file and target. */
async function remoteWorld(engine, attributes = {}) {
  const world = embeddedWorld(engine);
  const cloud = await serve(world);
  const workspace = cloud.workspace('app', { 'auto-apply': true, 'working-directory': 'app', ...attributes });
  await world.commit({
    'app/main.tf': `${greeting(world.probes.effect(`\${var.word}`))}variable "word" {}\nresource "terraform_data" "other" {}\n`,
    'words.tfvars': 'word = "from-file"\n',
    '.terraformignore': '*.tfvars*\n',
  });
  const fixed = { ...cloud.spec({ name: 'app' }), tfVarsFiles: ['words.tfvars'], targets: ['terraform_data.greeting'] };
  const declare = (subject) =>
    world.declare(terraform('app', { ...fixed, retryInterval: '1s', vars: vars({ subject }) }));
  return { world, cloud, workspace, declare };
}

test('remote execution keeps one saved run, and its apply outlives the runner', async () => {
  const { world, cloud, declare } = await remoteWorld('tofu');
  await declare('World');
  await world.up();
  const first = await world.pending('app');
  await declare('Moon');
  const id = await world.pending('app', { not: [first] });
  expect((await world.cli('replan', 'app')).stdout).toContain('"Hello, Moon!"');
  expect(cloud.statuses()).toEqual(['discarded', 'planned_and_saved', 'discarded']);
  const url = `https://${cloud.hostname}/app/acme/app/runs/${cloud.runs[1].id}`;
  expect((await world.get('app')).status.plan).toMatchObject({ pending: id, url });

  const [reading, applying] = [world.probes.close('before-state'), world.probes.close('inside')];
  await world.approve('app', id);
  const runner = await reading.reached();
  reading.open();
  await applying.reached();
  await world.killRunner(runner);
  await expect
    .poll(async () => (await world.cli('logs', 'app')).all + world.printed())
    .toContain('Waiting for the apply');
  applying.open();
  await expect.poll(async () => readyOf(await world.get('app')).status).toBe('True');
  expect(cloud.statuses()).toEqual(['discarded', 'applied', 'discarded', 'planned_and_finished']);
  expect([world.probes.effects(), await world.outputs('app')]).toEqual([['from-file'], { greeting: 'Hello, Moon!' }]);
  await expectNoToken(world, cloud);
});

test('remote execution confirms the saved run, and vanished state is held and restored', async () => {
  const { world, cloud, workspace, declare } = await remoteWorld('terraform', {
    'structured-run-output-enabled': true,
  });
  await declare('Moon');
  await world.up();
  const id = await world.pending('app');
  expect((await world.json('show', 'plan', 'app')).text).toContain('"Hello, Moon!"');
  await world.approve('app', id);
  await world.applied('app', id);
  expect([cloud.statuses(), world.probes.effects()]).toEqual([['applied'], ['from-file']]);

  const { lineage, serial } = workspace.state();
  expect((await world.json('state', 'snapshots', 'app')).items[0]).toMatchObject({ lineage, serial });
  workspace.states.length = 0;
  await world.cli('replan', 'app');
  await world.until('app', 'StateChanged');
  expect((await world.cli('state', 'restore', 'app')).code).toBe(0);
  expect(await world.json('state', 'list', 'app')).toMatchObject({ resources: ['terraform_data.greeting'] });
  await expectNoToken(world, cloud);
});

test('without saved plans, only a run that holds the approved plan is confirmed', async () => {
  const world = embeddedWorld('tofu');
  const cloud = await serve(world);
  const workspace = cloud.workspace('app', { 'auto-apply': true });
  const [input, made] = [join(world.dir, 'input'), join(world.dir, 'made')];
  writeFileSync(input, 'approved');
  await world.commit({
    'app/main.tf': cloud.block('backend "remote"', 'name = "app"') + managedFile(made, `file("${input}")`),
  });
  const declare = (spec) => world.declare(cloud.cliConfig, terraform('app', { ...withCliConfig, ...spec }));
  await declare({});
  const id = await planned(world);
  expect(lastPlan(world).remote).toEqual({ url: expect.stringContaining(cloud.runs[0].id), saved: false });

  // The world is different for just the first run that could be applied.
  cloud.onRun = () => writeFileSync(input, cloud.runs.length === 3 ? 'slipped in' : 'approved');
  await declare({ approvePlan: id });
  expect((await run(world, 0)).plan.lastApplied).toBe(id);
  expect(cloud.statuses().filter((status) => status !== 'planned_and_finished')).toEqual(['discarded', 'applied']);
  expect([readFileSync(made, 'utf8'), workspace.lockedBy]).toEqual(['approved', undefined]);
  await expectNoToken(world, cloud);
});

test('a service that knows no saved plans: a stopped apply is cancelled, and destroy works', async () => {
  const world = embeddedWorld('terraform');
  const cloud = await serve(world, { savedPlans: false });
  const workspace = cloud.workspace('app');
  await world.commit({ 'app/main.tf': cloud.block('cloud', 'name = "app"') + greeting(world.probes.effect('made')) });
  const declare = (spec) =>
    world.declare(cloud.cliConfig, terraform('app', { ...withCliConfig, approvePlan: 'auto', ...spec }));
  await declare({});
  const gate = world.probes.close('inside');
  const running = world.start('run', '-f', world.manifests);
  await gate.reached();
  await world.cli('cancel', 'app');
  await running.exited;
  gate.open();
  expect(cloud.statuses()).toEqual(['discarded', 'planned_and_finished', 'canceled']);
  expect(workspace.state().resources[0].instances).toMatchObject([{ status: 'tainted' }]);

  await declare({ destroy: true });
  await run(world, 0);
  expect([workspace.state().resources, workspace.lockedBy]).toEqual([[], undefined]);
});

test('a saved run that has waited with a token gives way to a run that has read it again', async () => {
  const world = embeddedWorld('terraform');
  const cloud = await serve(world, { mode: 'remote' });
  const token = join(world.dir, 'token');
  await world.commit({
    'app/main.tf': `data "local_file" "token" { filename = "${token}" }
resource "terraform_data" "a" {
  provisioner "local-exec" { command = "test \${data.local_file.token.content} = $(cat ${token})" }
}`,
  });
  const declare = (spec) => world.declare(terraform('app', { ...cloud.spec({ name: 'app' }), ...spec }));
  writeFileSync(token, 'first');
  await declare({});
  const id = await planned(world);

  writeFileSync(token, 'second');
  await declare({ approvePlan: id });
  expect((await run(world, 0)).plan.lastApplied).toBe(id);
  expect(cloud.statuses().filter((status) => status === 'applied')).toHaveLength(1);
});

test('a plan lists runs once, waits out the rate limit, and keeps no run that was discarded meanwhile', async () => {
  const { world, cloud, declare } = await remoteWorld('tofu');
  const { listings } = cloud.limits;
  await declare('World');
  const id = await planned(world);
  expect(listings).toMatchObject({ taken: 1, refused: 0 });

  // The window is used up just as the listing arrives, and for longer than the usual retries would last.
  const { take } = listings;
  listings.take = () => {
    if (!listings.refused) listings.exhaust(4500);
    return take();
  };
  cloud.onRun = () => Object.assign(cloud.runs[0], { status: 'discarded' });
  await world.up();
  expect((await world.cli('replan', 'app')).all).toContain(id);
  expect(listings).toMatchObject({ taken: 2, refused: 1 });
  expect(cloud.statuses()).toEqual(['discarded', 'planned_and_saved']);
});
