// `show -json` with kept schemas, beside the same with the providers themselves.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliDriver } from '../../src/engine/cli/driver.ts';
import { jobOptionsOf } from '../../src/model/spec.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { engineEnv, providerMirror, toolBin } from '../support/tools.ts';
import { engines } from '../support/worlds/world.ts';

const first = `resource "random_password" "a" { length = 8 }
resource "random_id" "gone" { byte_length = 2 }`;
const second = `resource "random_password" "a" { length = 9 }
module "inner" { source = "./inner" }`;

/** A provider whose program notes who has started it: an engine offers a certificate, and nigari does not. */
function notingMirror(dir) {
  const real = join(providerMirror, 'registry.terraform.io/hashicorp/random');
  const program = readdirSync(real, { recursive: true }).find((path) => path.includes('terraform-provider-'));
  const script = `#!/bin/sh\necho "\${PLUGIN_CLIENT_CERT:+engine}" >> ${dir}/starts\nexec ${join(real, program)}\n`;
  for (const host of ['registry.terraform.io', 'registry.opentofu.org']) {
    const file = join(dir, 'mirror', host, 'hashicorp/random', program);
    mkdirSync(join(file, '..'), { recursive: true });
    writeFileSync(file, script, { mode: 0o755 });
  }
  writeFiles(dir, { 'cli.tfrc': `provider_installation {\n filesystem_mirror { path = "${dir}/mirror" }\n}` });
  return join(dir, 'cli.tfrc');
}

test.each(engines)('%s shows a plan as it would with its providers, which are asked once', async (name) => {
  const dir = tempDir();
  const folders = Object.fromEntries(
    ['work', 'private', 'state', 'providers'].map((it) => [`${it}Dir`, join(dir, it)]),
  );
  mkdirSync(folders.privateDir);
  const env = { ...engineEnv, HOME: dir, TF_CLI_CONFIG_FILE: notingMirror(dir) };
  const path = join(toolBin('engines'), name);
  const inputs = {
    dir: '',
    engine: { name, path },
    backend: { kind: 'module' },
    workspace: 'default',
    variables: '{}',
  };
  const driver = cliDriver({
    object: { namespace: 'default', name: 'app' },
    inputs,
    options: jobOptionsOf({}),
    folders,
    processSettings: { env, signal: new AbortController().signal, onStart() {} },
    log() {},
    timed: (_phase, work) => work(),
    place: writeFileSync,
  });
  const bare = (...args) => execFileSync(path, args, { cwd: folders.workDir, env, encoding: 'utf8' });

  /** Returns who started the provider for it. */
  async function show() {
    const expected = JSON.parse(bare('show', '-json', driver.files.plan));
    writeFileSync(join(dir, 'starts'), '');
    expect(JSON.parse(await driver.show())).toEqual(expected);
    return readFileSync(join(dir, 'starts'), 'utf8');
  }

  writeFiles(folders.workDir, { 'main.tf': second, 'inner/main.tf': 'resource "random_pet" "new" {}' });
  await driver.init({});
  writeFiles(folders.workDir, { 'main.tf': first });
  await driver.plan({ purpose: 'preview' });
  expect(await show()).toBe('\n');
  bare('apply', driver.files.plan);
  expect(await driver.state.pull()).toBe(bare('state', 'pull'));

  writeFiles(folders.workDir, { 'main.tf': second });
  await driver.plan({ purpose: 'preview' });
  expect(await show()).toBe('');

  // Schemas that do not fit the plan cost time, and change nothing.
  const cacheDir = join(folders.providersDir, '.schemas');
  const file = join(cacheDir, readdirSync(cacheDir)[0]);
  writeFileSync(file, JSON.stringify({ kept: { protocol: 5, answers: {} } }));
  expect(await show()).toBe('engine\n');
  expect(readFileSync(file, 'utf8')).toContain('unusable');
});
