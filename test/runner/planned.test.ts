// Previews with the planned outputs of dependencies, on real engines.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openDriver } from '../../src/engine/drivers.ts';
import { EngineError } from '../../src/engine/formats/diagnostics.ts';
import { readState } from '../../src/engine/formats/state.ts';
import { locationOf } from '../../src/engine/stored/location.ts';
import { Deferred } from '../../src/model/inputs/planned.ts';
import { jobOptionsOf } from '../../src/model/spec.ts';
import { standIns } from '../../src/plan/downstream/stand-ins.ts';
import { withPlannedInputs } from '../../src/runner/planned/driver.ts';
import { parseJson, toJson } from '../../src/support/json.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { engineEnv, toolBin } from '../support/tools.ts';

const tofu = { name: 'tofu', version: '1.11.0', path: join(toolBin('engines'), 'tofu') };
const engines = [
  tofu,
  { name: 'tofu', version: '1.9.0', path: join(toolBin('old-engines'), 'tofu') },
  { name: 'terraform', version: '1.15.0', path: join(toolBin('engines'), 'terraform') },
];

const [standIn] = standIns;
const unknown = { value: 'null', type: '"dynamic"', unknown: true, sensitive: false };
const known = (value, type = 'string') => ({ value: toJson(value), type: toJson(type), sensitive: false });
const awkward = 'a "b" ${c} $${d} %{e} \\ \n é😀';

const changesIn = (json) =>
  Object.fromEntries(parseJson(json).resource_changes.map((each) => [each.address, each.change]));
const remoteState = (name, path, more = '') =>
  `data "terraform_remote_state" "${name}" {\n backend = "local"\n config = { path = ${path} }\n ${more}\n}\n`;
const uses = (name, input) => `resource "terraform_data" "${name}" { input = ${input} }\n`;

/** The previewed module is in `app`. */
function project(engine, files) {
  const dir = tempDir();
  const names = ['workDir', 'privateDir', 'stateDir', 'providersDir'];
  const folders = Object.fromEntries(names.map((folder) => [folder, join(dir, folder)]));
  const { workDir } = folders;
  fs.mkdirSync(folders.privateDir);
  writeFiles(workDir, files);
  const env = { ...engineEnv, HOME: dir };
  const secrets = new Set();

  async function preview(planned, { variables = {}, env: moreEnv = {}, ...more } = {}) {
    const inputs = { dir: 'app', engine, backend: { kind: 'module' }, initKey: 'key', workspace: 'default', env: {} };
    const driver = openDriver({
      command: 'plan',
      object: { namespace: 'default', name: 'app' },
      inputs: {
        ...inputs,
        ...more,
        variables: toJson(variables),
        planned: { variables: {}, dependencies: [], ...planned },
      },
      options: jobOptionsOf({}),
      preview: true,
      folders,
      processSettings: { env: { ...env, ...moreEnv }, signal: new AbortController().signal, onStart() {} },
      log() {},
      addSecrets: (added) => added.map((secret) => secrets.add(secret)),
      timed: (_phase, work) => work(),
      place: (file, content) => fs.writeFileSync(file, content),
      wrap: withPlannedInputs,
    });
    try {
      await driver.prepare();
      await driver.init({});
      const plan = await driver.plan({ purpose: 'preview' });
      return { ...plan, text: String(plan.text), resources: changesIn(String(await driver.show())) };
    } finally {
      await driver.close?.();
    }
  }

  return {
    dir,
    workDir,
    secrets,
    preview,
    bare: (folder, ...args) => execFileSync(engine.path, args, { cwd: join(workDir, folder), env, encoding: 'utf8' }),
    dependency: (name, outputs, root = workDir) => ({
      name: `default/${name}`,
      dir: name,
      outputs,
      location: locationOf({ workspace: 'default', cwd: join(root, name), env: {} }).location,
    }),
    expectUntouched() {
      for (const [path, text] of Object.entries(files)) expect(fs.readFileSync(join(workDir, path), 'utf8')).toBe(text);
      expect(fs.readdirSync(workDir, { recursive: true }).filter((path) => /nigari(?!\.json)/.test(path))).toEqual([]);
    },
  };
}

async function reasonOf(preview) {
  const error = await preview.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Deferred);
  return error.message;
}

