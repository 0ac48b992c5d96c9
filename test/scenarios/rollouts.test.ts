import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { toolBin } from '../support/tools.ts';
import { inBothHomes, inOneHome } from '../support/worlds/homes.ts';
import { layers, objects, reads, writes } from '../support/worlds/layers.ts';
import { terraform, terraformSet } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const show = (world, ...args) => world.json('rollout', 'show', ...args);
const outline = ({ items }) => items.map(({ name, certainty, counts }) => [name, certainty, counts]);
const run = async (world, ...args) => (await world.run(...args)).code;
const approveAll = async (world) => world.json('rollout', 'approve', (await show(world)).id);

inBothHomes('rollouts', (newWorld) => {
  test('one approval takes three layers from nothing, and a teardown goes the other way', async () => {
    const world = await newWorld();
    await world.commit(layers);
    await world.declare(...objects('10.0.0.0/16'));
    await world.up();
    await world.pending('net');

    const first = await show(world);
    expect(outline(first)).toEqual([
      ['net', 'exact', { create: 1, output: 1 }],
      ['data', 'partial', { create: 1, output: 1 }],
      ['app', 'exact', { create: 1, output: 1 }],
    ]);
    expect(first.items[1].text).toMatch(/input += "10.0.0.10"[\s\S]*triggers_replace += \(known after apply\)/);
    expect(readyOf(await world.get('app')).reason).toBe('DependencyNotReady');
    const { approvedBy } = await world.json('rollout', 'approve', first.id);
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ database_url: 'postgres://10.0.0.10/shop' });
    for (const name of ['net', 'data', 'app'])
      expect(await world.history(name)).toMatchObject([{ approvedBy, approvedVia: 'rollout', rollout: first.id }]);
    expect((await world.cli('rollout', 'approve', first.id)).stderr).toContain('used up');
    expect((await world.json('search', 'database')).items).toMatchObject([{ name: 'data', type: 'terraform_data' }]);

    await world.declare(objects('10.0.0.0/16', { destroy: true, approvePlan: 'auto' })[0]);
    await world.until('net', 'TerraformPlannedWithChanges', ({ status }) =>
      /left behind: \S+data\./.test(status.holds),
    );
    await world.declare(...objects('10.0.0.0/16', { destroy: true }));
    for (const name of ['data', 'app']) await world.pending(name);
    await world.until(
      'net',
      'TerraformPlannedWithChanges',
      ({ status }) => status.plan.waitsForDependants && !status.holds,
    );
    const teardown = await show(world);
    expect(teardown.items.map(({ name }) => name)).toEqual(['app', 'data', 'net']);
    await world.json('rollout', 'approve', teardown.id);
    await world.until('net', 'TerraformAppliedSucceed', (net) => /^Destroy/.test(readyOf(net).message));
    const [app, data, net] = await Promise.all(
      ['app', 'data', 'net'].map(async (name) => (await world.history(name))[0]),
    );
    expect([app.appliedAt <= data.applyStartedAt, data.appliedAt <= net.applyStartedAt]).toEqual([true, true]);
    for (const name of ['data', 'app']) await world.applied(name);

    await world.declare(terraform('late', { path: 'data', varsFrom: [{ kind: 'Secret', name: 'net' }] }));
    expect(readyOf(await world.until('late', 'VarsGenerationFailed')).message).toContain('does not exist');
  });
});

