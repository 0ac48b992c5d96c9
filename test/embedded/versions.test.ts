import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { listen } from '../support/git/servers.ts';
import { providerMirror } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { atLeast, readyOf } from '../support/worlds/world.ts';

const emptyServer = async () =>
  `127.0.0.1:${await listen(createServer((_request, response) => response.writeHead(404).end()))}`;

describe.each(atLeast('terraform'))('versions (%s)', (engine) => {
  test('a new release of an unpinned provider is taken on replan, is no drift, and is named if a lock file has another', async () => {
    const world = embeddedWorld(engine);
    const place = (root) =>
      join(root, engine === 'tofu' ? 'registry.opentofu.org' : 'registry.terraform.io', 'hashicorp/random');
    const mirror = join(world.dir, 'mirror');
    const [current] = readdirSync(place(providerMirror));
    const release = (version) =>
      cpSync(join(place(providerMirror), current), join(place(mirror), version), { recursive: true });
    release('3.0.0');
    writeFiles(world.dir, {
      'cli.tfrc': `provider_installation {\n  filesystem_mirror {\n    path = "${mirror}"\n  }\n}\n`,
    });
    world.env.TF_CLI_CONFIG_FILE = join(world.dir, 'cli.tfrc');
    const code =
      'resource "random_id" "a" {\n  byte_length = 4\n}\noutput "v" { value = regex("3.[01].0", file(".terraform.lock.hcl")) }\n';
    await world.commit({ 'app/main.tf': code });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    expect((await world.run()).code).toBe(0);

    const lock = readFileSync(join(world.workDir('app'), 'app', '.terraform.lock.hcl'), 'utf8');
    release('3.1.0');
    await world.run();
    expect([readyOf(await world.get('app')).reason, world.probes.calls('init')]).toEqual(['NoDrift', 1]);
    await world.json('replan', 'app');
    expect((await world.history('app'))[0].cause).toEqual({ kind: 'inputs', changed: ['provider hashicorp/random'] });
    await world.run();
    expect(await world.outputs('app')).toEqual({ v: '3.1.0' });

    await world.commit({ 'locked/main.tf': code, 'locked/.terraform.lock.hcl': lock.replaceAll('\n', '\r\n') });
    const said = /hashicorp\/random is at 3\.1\.0, and \.terraform\.lock\.hcl has 3\.0\.0.*upgradeOnInit to false/;
    await world.declare(terraform('locked'));
    for (const command of [
      ['run', '-f', world.manifests],
      ['replan', 'locked'],
      ['explain', 'locked'],
      ['history', 'locked'],
    ])
      expect((await world.cli(...command)).all, command[0]).toMatch(said);
    await world.declare(terraform('locked', { approvePlan: 'auto', upgradeOnInit: false }));
    await world.run();
    expect(await world.outputs('locked')).toEqual({ v: '3.0.0' });
    expect((await world.cli('explain', 'locked')).all).not.toMatch(said);
  });

  test('spec.cloud becomes a cloud block, and its token stays out of what is printed', async () => {
    const world = embeddedWorld(engine);
    const hostname = await emptyServer();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(
      terraform('app', {
        cloud: { organization: 'org', hostname, token: 'qqtokenqq', workspaces: { name: 'app' } },
      }),
    );
    const { code, all } = await world.run();
    expect([code, all.includes('qqtokenqq')]).toEqual([1, false]);
    expect(all).toContain(`${hostname}/.well-known/terraform.json`);
  });
});

test('a version file picks the engine, installed on demand, and spec.engineVersion wins over it', async () => {
  const world = embeddedWorld();
  const { HOME, ...machine } = process.env;
  world.env = {
    ...machine,
    ...world.env,
    HOME,
    NIGARI_CACHE_DIR: join(world.dir, 'cache'),
    NIGARI_OPENTOFU_MIRROR: `http://${await emptyServer()}`,
  };
  await world.commit({ 'app/main.tf': greeting(), '.opentofu-version': '\ufeff1.9.1\r\n' });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  expect((await world.run()).code).toBe(0);
  expect([(await world.state('app')).terraform_version, world.probes.calls('plan')]).toEqual(['1.9.1', 0]);

  await world.commit({ '.opentofu-version': 'latest:^1\\.9', 'app/main.tf': greeting().replace('World', 'Moon') });
  expect([(await world.run()).code, (await world.state('app')).terraform_version]).toEqual([0, '1.9.1']);

  await world.commit({ '.opentofu-version': 'newest' });
  expect(await world.run()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('.opentofu-version must hold a version'),
  });
  await world.declare(terraform('app', { engineVersion: '1.9.1' }));
  expect((await world.run()).code).toBe(0);
});
