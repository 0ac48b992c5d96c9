import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { writeFiles } from '../support/files.ts';
import { ageKey } from '../support/sops.ts';
import { toolBin } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomes } from '../support/worlds/homes.ts';
import { secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const module = (input) => `variable "one" {}\nvariable "two" {}\nresource "terraform_data" "a" { input = ${input} }\n`;

inBothHomes('spec.decryption', (newWorld) => {
  test('decrypts variable files, and masks their values', async () => {
    const [world, key] = [await newWorld(), ageKey()];
    await world.commit({
      'app/main.tf': module('[var.one, var.two]'),
      'one.tfvars': key.encrypt('one.tfvars', 'one = "hunter2-first"\n'),
      'two.yaml': key.encrypt('two.yaml', 'two: hunter2-second\n'),
    });
    const spec = { tfVarsFiles: ['one.tfvars', 'two.yaml'] };
    await world.declare(secret('keys', { 'identity.agekey': ageKey().identity }), terraform('app', spec));
    await world.up();
    await world.until('app', 'VarsGenerationFailed', (object) =>
      readyOf(object).message.includes('Set spec.decryption'),
    );
    await world.declare(terraform('app', { ...spec, decryption: { provider: 'sops', secretRef: { name: 'keys' } } }));
    await world.until('app', 'VarsGenerationFailed', (object) =>
      readyOf(object).message.includes('sops cannot decrypt one.tfvars'),
    );
    await world.declare(secret('keys', { 'identity.agekey': key.identity }));
    const id = await world.pending('app');
    expect((await world.json('show', 'plan', 'app')).text).toContain('(sensitive');
    await world.approve('app', id);
    await world.applied('app', id);
    expect(JSON.stringify(await world.state('app'))).toMatch(/hunter2-first.*hunter2-second/);
    expect(world.printed()).not.toMatch(/hunter2|AGE-SECRET-KEY/);
  });
});

/** The files that hold the text, in clear or in base64. */
const holding = (dir, text) =>
  readdirSync(dir, { recursive: true }).filter((path) => {
    const content =
      statSync(join(dir, path), { throwIfNoEntry: false })?.isFile() && readFileSync(join(dir, path), 'latin1');
    return content && [text, btoa(text)].some((form) => content.includes(form));
  });

test.each([
  ['-f', 'base'],
  ['-k', 'overlay'],
])('%s reads encrypted Secrets, and the data folder never has them in clear', async (flag, folder) => {
  const [world, key] = [embeddedWorld(), ageKey()];
  const dataOnly = ['--encrypted-regex', '^(data|stringData)$'];
  const varsFrom = ['one', 'two'].map((name) => ({ kind: 'Secret', name }));
  writeFiles(world.dir, {
    'age.txt': key.identity,
    'site/app/main.tf': module('sha256("${var.one}${var.two}")'),
    'site/base/app.yaml': stringify(terraform('app', { sourceRef: undefined, path: '../app', varsFrom })),
    'site/base/one.yaml': key.encrypt('one.yaml', stringify(secret('one', { one: 'hunter2-first' })), ...dataOnly),
    // Only a file that kustomize does not read can have its kind and name encrypted too.
    'site/base/two.yaml': key.encrypt(
      'two.yaml',
      stringify(secret('two', { two: 'hunter2-second' })),
      ...(flag === '-k' ? dataOnly : []),
    ),
    'site/base/kustomization.yaml': 'resources: [app.yaml, one.yaml, two.yaml]',
    'site/overlay/kustomization.yaml': 'resources: [../base]\nlabels: [{ pairs: { env: prod } }]',
  });
  world.env.PATH += `:${toolBin('kustomize')}`;
  const run = () => world.cli('run', flag, join(world.dir, 'site', folder));
  expect(await run()).toMatchObject({ code: 1, all: expect.stringContaining('sops cannot decrypt') });
  world.env.SOPS_AGE_KEY_FILE = join(world.dir, 'age.txt');
  expect((await run()).code).toBe(2);
  const { metadata, status } = await world.get('app');
  expect(metadata.labels).toEqual(flag === '-k' ? { env: 'prod' } : undefined);

  // An approver needs no key, and the loss of the data folder's key costs only a new plan.
  world.env.SOPS_AGE_KEY_FILE = undefined;
  await world.approve('app', status.plan.pending);
  rmSync(join(world.env.HOME, '.local/share/nigari/data.key'));
  world.env.SOPS_AGE_KEY_FILE = join(world.dir, 'age.txt');
  expect((await run()).code).toBe(0);
  expect((await world.get('app')).status.plan.lastApplied).toBe(status.plan.pending);
  expect([...holding(world.data, 'hunter2-first'), ...holding(world.data, 'hunter2-second')]).toEqual([]);
});

test('what a Terragrunt unit decrypts is masked, and is not left in its cache', async () => {
  const [world, key] = [embeddedWorld(), ageKey()];
  await world.commit({
    'app/main.tf': module('[var.one, var.two, local.three]'),
    'app/one.tfvars': key.encrypt('one.tfvars', 'one = "hunter2-first"\n'),
    'app/dev.yaml': key.encrypt('dev.yaml', 'two: hunter2-second\n'),
    'app/prod.yaml': ageKey().encrypt('prod.yaml', 'two: other\n'),
    'app/three.env': key.encrypt('three.env', 'THREE=hunter2-third\n'),
    'app/terragrunt.hcl': `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${world.dir}/app.tfstate" }
}
generate "three" {
  path      = "three.tf"
  if_exists = "overwrite"
  contents  = "locals { three = \\"\${trimspace(sops_decrypt_file("three.env"))}\\" }"
}
inputs = yamldecode(sops_decrypt_file("\${get_env("STAGE", "dev")}.yaml"))`,
  });
  const decryption = { provider: 'sops', secretRef: { name: 'keys' } };
  await world.declare(
    secret('keys', { 'identity.agekey': key.identity }),
    terraform('app', { tfVarsFiles: ['app/one.tfvars'], decryption, approvePlan: 'auto', refreshBeforeApply: true }),
  );
  expect((await world.run()).code).toBe(0);
  expect(readFileSync(join(world.dir, 'app.tfstate'), 'utf8')).toMatch(/hunter2-first.*second.*third/s);
  expect(world.printed()).not.toContain('hunter2');
  expect(holding(join(world.data, 'work'), 'hunter2')).toEqual([]);
});