describe.each(engines)('$name $version', (engine) => {
  test('a variable keeps its type, defaults and sensitivity around its unknown parts', async () => {
    const app = project(engine, {
      'shared.tf': `variable "net" {
  type = object({ id = number, note = string, big = number, zones = set(string), size = optional(number, 3) })
  validation {
    condition     = var.net.id > 0
    error_message = "No."
  }
}`,
      'app/main.tf': `\uFEFFvariable "token" { type = map(string) }
variable "idle" { type = number }
variable "other" {
  default = 1
  validation {
    condition     = var.other != var.net.size
    error_message = "No."
  }
}
${uses('net', 'var.net')}${uses('token', 'var.token.a')}
resource "terraform_data" "kept" { triggers_replace = "id-\${var.net.id}" }
`.replaceAll('\n', '\r\n'),
      'app/override.tf': 'variable "token" { sensitive = true }',
    });
    const link = join(app.workDir, 'app/shared.tf');
    fs.symlinkSync('../shared.tf', link);
    const old = ['net={id=1,note="",big=1,zones=[]}', 'token={a="old"}', 'idle=1'].map((each) => `-var=${each}`);
    app.bare('app', 'apply', '-auto-approve', '-target=terraform_data.kept', ...old);

    const net = { note: awkward, big: parseJson('9007199254740993'), zones: ['b', 'a', 'b'] };
    const plan = await app.preview(
      {
        variables: {
          net: { value: toJson(net), unknown: { id: true } },
          token: { value: '{"a":"hunter2"}', unknown: { b: true } },
          idle: unknown,
          undeclared: unknown,
        },
      },
      {
        variables: { net: { ...net, id: standIn }, token: { a: 'hunter2', b: standIn }, undeclared: standIn },
        env: { TF_VAR_idle: standIn },
      },
    );
    expect(plan.unknownInputs.sort()).toEqual(['var.net', 'var.token']);
    expect(plan.resources['terraform_data.net']).toMatchObject({ after_unknown: { input: { id: true } } });
    expect(plan.resources['terraform_data.net'].after.input).toEqual({ ...net, zones: ['a', 'b'], size: 3 });
    expect(plan.resources['terraform_data.kept'].actions).toEqual(['delete', 'create']);
    expect(plan.text).not.toContain('hunter2');
    expect(fs.readlinkSync(link)).toBe('../shared.tf');
    app.expectUntouched();
  });

  test('known outputs give the plan that the engine makes after the dependency is applied', async () => {
    const app = project(engine, {
      'net/main.tf': `output "text" { value = file("text.txt") }
output "big" { value = 9007199254740993 }
output "zones" { value = toset(["a", "b"]) }
output "none" { value = slice(tolist(["a"]), 0, 0) }
output "next" { value = "../other" }
output "secret" {
  value     = "hunter2"
  sensitive = true
}`,
      'net/text.txt': awkward,
      'other/main.tf': 'output "text" { value = "other" }',
      'reader/main.tf': `variable "from" {}
${remoteState('it', '"../${var.from}/terraform.tfstate"')}${uses('a', 'data.terraform_remote_state.it.outputs.text')}`,
      'app/main.tf': `${remoteState('net', '"../net/terraform.tfstate"', 'defaults = { extra = 1, big = 0 }')}
${remoteState('each', '"../${each.key}/terraform.tfstate"', 'for_each = toset(["net", "other"])')}
${remoteState('next', '"${data.terraform_remote_state.net.outputs.next}/terraform.tfstate"', 'count = 1')}
${uses('net', 'data.terraform_remote_state.net')}${uses('each', 'data.terraform_remote_state.each')}
${uses('next', 'data.terraform_remote_state.next[0].outputs')}
module "reader" {
  source   = "../reader"
  for_each = { for zone in data.terraform_remote_state.net.outputs.zones : zone => zone == "a" ? "net" : "other" }
  from     = each.value
}`,
    });
    for (const folder of ['net', 'other']) app.bare(folder, 'apply', '-auto-approve');
    app.bare('app', 'init');
    app.bare('app', 'plan', '-out=real');
    const real = changesIn(app.bare('app', 'show', '-json', 'real'));
    const state = join(app.workDir, 'net/terraform.tfstate');
    const { outputs } = readState(fs.readFileSync(state, 'utf8'));
    fs.rmSync(state);

    const plan = await app.preview({ dependencies: [app.dependency('net', outputs)] });
    expect(plan.resources).toEqual(real);
    expect(plan.unknownInputs).toEqual([]);
    expect([...app.secrets]).toEqual(['hunter2']);
    app.expectUntouched();
  });

  test('unknown outputs stay unknown in all instances of a module, also when resources move', async () => {
    const app = project(engine, { 'app/main.tf': uses('old', '1') });
    app.bare('app', 'apply', '-auto-approve');
    const read = 'data.terraform_remote_state.net[0].outputs';
    writeFiles(app.workDir, {
      'reader/main.tf':
        remoteState('net', 'sensitive("../net/terraform.tfstate")', 'count = 1') +
        uses('a', `{ id = ${read}.id, name = ${read}.name, part = ${read}.part }`),
      'app/main.tf': `${uses('new', '1')}moved {\n from = terraform_data.old\n to = terraform_data.new\n}
module "reader" {\n source = "../reader"\n count = 2\n}`,
    });
    const part = { ...unknown, value: toJson([awkward, null]), unknown: [false, true] };
    const origin = join(app.dir, 'origin');
    const outputs = { id: unknown, unread: unknown, name: known('n'), part };
    const plan = await app.preview({ origin, dependencies: [app.dependency('net', outputs, origin)] });
    expect(plan.unknownInputs).toEqual(
      ['id', 'part'].map((name) => `module.reader.data.terraform_remote_state.net.outputs.${name}`),
    );
    expect(plan.resources['module.reader[1].terraform_data.a']).toMatchObject({
      after: { input: { name: 'n', part: [awkward, null] } },
      after_unknown: { input: { id: true, part: [false, true] } },
    });
    expect(plan.text).not.toMatch(/nigari_|_nigari/);
  });
});

