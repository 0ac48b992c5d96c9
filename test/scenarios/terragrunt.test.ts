import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomes } from '../support/worlds/homes.ts';
import { terraform, terraformSet } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const module = `variable "name" {}
variable "stamp" { default = "" }
resource "terraform_data" "a" { input = var.name }
output "id" { value = "id-of-\${var.name}" }
`;
const root = (world) => `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${world.dir}/states/\${path_relative_to_include()}.tfstate" }
}`;
const unit = (rest, blocks = '') => `include "root" { path = find_in_parent_folders("root.hcl") }
terraform {
  source = "\${get_repo_root()}/modules/a"
  ${blocks}
}
${rest}
`;
const onNet = (more = '', output = 'id') => `dependency "net" {
  config_path  = "../net"
  mock_outputs = { id = "mocked", extra = "mocked" }
  ${more}
}
inputs = { name = dependency.net.outputs.${output} }`;
const inputIn = (world, path) =>
  JSON.parse(readFileSync(join(world.dir, 'states', `${path}.tfstate`), 'utf8')).resources[0].instances[0].attributes
    .input.value;

inBothHomes('Terragrunt', (newWorld) => {
  test('a plan on mocks is only read, and the saved plan is applied', async () => {
    const world = await newWorld();
    const hook = (kind) =>
      `${kind}_hook "note" {\n commands = ["apply"]\n execute = ["sh", "-c", "${world.probes.effect(kind)}"]\n}`;
    const net = unit(
      'inputs = { name = trimspace(file("../name.txt")), stamp = uuid() }',
      `${hook('before')}\n${hook('after')}`,
    );
    await world.commit({
      'root.hcl': root(world),
      'modules/a/main.tf': module,
      'live/name.txt': 'one',
      'live/net/terragrunt.hcl': net,
      'live/app/terragrunt.hcl': unit(onNet()),
    });
    await world.declare(terraformSet('s', { overrides: [{ match: 'live/app', spec: { approvePlan: 'auto' } }] }));
    await world.up();
    const id = await world.pending('s-live-net');
    const mocked = await world.pending('s-live-app', { reason: 'DependencyNotReady' });
    expect((await world.json('show', 'plan', 's-live-app')).text).toContain('"mocked"');
    expect(await world.cli('approve', 's-live-app', mocked)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('mock_outputs'),
    });
    expect(world.probes.effects()).toEqual([]);

    await world.loseWorkDir('s-live-net');
    await world.approve('s-live-net', id);
    await world.applied('s-live-net', id);
    const first = (await world.applied('s-live-app')).status.plan.lastApplied;
    expect([inputIn(world, 'live/app'), world.probes.effects()]).toEqual(['id-of-one', ['before', 'after']]);

    await world.commit({ 'live/name.txt': 'two' });
    await world.reconcile('s-live-net');
    await world.approve('s-live-net', await world.pending('s-live-net'));
    await world.until('s-live-app', 'TerraformAppliedSucceed', ({ status }) => status.plan.lastApplied !== first);
    expect((await world.history('s-live-app'))[0].cause).toEqual({ kind: 'inputs', changed: ['outputs of live/net'] });
    expect(inputIn(world, 'live/app')).toBe('id-of-two');
  });
});

test("a dependency's outputs are those in its state, which is read without the engine while it is as recorded", async () => {
  const world = embeddedWorld();
  await world.commit({
    'root.hcl': root(world),
    'modules/a/main.tf': module,
    'live/net/terragrunt.hcl': unit('inputs = { name = "net" }'),
    'live/app/terragrunt.hcl': unit(
      'dependency "net" { config_path = "../net" }\ninputs = { name = dependency.net.outputs.id }',
    ),
  });
  await world.declare(terraformSet('s', { spec: { approvePlan: 'auto' } }));
  expect((await world.run()).code).toBe(0);
  const inits = world.probes.calls('init');
  expect((await world.run('--only', 's-live-app')).code).toBe(0);
  expect([world.probes.calls('init'), world.probes.calls('output')]).toEqual([inits, 0]);

  const state = join(world.dir, 'states', 'live/net.tfstate');
  writeFileSync(state, readFileSync(state, 'utf8').replace('id-of-net', 'applied-by-hand'));
  await world.run('--only', 's-live-app');
  expect(inputIn(world, 'live/app')).toBe('applied-by-hand');

  await world.commit({ 'live/net/terragrunt.hcl': unit('inputs = { name = "edited" }') });
  expect((await world.run('--only', 's-live-app')).stderr).toContain('s-live-net, which this run leaves out');
});