inOneHome('rollouts', (newWorld) => {
  async function applied(files = {}, of = {}) {
    const world = await newWorld();
    await world.commit({ ...layers, ...files });
    await world.declare(...objects('10.0.0.0/16', { approvePlan: 'auto' }, of));
    expect(await run(world)).toBe(0);
    return world;
  }

  test('a plan that goes beyond its preview stops with the difference, even under auto', async () => {
    const outside = join((await newWorld()).dir, 'size');
    writeFileSync(outside, 'small');
    const sized = `${layers['data/main.tf']}\nresource "terraform_data" "size" { input = file("${outside}") }`;
    const world = await applied({ 'data/main.tf': sized });
    await world.declare(...objects('10.1.0.0/16', {}, { data: { approvePlan: 'auto' } }));
    expect(await run(world)).toBe(2);
    expect((await world.cli('rollout', 'show')).stdout).toMatch(
      /destroys or replaces:\n +default\/net: terraform_data.network \(replace\)\n +default\/data: terraform_data.database/,
    );
    await approveAll(world);
    writeFileSync(outside, 'large');

    expect(await run(world)).toBe(2);
    const { status } = await world.get('data');
    expect(status.holds.join()).toContain('terraform_data.size (update) was not in the preview');
    expect(status.rollout.state).toBe('stopped');
    await world.approve('data', status.plan.pending);
    expect(await run(world)).toBe(0);
    expect((await world.history('app'))[0].approvedVia).toBe('rollout');
  });

  test('a failure stops its dependants and no others, and cancel withdraws the rest', async () => {
    const failing =
      'variable "network" { type = any }\nresource "terraform_data" "x" {\n triggers_replace = var.network.range\n provisioner "local-exec" { command = "test ${var.network.range} = 10.0.0.0/16" }\n}\noutput "database_address" { value = var.network.range }';
    const world = await applied({ 'data/main.tf': failing, 'side/main.tf': layers['data/main.tf'] });
    await world.declare(...objects('10.1.0.0/16'), terraform('side', reads('net')));
    await run(world);
    const cancelled = (await approveAll(world)).id;
    expect((await world.json('rollout', 'cancel', cancelled)).withdrawn).toHaveLength(4);
    expect(await run(world)).toBe(2);
    expect((await world.cli('rollout', 'approve', cancelled)).code).toBe(1);

    await approveAll(world);
    expect(await run(world)).toBe(1);
    const states = await Promise.all(
      ['net', 'data', 'app', 'side'].map(async (name) => (await world.get(name)).status.rollout.state),
    );
    expect(states).toEqual(['applied', 'failed', 'lapsed', 'applied']);
  });

  test('an unknown for_each is deferred with all after it, and guardrails hold for each object', async () => {
    const keyed =
      'variable "network" { type = any }\nresource "terraform_data" "x" { for_each = toset([var.network.id]) }\noutput "database_address" { value = "db" }';
    const world = await newWorld();
    await world.commit({ ...layers, 'data/main.tf': keyed, 'side/main.tf': layers['data/main.tf'] });
    await world.declare(
      ...objects('10.0.0.0/16', {}, { data: { approvePlan: 'auto' } }),
      terraform('side', { ...reads('net'), guardrails: { approvals: 2 } }),
    );
    await run(world);
    const { items } = await show(world, 'app');
    expect(items.map(({ name, certainty }) => `${name} ${certainty}`)).toEqual([
      'net exact',
      'data deferred',
      'app deferred',
      'side partial',
    ]);
    expect([items[1].text, items[2].text]).toEqual([
      expect.stringContaining('for_each'),
      expect.stringContaining('default/data'),
    ]);

    await approveAll(world);
    expect(await run(world)).toBe(2);
    expect((await world.get('data')).status.holds.join()).toContain('could not be previewed');
    expect((await world.get('side')).status.approvals).toMatchObject({ required: 2, by: [expect.any(String)] });
  });

  test('a hotfix is approved by its ID against the current outputs, and a removed output is held', async () => {
    const world = await applied();
    await world.commit({
      'data/main.tf': layers['data/main.tf'].replace('"database_address"', '"address"'),
      'app/main.tf': layers['app/main.tf'].replace('/shop', '/fixed'),
    });
    expect(await run(world)).toBe(2);
    expect((await world.get('data')).status.holds).toEqual([
      'It removes the output database_address, which is read by default/app.',
    ]);

    const { planId } = await world.json('replan', 'app');
    await run(world);
    expect(await world.outputs('app')).toEqual({ database_url: 'postgres://10.0.0.10/shop' });
    await world.approve('app', planId);
    await run(world);
    expect(await world.outputs('app')).toEqual({ database_url: 'postgres://10.0.0.10/fixed' });
    expect(readyOf(await world.get('app')).reason).toBe('DependencyNotReady');

    await world.commit({ 'app/main.tf': layers['app/main.tf'].replaceAll('database_address', 'address') });
    expect(await run(world)).toBe(0);
  });

  test('remote state, templates and secrets are previewed on a new CI machine, which also tears down in order', async () => {
    const world = await newWorld();
    world.env.NIGARI_PLAN_KEY = 'k'.repeat(32);
    const stateOf = (name) => `"${world.dir}/${name}.tfstate"`;
    const module = (name, body) => ({
      [`${name}/main.tf`]: `terraform {\n backend "local" { path = ${stateOf(name)} }\n}\n${body}`,
    });
    const net = (tag) =>
      module(
        'net',
        `resource "terraform_data" "n" { triggers_replace = "${tag}" }\noutput "id" { value = terraform_data.n.id }\noutput "key" {\n value = "secret-key-${tag}"\n sensitive = true\n}\noutput "token" {\n value = "secret-token-\${terraform_data.n.id}"\n sensitive = true\n}`,
      );
    await world.commit({
      ...net('one'),
      ...module(
        'data',
        `data "terraform_remote_state" "net" {\n backend = "local"\n config = { path = ${stateOf('net')} }\n}\nresource "terraform_data" "d" {\n input = [data.terraform_remote_state.net.outputs.key, data.terraform_remote_state.net.outputs.token]\n triggers_replace = data.terraform_remote_state.net.outputs.id\n}`,
      ),
      ...module(
        'app',
        'variable "values" { type = object({ url = string, key = string }) }\nresource "terraform_data" "a" { input = var.values }',
      ),
    });
    const declare = (spec) =>
      world.declare(
        terraform('net', { ...writes('net'), ...spec }),
        terraform('data', { dependsOn: [{ name: 'net' }], ...spec }),
        terraform('app', {
          dependsOn: [{ name: 'data' }],
          readInputsFromSecrets: [{ name: 'net', as: 'net' }],
          values: { url: 'https://${{ .net.id }}', key: '${{ .net.key }}' },
          ...spec,
        }),
      );
    const onNewMachine = () => {
      rmSync(world.data, { recursive: true, force: true });
      return world.run();
    };
    await declare({ approvePlan: 'auto' });
    expect(await run(world)).toBe(0);

    await world.commit(net('two'));
    await declare({});
    await onNewMachine();
    const planned = await show(world);
    expect(outline(planned).slice(1)).toEqual([
      ['data', 'partial', { replace: 1 }],
      ['app', 'partial', { update: 1 }],
    ]);
    expect(planned.items[2].text).toMatch(/url = .* -> \(known after apply\)/);
    expect(world.printed()).not.toMatch(/secret-(key|token)-\w/);
    await onNewMachine();
    await world.json('rollout', 'approve', planned.id);
    expect(await run(world)).toBe(0);

    await declare({ approvePlan: 'auto', destroy: true });
    const destroyed = (await onNewMachine()).all.match(/\w+(?= \| .*Destruction complete)/g);
    expect(destroyed).toEqual(['app', 'data', 'net']);
    expect((await onNewMachine()).code).toBe(0);
  });

  test('Terragrunt units are previewed with planned outputs, and torn down in order', async () => {
    const world = await newWorld();
    world.env.PATH += `:${toolBin('terragrunt')}`;
    const unit = (name, body) =>
      `remote_state {\n backend = "local"\n generate = { path = "backend.tf", if_exists = "overwrite" }\n config = { path = "${world.dir}/${name}.tfstate" }\n}\n${body}`;
    await world.commit({
      'net/main.tf': layers['net/main.tf'],
      'net/terragrunt.hcl': unit('net', 'inputs = { range = "10.0.0.0/16" }'),
      'data/main.tf': layers['data/main.tf'],
      'data/terragrunt.hcl': unit(
        'data',
        'dependency "net" { config_path = "../net" }\ninputs = { network = dependency.net.outputs.network }',
      ),
    });
    await world.declare(terraformSet('all'));
    expect(await run(world)).toBe(2);
    const { items } = await show(world);
    expect(items.map(({ certainty }) => certainty)).toEqual(['exact', 'partial']);
    expect(items[1].text).toMatch(/"10.0.0.10"[\s\S]*triggers_replace += \(known after apply\)/);
    await approveAll(world);
    expect(await run(world)).toBe(0);

    await world.declare(terraformSet('all', { spec: { destroy: true, approvePlan: 'auto' } }));
    const { code, all } = await world.run();
    expect([code, all.match(/\w+(?=: Destruction complete)/g)]).toEqual([0, ['database', 'network']]);
    expect(await run(world)).toBe(0);
    rmSync(world.data, { recursive: true });
    expect(await run(world)).toBe(0);
  });

  test('plain folders that read each other by relative paths take one approval', async () => {
    const world = await newWorld();
    const reading = (name) =>
      `data "terraform_remote_state" "net" {\n backend = "local"\n config = { path = "../net/terraform.tfstate" }\n}\nresource "terraform_data" "${name}" { input = data.terraform_remote_state.net.outputs.id }`;
    const dir = join(world.dir, 'estate');
    writeFiles(dir, {
      'net/main.tf': 'resource "terraform_data" "net" {}\noutput "id" { value = terraform_data.net.id }',
      'db/main.tf': reading('db'),
      'queue/main.tf': reading('queue'),
    });
    expect((await world.cli('run', dir)).code).toBe(2);
    await approveAll(world);
    expect((await world.cli('run', dir)).code).toBe(0);

    writeFiles(dir, { 'net/more.tf': 'resource "terraform_data" "more" {}' });
    await world.cli('run', dir);
    await approveAll(world);
    writeFiles(dir, { 'db/more.tf': 'resource "terraform_data" "more" {}' });
    await world.cli('run', dir);
    const { changed } = (await world.history('db'))[0].cause;
    expect(changed).toContain('file db/more.tf');
    expect(changed.join()).not.toContain('tfstate');
  });

  test("a preview shows nothing of another namespace's plan", async () => {
    const world = await newWorld();
    const state = `path = "${world.dir}/net.tfstate"`;
    await world.commit({
      'net/main.tf': `terraform {\n backend "local" { ${state} }\n}\noutput "id" { value = "only-for-default" }`,
      'app/main.tf': `data "terraform_remote_state" "net" {\n backend = "local"\n config = { ${state} }\n}\noutput "id" { value = data.terraform_remote_state.net.outputs.id }`,
    });
    const elsewhere = { namespace: 'default' };
    const spec = {
      sourceRef: { kind: 'GitRepository', name: 'repo', ...elsewhere },
      dependsOn: [{ name: 'net', ...elsewhere }],
    };
    await world.declare(terraform('net'), terraform('app', spec, { namespace: 'tenant' }));
    await world.run('--allow-cross-namespace-refs');
    expect((await show(world)).items[1]).toMatchObject({
      certainty: 'deferred',
      text: expect.stringContaining('another namespace'),
    });
    expect((await world.cli('logs', 'app', '-n', 'tenant')).all).not.toContain('only-for-default');
  });

  test('a teardown passes through an object that has only outputs', async () => {
    const passing = 'variable "network" { type = any }\noutput "database_address" { value = var.network.range }';
    const world = await applied({ 'data/main.tf': passing });
    await world.declare(
      ...objects('10.0.0.0/16', { approvePlan: 'auto', destroy: true }, { data: { destroy: false } }),
    );
    expect((await world.run()).all.match(/\w+(?= \| .*Destruction complete)/g)).toEqual(['app', 'net']);
  });
});