describe('variables', () => {
  const withId = (files, more = {}) =>
    project(tofu, files).preview({ variables: { id: unknown } }, { variables: { id: standIn }, ...more });
  const declared = 'variable "id" {}\n';

  test('a plan that needs the value is deferred, with the line in the source', async () => {
    const code = 'variable "id" {\n type = set(string)\n}\nresource "terraform_data" "a" { for_each = var.id }';
    expect(await reasonOf(withId({ 'app/main.tf': code }))).toBe(
      'The plan fails while var.id is unknown: Invalid for_each argument (main.tf:4).',
    );
  });

  test('a backend is never set up with a stand-in', async () => {
    const code = `${declared}terraform {\n backend "local" { path = var.id }\n}`;
    expect(await reasonOf(withId({ 'app/main.tf': code }))).toContain('var.id is unknown');
  });

  test('a stand-in that would reach the plan defers it', async () => {
    const files = { 'app/main.tf': `${declared}variable "b" {}\n${uses('a', 'md5(var.b)')}` };
    expect(await reasonOf(withId(files, { variables: { id: standIn, b: standIn } }))).toContain('var.b needs');
    expect(await reasonOf(withId(files, { env: { REGION: standIn } }))).toContain('REGION needs');
  });

  test('a variable file that takes precedence is used', async () => {
    const plan = await withId({ 'app/main.tf': declared + uses('a', 'var.id'), 'app/z.auto.tfvars': 'id = "fixed"' });
    expect(plan).toMatchObject({ unknownInputs: [], resources: { 'terraform_data.a': { after: { input: 'fixed' } } } });
  });

  test('targets and destroy work, and a module that links to a rewritten file is not changed', async () => {
    const app = project(tofu, {
      'app/shared.tf': `variable "id" { type = string }\n${uses('a', 'var.id')}`,
      'app/main.tf': 'module "m" {\n source = "../m"\n id = 1\n}',
      'm/main.tf': '',
    });
    fs.symlinkSync('../app/shared.tf', join(app.workDir, 'm/shared.tf'));
    const preview = (more) => app.preview({ variables: { id: unknown } }, { variables: { id: standIn }, ...more });
    const targeted = await preview({ targets: ['module.m'] });
    expect(Object.values(targeted.resources)).toMatchObject([{ after: { input: '1' } }]);
    app.bare('app', 'apply', '-auto-approve', '-var=id=a');
    expect((await preview({ destroy: true })).text).toContain('2 to destroy');
  });
});

