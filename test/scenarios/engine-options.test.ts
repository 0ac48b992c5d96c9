import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../support/servers/artifacts.ts';
import { stateServer } from '../support/servers/state-server.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { configMap, greeting, managedFile, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inBothHomesSwapped('engine options', (newWorld) => {
  test('targets, parallelism and enableInventory', async () => {
    const world = await newWorld();
    // Two of these at once would find the folder there, and fail.
    const alone = `mkdir ${world.dir}/busy && echo x >> ${world.dir}/count && sync && rmdir ${world.dir}/busy`;
    await world.commit({
      'app/main.tf': `resource "terraform_data" "chosen" {\n  count = 6\n  provisioner "local-exec" {\n    command = "${alone}"\n  }\n}\nresource "terraform_data" "other" {}\n`,
    });
    const spec = { targets: ['terraform_data.chosen'], parallelism: 1, approvePlan: 'auto' };
    await world.declare(terraform('app', spec));
    await world.up();
    expect((await world.applied('app')).status.inventory).toBeUndefined();
    await world.declare(terraform('app', { ...spec, enableInventory: true }));
    const { status } = await world.until('app', 'NoDrift', (resource) => resource.status.inventory);
    expect(status.inventory.entries).toEqual(
      Array(6).fill({ n: 'chosen', t: 'terraform_data', id: expect.stringMatching(/^[0-9a-f-]{36}$/) }),
    );
  });

  test('ephemeral variables have their planned values at apply', async () => {
    const world = await newWorld();
    const names = ['file', 'args', 'spec', 'env'];
    const used = join(world.dir, 'used');
    await world.commit({
      'app/main.tf': `${names.map((name) => `variable "${name}" { ephemeral = true }\n`).join('')}
variable "plain" { type = list(number) }
resource "terraform_data" "a" {
  input = var.plain
  provisioner "local-exec" {
    command     = "echo $P > ${used}"
    environment = { P = join(",", [${names.map((name) => `var.${name}`)}]) }
  }
}`,
      'app/terraform.tfvars': 'file = "base"\nargs = "base"\nspec = "base"\nplain = [1]\n',
      'prod.tfvars': 'file = "a"\nplain = [2]\n',
    });
    const env = [
      { name: 'TF_CLI_ARGS_plan', value: '-var "args=b b"' },
      { name: 'TF_VAR_env', value: 'd' },
    ];
    const spec = {
      tfVarsFiles: ['prod.tfvars'],
      vars: [{ name: 'spec', value: 'c' }],
      runnerPodTemplate: { spec: { env } },
    };
    await world.declare(terraform('app', { approvePlan: 'auto', ...spec }));
    await world.up();
    await world.applied('app');
    expect(readFileSync(used, 'utf8')).toBe('a,b b,c,d\n');
  });

  test('plan.lock, and tfstate.forceUnlock for exactly the lock that is named', async () => {
    const [world, { store, backendConfig }] = [await newWorld(), await stateServer()];
    store.lock = JSON.stringify({ ID: 'theirs', Who: 'someone@laptop', Created: new Date().toISOString() });
    await world.commit({ 'app/main.tf': greeting() });
    const app = (spec) => terraform('app', { backendConfig, ...spec });
    await world.declare(app({ tfstate: { forceUnlock: 'yes', lockIdentifier: 'another', lockTimeout: '100ms' } }));
    await world.up();
    expect((await world.until('app', 'LockHeld')).status.lock).toEqual({ pending: 'theirs' });

    await world.declare(app({ plan: { lock: false } }));
    const id = await world.pending('app');
    await world.approve('app', id);
    await world.until('app', 'LockHeld');
    await world.declare(app({ plan: { lock: false }, tfstate: { forceUnlock: 'yes', lockIdentifier: 'theirs' } }));
    const { status } = await world.applied('app', id);
    expect([status.lock, store.lock]).toEqual([{ lastApplied: 'theirs' }, undefined]);
  });

  test('refreshBeforeApply notices that the world has moved since the plan', async () => {
    const world = await newWorld();
    const [file, input] = ['managed.txt', 'input.txt'].map((name) => join(world.dir, name));
    writeFileSync(input, 'planned');
    await world.commit({
      'app/main.tf': `data "local_file" "input" {\n  filename = "${input}"\n}\n${managedFile(file, 'data.local_file.input.content')}`,
    });
    await world.declare(terraform('app', { refreshBeforeApply: true }));
    await world.up();
    const first = await world.pending('app');
    writeFileSync(input, 'moved');
    await world.approve('app', first);
    const second = await world.pending('app', { not: [first] });
    await world.approve('app', second);
    expect(readyOf(await world.applied('app', second)).status).toBe('True');
    expect([readFileSync(file, 'utf8'), world.probes.calls('apply')]).toEqual(['moved', 1]);
  });
});

test("TF_WORKSPACE is refused from --pass-env, and takes effect from the runner's template", async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': 'output "workspace" { value = terraform.workspace }' });
  const app = (env = {}) => {
    const spec = { env: Object.entries(env).map(([name, value]) => ({ name, value })) };
    return world.declare(terraform('app', { approvePlan: 'auto', runnerPodTemplate: { spec } }));
  };
  await app();
  world.env.TF_WORKSPACE = 'dev';
  const refused = await world.run('--pass-env', 'TF_W*');
  expect([refused.code, world.probes.calls('plan')]).toEqual([1, 0]);
  expect(refused.all).toContain('--pass-env matches TF_WORKSPACE, which cannot be passed. Set spec.workspace.');

  await app({ TF_DATA_DIR: 'elsewhere' });
  expect((await world.run()).all).toContain('The runner has TF_DATA_DIR');
  await app({ TF_WORKSPACE: 'dev' });
  const applied = await world.run('--backend-config', 'bucket=states');
  expect(applied.all).toContain('--backend-config sets bucket, but this module has no backend');
  expect(await world.outputs('app')).toEqual({ workspace: 'dev' });
});

test('a backend setting may be a JSON map', async () => {
  const world = embeddedWorld();
  const server = await serve((request, response) => response.writeHead(request.method === 'GET' ? 404 : 200).end());
  await world.commit({ 'app/main.tf': `terraform {\n  backend "http" {}\n}\n${greeting()}` });
  const team = ['a/$', '{b}'].join('');
  await world.declare(
    configMap('backend', { address: server.url, headers: `${JSON.stringify({ 'X-Team': team }, null, 2)}\n` }),
    terraform('app', { backendConfigsFrom: [{ kind: 'ConfigMap', name: 'backend' }] }),
  );
  const { code, all } = await world.run();
  expect([code, server.requests[0]?.headers['x-team']], all).toEqual([2, team]);
});
