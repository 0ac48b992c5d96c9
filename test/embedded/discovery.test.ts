// `nigari run DIR` and `nigari discover DIR`.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { toolBin } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraformSet } from '../support/worlds/manifests.ts';

const reader = `data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "../net/terraform.tfstate" }
}
resource "terraform_data" "a" { input = data.terraform_remote_state.net.outputs.greeting }
output "seen" { value = terraform_data.a.output }`;

test('a folder needs no manifest, and its local state stays in use', async () => {
  const world = embeddedWorld();
  const repo = join(world.dir, 'repo');
  world.repo.commit({
    '.gitignore': '*.tfstate*\n.terraform\n',
    'live/dev/net/main.tf': greeting(),
    'live/dev/app/main.tf': reader,
    'modules/unused/main.tf': greeting(),
  });
  const bare = (...args) =>
    start(join(toolBin('engines'), 'tofu'), args, { cwd: join(repo, 'live/dev/net'), env: world.env }).exited;
  expect((await bare('apply', '-auto-approve')).code).toBe(0);

  const found = await world.cli('discover', repo, '-o', 'json');
  expect(
    found
      .json()
      .items.map(({ metadata, spec }) => [
        metadata.name,
        spec.path,
        spec.dependsOn,
        spec.approvePlan,
        spec.upgradeOnInit,
      ]),
  ).toEqual([
    ['live-dev-app', 'live/dev/app', [{ name: 'live-dev-net' }], undefined, false],
    ['live-dev-net', 'live/dev/net', undefined, undefined, false],
  ]);
  expect(found.stderr).toContain('Passed over modules/unused');
  expect([existsSync(world.data), world.probes.calls('init')]).toEqual([false, 0]);

  const first = await world.cli('run', repo);
  expect(first).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/live-dev-net +True +TerraformPlannedNoChanges/),
  });
  expect((await world.cli('run', repo, '--only', 'nope')).stderr).toContain('--only nope: there is no such object');

  // A subfolder does not get a second object, with a second state.
  const inner = await world.cli('run', join(repo, 'live'), '-o', 'json');
  expect(inner.json().items.map(({ metadata }) => metadata.name)).toEqual(['live-dev-app', 'live-dev-net']);

  world.start('up', repo);
  writeFiles(repo, { 'live/dev/net/.nigari.yaml': 'vars:\n  subject: Moon\n', 'live/new/main.tf': greeting() });
  await world.pending('live-new');
  await world.approve('live-dev-net', await world.pending('live-dev-net'));
  await world.applied('live-dev-net');
  await expect.poll(async () => (await world.json('show', 'plan', 'live-dev-app')).text).toContain('Hello, Moon!');
  expect(readFileSync(join(repo, 'live/dev/net/terraform.tfstate'), 'utf8')).toContain('Hello, Moon!');
  expect((await world.json('get', '-l', 'nigari.dev/dir-2=new')).items).toHaveLength(1);
});

test('local state that is removed with its folder can be restored, and then destroyed', async () => {
  const world = embeddedWorld();
  const repo = join(world.dir, 'repo');
  world.repo.commit({ 'a/main.tf': greeting(), 'b/main.tf': '' });
  await start(join(toolBin('engines'), 'tofu'), ['apply', '-auto-approve'], { cwd: join(repo, 'a'), env: world.env })
    .exited;
  expect((await world.cli('run', repo)).code).toBe(0);
  rmSync(join(repo, 'a'), { recursive: true });
  expect((await world.cli('run', repo)).all).toContain('nigari state restore a');
  expect((await world.cli('state', 'restore', 'a')).code).toBe(0);
  expect(await world.cli('run', repo)).toMatchObject({ code: 2, all: expect.stringContaining('1 to destroy') });
});

test('variants, and a collision', async () => {
  const world = embeddedWorld();
  await world.commit({
    'app/main.tf': greeting(),
    'app/dev.tfvars': 'subject = "dev"',
    'app/prod.tfvars': 'subject = "prod"',
    'a/b/main.tf': greeting(),
    'a-b/main.tf': greeting(),
  });
  const variants = ['dev', 'prod'].map((name) => ({
    name,
    match: 'app',
    spec: { workspace: name, tfVarsFiles: [`${name}.tfvars`] },
  }));
  await world.declare(terraformSet('s', { variants }));
  const result = await world.run('-l', 'nigari.dev/variant in (prod)', '-o', 'json');
  expect(result).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Name collision: a-b and a/b both give the name s-a-b'),
  });
  expect(result.json().items.map(({ metadata }) => metadata.name)).toEqual(['s-app-prod']);
  expect((await world.json('show', 'plan', 's-app-prod')).text).toContain('Hello, prod!');
  expect((await world.json('get')).items.map(({ metadata }) => metadata.name)).toEqual(['s-app-dev', 's-app-prod']);
});
