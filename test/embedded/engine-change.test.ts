import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fenced, s3Backend, s3Keys, startS3 } from '../support/servers/s3.ts';
import { stateServer } from '../support/servers/state-server.ts';
import { toolBin } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const auto = { approvePlan: 'auto' };
const withProvider = `resource "random_id" "a" {\n  byte_length = 4\n}\n${greeting()}`;

test("Terraform's state, new to nigari, moves to OpenTofu only by an approval", async () => {
  const [world, { store, backendConfig }] = [embeddedWorld('tofu'), await stateServer()];
  await world.commit({ 'app/main.tf': withProvider });
  const app = (spec) => world.declare(terraform('app', { ...auto, backendConfig, ...spec }));
  await app({ engine: 'terraform' });
  expect((await world.run()).code).toBe(0);
  const written = store.state;
  rmSync(world.data, { recursive: true });

  await app({});
  const unchanged = await world.run();
  expect(unchanged.code, unchanged.all).toBe(0);
  expect((await world.cli('explain', 'app')).stdout).toMatch(/state belongs to Terraform 1\.15.*OpenTofu 1\.11/);

  await app({ vars: vars({ subject: 'Moon' }) });
  expect((await world.run()).code).toBe(2);
  const held = await world.get('app');
  expect([readyOf(held).message, store.state]).toEqual([
    expect.stringContaining('set spec.engine to terraform'),
    written,
  ]);

  await world.approve('app', held.status.plan.pending);
  expect((await world.run()).code).toBe(0);
  await app({ vars: vars({ subject: 'Mars' }) });
  const moved = await world.run();
  expect([moved.code, moved.all.includes('engine has changed')]).toEqual([0, false]);
});

test("a newer engine goes on from an older one's state, and an older one waits", async () => {
  const world = embeddedWorld('tofu');
  const file = join(world.dir, 'own.tfstate');
  await world.commit({
    'app/main.tf': `terraform {\n  backend "local" {\n    path = "${file}"\n  }\n}\n${greeting()}`,
  });
  const older = ['--engine', join(toolBin('old-engines'), 'tofu')];
  async function run(subject, flags = []) {
    await world.declare(terraform('app', { ...auto, vars: vars({ subject }) }));
    return (await world.run(...flags)).code;
  }
  expect([await run('a', older), await run('b'), await run('c', older)]).toEqual([0, 0, 2]);
  expect((await world.cli('state', 'restore', 'app', ...older)).stderr).toContain(
    'this command would use OpenTofu 1.9',
  );
  rmSync(world.data, { recursive: true });
  expect(await run('c', older)).toBe(2);
  const { terraform_version: version } = JSON.parse(readFileSync(file, 'utf8'));
  expect(readyOf(await world.get('app')).message).toContain(`Set spec.engineVersion to ${version} or later`);
});

test('the writer of state in S3 is read with the keys that the engine was passed', async () => {
  const [world, s3] = await Promise.all([fenced(embeddedWorld('terraform')), startS3('states')]);
  Object.assign(world.env, { AWS_ACCESS_KEY_ID: s3Keys.accesskey, AWS_SECRET_ACCESS_KEY: s3Keys.secretkey });
  await world.commit({ 'app/main.tf': `terraform {\n${s3Backend(s3, 'app')}}\n${greeting()}` });
  await world.declare(terraform('app', { ...auto, workspace: 'dev' }));
  expect((await world.run('--pass-env', 'AWS_*')).code).toBe(0);

  const key = 'env:/dev/app';
  await s3.put({ [key]: (await s3.read(key)).replace(/(?<="terraform_version": ")[^"]+/, '1.99.0') });
  await world.declare(terraform('app', { ...auto, workspace: 'dev', vars: vars({ subject: 'Moon' }) }));
  const { code, all } = await world.run('--pass-env', 'AWS_*');
  expect([code, all]).toEqual([2, expect.stringContaining('State was written by Terraform 1.99.0')]);
});
