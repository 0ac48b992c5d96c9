import { expect, test } from 'vitest';
import { link, snapshotOf } from '../../../test/support/source-view.ts';
import { discover } from './discover.ts';

const code = 'resource "terraform_data" "a" {}';
const backend = 'terraform {\n backend "s3" {}\n}';
const calls = (source) => `module "m" { source = "${source}" }`;
const unit = (rest = '') => `terraform { source = "git::https://example.com/m.git" }\n${rest}`;
const stackUnit = (name, source, more = '') =>
  `unit "${name}" {\n source = "${source}"\n path = "${name}"\n ${more}\n}\n`;

test.each([
  ['a called module', { 'a/main.tf': calls('../b'), 'b/main.tf': code }, ['a'], { b: 'called as a module by a' }],
  [
    'a call in JSON',
    { 'a/main.tf.json': '{"module": {"m": {"source": "../b"}}}', 'b/main.tofu': code },
    ['a'],
    { b: 'called as a module' },
  ],
  [
    'a call in a file with a BOM and CRLF',
    { 'a/main.tf': '\uFEFFmodule "m" {\r\n source = "../b"\r\n}\r\n', 'b/main.tf': code },
    ['a'],
    { b: 'called as a module' },
  ],
  ['a call in a comment', { 'a/main.tf': `# ${calls('../b')}`, 'b/main.tf': code }, ['a', 'b'], {}],
  [
    'a root that its tests call',
    { 'a/main.tf': backend, 'a/tests/main.tf': calls('../') },
    ['a'],
    { 'a/tests': 'test fixture' },
  ],
  [
    'a published module',
    { 'main.tf': code, 'examples/x/main.tf': calls('../..'), 'wrappers/main.tf': calls('../') },
    [],
    { '': 'called as a module', 'examples/x': 'example', wrappers: 'no backend or provider' },
  ],
  ['an environment named test', { 'dev/main.tf': code, 'test/main.tf': code }, ['dev', 'test'], {}],
  [
    'unused modules',
    { 'modules/a/main.tf': code, 'modules/b/main.tf': backend },
    ['modules/b'],
    { 'modules/a': 'no backend or provider' },
  ],
  [
    'shared files',
    { 'a/common.tf': link('../common/main.tf'), 'common/main.tf': code, b: link('a') },
    ['a'],
    { b: 'symlink', common: 'linked into a' },
  ],
  [
    'caches',
    { 'a/.terraform/modules/m/main.tf': code, 'a/.terragrunt-cache/x/terragrunt.hcl': unit(), '.old/main.tf': code },
    [],
    { '.old': 'hidden' },
  ],
  ['a root with a syntax error', { 'a/main.tf': 'module "m" {' }, ['a'], {}],
  [
    'units with a parent terragrunt.hcl',
    {
      'terragrunt.hcl': 'inputs = {}',
      'a/terragrunt.hcl': 'include { path = find_in_parent_folders() }\nterraform { source = "..//m" }',
      'm/main.tf': backend,
    },
    ['a'],
    { '': 'included by a', m: 'module of the unit a' },
  ],
  [
    'an excluded unit',
    { 'a/terragrunt.hcl': unit('exclude {\n if = true\n actions = ["all"]\n}') },
    [],
    { a: 'exclude block' },
  ],
  [
    'a template that no stack uses',
    {
      'units/db/terragrunt.hcl': 'include "r" { path = find_in_parent_folders("root.hcl") }\ninputs = { a = values.a }',
    },
    [],
    { 'units/db': 'template for stacks' },
  ],
  [
    'a stack',
    { 'live/terragrunt.stack.hcl': stackUnit('vpc', '../units/vpc'), 'units/vpc/terragrunt.hcl': unit() },
    ['live/.terragrunt-stack/vpc'],
    { 'units/vpc': 'template of the stack live' },
  ],
])('%s', async (_, files, dirs, reasons) => {
  const { roots, passedOver } = await discover(snapshotOf(files), '');
  expect(roots.map(({ dir }) => dir)).toEqual(dirs);
  expect(passedOver).toEqual(
    Object.entries(reasons).map(([path, reason]) => ({ path, reason: expect.stringContaining(reason) })),
  );
});

test("a unit's dependencies come from its own blocks and from those that it includes", async () => {
  const { roots } = await discover(
    snapshotOf({
      'common.hcl': 'dependency "net" { config_path = "${get_terragrunt_dir()}/../net" }',
      'app/terragrunt.hcl': unit(`include "c" { path = find_in_parent_folders("common.hcl") }
dependency "off" {
  config_path = "../off"
  enabled = false
}
dependencies { paths = ["../dns"] }`),
      'job/terragrunt.hcl': unit('dependency "x" { config_path = run_cmd("./where") }'),
    }),
    '',
  );
  expect(roots).toMatchObject([
    { after: ['net', 'dns'], warnings: [] },
    { after: [], warnings: [expect.stringContaining('not all of its dependencies')] },
  ]);
});

test('a unit from a remote template depends on the units that its values name', async () => {
  const remote = 'git::https://example.com/catalog.git//units/x';
  const stack = stackUnit('db', remote) + stackUnit('app', remote, 'values = { db_path = "../db", name = "db" }');
  const { roots } = await discover(snapshotOf({ 'terragrunt.stack.hcl': stack }), '');
  expect(roots.map(({ after }) => after)).toEqual([['.terragrunt-stack/db'], []]);
});

test('a source that nests too deep is refused', async () => {
  await expect(discover(snapshotOf({ [`${'a/'.repeat(70)}main.tf`]: code }), '')).rejects.toThrow('deeper than 64');
});
