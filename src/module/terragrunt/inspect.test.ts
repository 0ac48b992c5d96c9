import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sourceOf } from '../../../test/support/source-view.ts';
import { isWithin } from '../../source/tree.ts';
import { knownText } from '../static/values.ts';
import { loadParser } from '../syntax/parser.ts';
import { dependenciesOfUnit, outputsRead, unrenderedDependencies } from './dependencies.ts';
import { inspectUnit } from './inspect.ts';
import { readUnit, settingOf } from './unit.ts';

const shared = {
  'root.hcl': 'locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }',
  'live/env.hcl': 'locals { name = "dev" }',
  'live/data.yaml': '',
  'live/dev.tfvars': '',
  'scripts/check.sh': '',
  'modules/a/main.tf': 'module "b" { source = "../b" }',
  'modules/b/main.tf': '',
  'modules/c/main.tf': '',
  'live/net/terragrunt.hcl': '',
};
const sourceWith = (text) => sourceOf({ ...shared, 'live/app/terragrunt.hcl': text });
const unitWith = async (text) => readUnit(await loadParser(), sourceWith(text), 'live/app');
const covered = ({ files, folders }) =>
  Object.keys(shared).filter((path) => files.includes(path) || folders.some((folder) => isWithin(path, folder)));

test.each([
  ['inputs = { a = 1 }', []],
  ['include "root" { path = find_in_parent_folders("root.hcl") }', ['root.hcl', 'live/env.hcl']],
  ['terraform { source = "../../modules//a" }', ['modules/a/main.tf', 'modules/b/main.tf']],
  ['terraform { source = "git::https://example.com/m.git?ref=${get_env("REF")}" }', []],
  ['inputs = yamldecode(file("${get_terragrunt_dir()}/../data.yaml"))', ['live/data.yaml']],
  ['inputs = { path = "${get_repo_root()}/live/data.yaml" }', ['live/data.yaml']],
  [
    'terraform {\n extra_arguments "v" { optional_var_files = ["${get_repo_root()}/live/dev.tfvars"] }\n}',
    ['live/dev.tfvars'],
  ],
  ['terraform {\n before_hook "c" { execute = ["${get_repo_root()}/scripts/check.sh"] }\n}', ['scripts/check.sh']],
  ['dependency "net" { config_path = "../net" }', []],
])('the inputs of %s', async (text, paths) => {
  const { footprint } = await inspectUnit(sourceWith(text), 'live/app', []);
  expect([covered(footprint), footprint.unproved]).toEqual([paths, undefined]);
});

test.each([
  ['inputs = { a = run_cmd("date") }', 'run_cmd'],
  ['inputs = { a = file(get_env("FILE")) }', 'computed path'],
  ['include "root" { path = get_env("FILE") }', 'includes a file that is computed'],
  ['terraform { source = get_env("SOURCE") }', 'computed terraform.source'],
  ['inputs = { a = "../data.yaml" }', 'relative path'],
])('the whole source counts for %s', async (text, why) =>
  expect((await inspectUnit(sourceWith(text), 'live/app', [])).footprint.unproved).toContain(why),
);

test.each([
  ['include { path = find_in_parent_folders("above.hcl") }', 'live/app/terragrunt.hcl:1: the included file is not'],
  ['include { path = "../../../root.hcl" }', 'the included file is not'],
  ['terraform { source = "${get_repo_root()}/../modules//a" }', 'terraform.source is not'],
])('%s is refused', (text, message) => expect(inspectUnit(sourceWith(text), 'live/app', [])).rejects.toThrow(message));

test('a file that would hide the one that is found counts, and a runner gets the dependencies', async () => {
  const text =
    'include "root" { path = find_in_parent_folders("root.hcl") }\ndependency "net" { config_path = "../net" }';
  const { footprint, needs } = await inspectUnit(sourceWith(text), 'live/app', []);
  expect(footprint.files).toContain('live/root.hcl');
  expect(covered(needs)).toContain('live/net/terragrunt.hcl');
});