test('what must not be applied is refused, and an untouched unit is skipped', async () => {
  const world = embeddedWorld();
  const generate =
    'generate "more" {\n path = "more.tf"\n if_exists = "overwrite"\n contents = "resource \\"terraform_data\\" \\"more\\" {}"\n}';
  const failing = 'before_hook "no" {\n commands = ["apply"]\n execute = ["false"]\n}';
  await world.commit({
    'root.hcl': root(world),
    'modules/a/main.tf': module,
    'live/net/terragrunt.hcl': unit(`inputs = { name = "net" }\n${generate}`),
    'live/merged/terragrunt.hcl': unit(onNet('mock_outputs_merge_strategy_with_state = "shallow"', 'extra')),
    'live/common.hcl': onNet('mock_outputs_merge_with_state = true').replace('../net', 'net'),
    'live/read/terragrunt.hcl': unit(`locals { common = read_terragrunt_config("../common.hcl") }
inputs = { name = local.common.dependency.net.outputs.extra }`),
    'live/cached/terragrunt.hcl': 'terraform { source = "../../modules/a" }\ninputs = { name = "x" }',
    'live/guarded/terragrunt.hcl': unit('inputs = { name = "x" }\nprevent_destroy = true'),
    'live/hooked/terragrunt.hcl': unit('inputs = { name = "x" }', failing),
    'live/off/terragrunt.hcl': 'not HCL {',
    'live/off/main.tf': 'resource "terraform_data" "a" {}',
  });
  const object = (name, spec = {}) => terraform(name, { path: `live/${name}`, approvePlan: 'auto', ...spec });
  await world.declare(
    object('net'),
    object('merged'),
    object('read'),
    object('cached'),
    object('guarded', { destroy: true }),
    object('hooked'),
    object('off', { terragrunt: false }),
  );
  expect((await world.run()).code).toBe(1);
  const ready = async (name) => readyOf(await world.get(name));
  for (const name of ['merged', 'read'])
    expect(await ready(name)).toMatchObject({
      reason: 'DependencyNotReady',
      message: expect.stringContaining('dependency "net" (extra)'),
    });
  expect((await ready('cached')).message).toContain('inside .terragrunt-cache');
  expect((await ready('guarded')).message).toContain('prevent_destroy');
  expect((await ready('hooked')).message).toContain('Terragrunt failed');
  expect((await world.history('hooked'))[0].result).toBe('pending');
  expect((await ready('off')).status).toBe('True');
  for (const name of ['merged', 'read', 'hooked'])
    expect(existsSync(join(world.dir, `states/live/${name}.tfstate`)) && inputIn(world, `live/${name}`)).toBe(false);

  await world.commit({ 'live/off/main.tf': 'resource "terraform_data" "b" {}', 'README.md': 'Hello' });
  const plans = world.probes.calls('plan');
  await world.run('--changed', '--only', 'net', '--only', 'merged');
  expect(world.probes.calls('plan')).toBe(plans);

  // Terragrunt itself would go on using the file that it no longer generates.
  await world.commit({ 'live/net/terragrunt.hcl': unit('inputs = { name = "net" }') });
  await world.run('--changed', '--only', 'net');
  expect((await world.history('net'))[0].counts).toEqual({ delete: 1 });
});

test('a moved environment takes its states to their new keys, and a deleted one is destroyed from the top', async () => {
  const world = embeddedWorld();
  const units = (dir) => ({
    [`${dir}/net/terragrunt.hcl`]: unit('inputs = { name = "net" }'),
    [`${dir}/app/terragrunt.hcl`]: unit(
      'dependency "net" { config_path = "../net" }\ninputs = { name = dependency.net.outputs.id }',
    ),
  });
  await world.commit({ 'root.hcl': root(world), 'modules/a/main.tf': module, ...units('old') });
  await world.declare(terraformSet('s', { spec: { approvePlan: 'auto' } }));
  expect((await world.run()).code).toBe(0);
  await world.commit({ old: null, ...units('live/new') });
  expect((await world.run()).code).toBe(0);
  expect(readyOf(await world.get('s-live-new-app')).reason).toBe('TerraformPlannedNoChanges');
  expect(inputIn(world, 'live/new/app')).toBe('id-of-net');

  await world.commit({ live: null, 'other/main.tf': '' });
  expect((await world.run()).code).toBe(2);
  const [net, app] = [await world.pending('s-live-new-net'), await world.pending('s-live-new-app')];
  await world.approve('s-live-new-net', net);
  expect((await world.run('--changed')).code).toBe(2);
  expect(readyOf(await world.get('s-live-new-net')).message).toContain('until its dependants are destroyed');
  await world.approve('s-live-new-app', app);
  expect((await world.run('--changed')).code).toBe(0);
  expect(JSON.parse(readFileSync(join(world.dir, 'states/live/new/net.tfstate'), 'utf8')).resources).toEqual([]);
});

test("a unit's apply can be cancelled, and outlasts its controller and its runner", async () => {
  const world = embeddedWorld();
  const slow = `resource "terraform_data" "slow" {
  triggers_replace = terraform_data.a.output
  provisioner "local-exec" { command = "${world.probes.effect('created')}" }
}`;
  await world.commit({
    'root.hcl': root(world),
    'modules/a/main.tf': module + slow,
    'net/terragrunt.hcl': unit('inputs = { name = "one" }'),
  });
  await world.declare(terraform('net', { retryInterval: '100ms' }));
  const controller = await world.up();
  async function applyUntil(step, id) {
    const gate = world.probes.close(step);
    await world.approve('net', id);
    return { ...gate, runner: await gate.reached() };
  }

  const first = await world.pending('net');
  const cancelled = await applyUntil('inside', first);
  await world.json('cancel', 'net');
  await world.until('net', 'Cancelled');
  cancelled.open();
  expect(inputIn(world, 'net')).toBe('one');

  await world.json('replan', 'net');
  const second = await world.pending('net', { not: [first] });
  const killed = await applyUntil('after-apply', second);
  await controller.signal('SIGKILL');
  await world.killRunner(killed.runner);
  killed.open();
  await world.up();
  await world.until('net', 'TerraformPlannedNoChanges');
  expect([world.probes.effects(), world.probes.calls('apply')]).toEqual([['created', 'created'], 2]);
});