describe('remote state', () => {
  const reader = remoteState('net', '"../net/terraform.tfstate"');
  const code = reader + uses('a', 'data.terraform_remote_state.net.outputs.id');
  const applied = { version: 4, serial: 1, lineage: 'a', outputs: { id: { value: 'old', type: 'string' } } };
  const appWith = (files) => project(tofu, { 'net/terraform.tfstate': toJson(applied), ...files });
  const outputs = { id: known('new') };

  test('outputs that may be the old ones defer the preview', async () => {
    const app = appWith({ 'app/main.tf': code });
    expect(await reasonOf(app.preview({ dependencies: [app.dependency('net')] }))).toContain('are not known');
    expect(await reasonOf(app.preview({ dependencies: [{ name: 'new', outputs }] }))).toContain('may read the state');
    const plan = await app.preview({ dependencies: [{ name: 'new', outputs: { unrelated: unknown } }] });
    expect(plan.resources['terraform_data.a'].after.input).toBe('old');
  });

  test('a plan that fails with known outputs throws the error of the engine', async () => {
    const app = appWith({ 'app/main.tf': code });
    const preview = app.preview({ dependencies: [app.dependency('net', { renamed: known('new') })] });
    await expect(preview).rejects.toBeInstanceOf(EngineError);
    app.expectUntouched();
  });

  const inJson = { net: { backend: 'local', config: { path: '../net/terraform.tfstate' } } };
  const encryption = `terraform {
  encryption {
    key_provider "pbkdf2" "a" { passphrase = "a passphrase for this test" }
    method "aes_gcm" "a" { keys = key_provider.pbkdf2.a }
    remote_state_data_sources {
      default { method = method.aes_gcm.a }
    }
  }
}`;
  test.each([
    ['JSON configuration', { 'app/main.tf.json': toJson({ data: { terraform_remote_state: inJson } }) }],
    ['are not known until', { 'app/main.tf': uses('a', '1') + remoteState('net', 'terraform_data.a.id') }],
    ['encrypted state', { 'app/main.tf': code + encryption }],
    [
      'cannot be given',
      {
        'app/main.tf': `check "a" {\n${reader}assert {
  condition     = data.terraform_remote_state.net.outputs.id != ""
  error_message = "No."
}\n}`,
      },
    ],
  ])('deferred: %s', async (reason, files) => {
    const app = appWith(files);
    expect(await reasonOf(app.preview({ dependencies: [app.dependency('net', outputs)] }))).toContain(reason);
  });
});

describe('Terragrunt', () => {
  function preview(unit, outputs) {
    const app = project(tofu, {
      'net/terragrunt.hcl': '',
      'net/main.tf': '',
      'app/terragrunt.hcl': `dependency "net" {\n config_path = "../net"\n mock_outputs = { id = "mocked" }\n}\n${unit}`,
      'app/main.tf': `variable "name" {}\nvariable "net" { type = object({ id = number, size = number }) }
${uses('a', 'merge(var.net, { name = var.name })')}`,
    });
    const terragrunt = { recorded: [], mayMock: true, reads: { net: ['id', 'name'] } };
    return app.preview({ dependencies: [app.dependency('net', outputs)] }, { terragrunt, backend: { kind: 'local' } });
  }
  const inputs = (id) =>
    `inputs = { name = dependency.net.outputs.name, net = { id = ${id}, size = 2 }, unused = ${id} }\n`;
  const id = 'dependency.net.outputs.id';
  const outputs = { id: unknown, name: known('n') };

  test('a unit that has never been applied gives its planned outputs', async () => {
    const exact = await preview(inputs(id), { ...outputs, id: known(7, 'number') });
    expect(exact).toMatchObject({ unknownInputs: [], mocked: undefined });
    expect(exact.resources['terraform_data.a'].after.input).toEqual({ id: 7, name: 'n', size: 2 });

    const partial = await preview(inputs(id), outputs);
    expect(partial).toMatchObject({ unknownInputs: ['var.net'], mocked: undefined });
    expect(partial.resources['terraform_data.a']).toMatchObject({
      after: { input: { name: 'n', size: 2 } },
      after_unknown: { input: { id: true } },
    });
  });

  const generate = `generate "a" {\n path = "a.txt"\n if_exists = "overwrite"\n contents = ${id}\n}`;
  test.each([
    ['are not known until it is applied', inputs(id), undefined],
    ["The unit's generate needs", inputs(id) + generate, outputs],
    ['cannot evaluate', inputs(`${id} + 1`), outputs],
    ['reads dependency.net.outputs.id', inputs(`try(${id}[0], 1)`), { id: unknown, name: unknown }],
  ])('deferred: %s', async (reason, unit, planned) => {
    expect(await reasonOf(preview(unit, planned))).toContain(reason);
  });
});