test.each([
  ['"${local.a}-${lower("B")}"', 'x-b'],
  ['format("%s/%s", local.a, basename(get_terragrunt_dir()))', 'x/app'],
  ['split("/", get_path_from_repo_root())[0]', 'live'],
  ['read_terragrunt_config("../env.hcl").locals["name"]', 'dev'],
  ['merge({ k = "1" }, { k = "2" }).k', '2'],
  ['local.loop', undefined],
  ['get_env("A", "default")', undefined],
  ['true ? "a" : "b"', undefined],
  ['replace("abc", "/b/", "x")', undefined],
])('%s is worked out as %s', async (expression, value) => {
  const unit = await unitWith(`locals {\n a = "x"\n loop = local.loop\n}\ninputs = { v = ${expression} }`);
  expect(knownText(settingOf(unit, 'inputs', 'v'))).toBe(value);
});

test.each([
  ['{ a = dependency.net.outputs.id }', { net: ['id'] }],
  ['dependency.net.outputs', { net: ['*'] }],
  ['{ for name, each in dependency : name => each.outputs }', undefined],
])('inputs = %s reads %j', async (inputs, reads) =>
  expect(outputsRead(await unitWith(`dependency "net" { config_path = "../net" }\ninputs = ${inputs}`))).toEqual(reads),
);

test('a file that is read anywhere in an expression is an input', async () => {
  const around = fc.constantFrom(
    ...['"a${X}"', '[X]', '{ k = X }', 'upper(X)', '(true ? X : "")', '[for a in [1] : X]', 'try(X, "")', '(X)[0]'],
  );
  await fc.assert(
    fc.asyncProperty(fc.array(around, { maxLength: 5 }), async (layers) => {
      const expression = layers.reduce((inner, layer) => layer.replace('X', () => inner), 'file("../data.yaml")');
      const { footprint } = await inspectUnit(sourceWith(`locals { a = ${expression} }`), 'live/app', []);
      expect(footprint.files).toContain('live/data.yaml');
    }),
  );
});

test('a unit that is cut short anywhere is still read', async () => {
  const text = 'include "r" { path = find_in_parent_folders("root.hcl") }\ninputs = { a = "${file("x")}", b = [1] }';
  await fc.assert(
    fc.asyncProperty(fc.nat(text.length), async (length) => {
      const { footprint } = await inspectUnit(sourceWith(text.slice(0, length)), 'live/app', []);
      expect(footprint.folders).toContain('live/app');
    }),
  );
});

test('a dependency in a file that the unit reads counts, and its path starts at that file', async () => {
  const view = sourceOf({
    'live/common.hcl': `dependency "net" {
      config_path = "net"
      mock_outputs = { id = "x", tags = { a = "x" } }
      mock_outputs_merge_with_state = true
    }`,
    'live/app/terragrunt.hcl': 'locals { common = read_terragrunt_config("../common.hcl") }',
  });
  const unit = readUnit(await loadParser(), view, 'live/app');
  expect(dependenciesOfUnit(unit)).toEqual([{ dir: 'live/net', readsOutputs: true, hasMocks: true }]);
  expect(unrenderedDependencies(unit)).toEqual([
    { name: 'net', dir: 'live/net', mocks: { id: null, tags: { a: null } }, strategy: 'shallow' },
  ]);
});

test("an override file changes a unit's variables as it does a module's", async () => {
  const source = sourceOf({
    'app/terragrunt.hcl': '',
    'app/main.tf': 'variable "a" {\n type = string\n ephemeral = true\n}',
    'app/main_override.tf': 'variable "a" { ephemeral = false }',
  });
  expect(await inspectUnit(source, 'app', [])).toMatchObject({ variables: { a: 'primitive' }, ephemeral: undefined });
});
