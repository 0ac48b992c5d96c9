import { expect, test } from 'vitest';
import { snapshotOf } from '../../test/support/source-view.ts';
import { isGone, listFolders, signaturesOf } from './listing.ts';
import { membersOf } from './members.ts';

const code = 'resource "terraform_data" "a" {}';
const s3 = (key) => `terraform {\n backend "s3" {\n bucket = "b"\n key = "${key}"\n }\n}`;
const reads = (key, more = '') =>
  `data "terraform_remote_state" "r" {\n backend = "s3"\n ${more}\n config = { bucket = "b", key = "${key}" }\n}`;

async function wanted(files, spec = {}, { managers = [], origin } = {}) {
  const found = membersOf({ name: 's', spec }, await listFolders(spec, snapshotOf(files, origin)), managers);
  return { ...found, specs: Object.fromEntries(found.members.map((member) => [member.name, member.spec])) };
}

test('include and exclude choose folders, and an excluded folder takes those below it along', async () => {
  const files = Object.fromEntries(
    ['live/a', 'live/old', 'live/old/b', 'other', 'examples/c'].map((dir) => [`${dir}/main.tf`, code]),
  );
  const { specs } = await wanted(files, { include: ['./live/**', 'examples/*'], exclude: ['live/old/'] });
  expect(Object.keys(specs)).toEqual(['s-examples-c', 's-live-a']);
});

test('later layers win, and named lists are merged', async () => {
  const vars = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
  const { specs } = await wanted(
    { 'app/main.tf': code, 'app/eu.tfvars': '', 'app/.nigari.yaml': 'vars: {b: folder, c: folder, d: "{{name}}"}' },
    {
      template: { spec: { vars: vars({ a: '{{path}}/{{variant}}', b: 'template' }), targets: ['x.y'] } },
      variants: [{ name: 'eu', spec: { vars: vars({ c: 'variant' }), tfVarsFiles: ['eu.tfvars', 'all.tfvars'] } }],
      overrides: [
        { match: 'app', spec: { targets: ['x.z'] } },
        { match: 'other', spec: { approvePlan: 'auto' } },
      ],
    },
  );
  expect(specs).toEqual({
    's-app-eu': {
      path: 'app',
      upgradeOnInit: false,
      vars: vars({ a: 'app/eu', b: 'folder', c: 'variant', d: '{{name}}' }),
      tfVarsFiles: ['app/eu.tfvars', 'all.tfvars'],
      targets: ['x.z'],
    },
  });
});

test('a fault stops only its own folders', async () => {
  const { specs, faults } = await wanted(
    { 'a/b/main.tf': code, 'a-b/main.tf': code, 'c/main.tf': code, 'd"/main.tf': code },
    { template: { spec: { vars: [{ name: 'dir', value: '{{path}}' }] } } },
  );
  expect(Object.keys(specs)).toEqual(['s-c']);
  expect([...faults.values()]).toEqual([
    expect.stringContaining('a-b and a/b both give the name s-a-b'),
    expect.stringContaining('{{path}} takes only'),
  ]);
});

test('deleting a member destroys nothing, whatever the template says', async () => {
  const { specs, warnings } = await wanted(
    { 'a/main.tf': code },
    { template: { spec: { destroyResourcesOnDeletion: true } } },
  );
  expect(specs['s-a']).not.toHaveProperty('destroyResourcesOnDeletion');
  expect(warnings).toEqual([expect.stringContaining('is ignored')]);
});

test.each([
  ['the same key', reads('net'), {}, ['s-net']],
  ['another key', reads('dns'), {}, undefined],
  ['a key from a variable', reads('${var.key}'), {}, undefined],
  ['a key from a local', `locals { key = "net" }\n${reads('${local.key}')}`, {}, ['s-net']],
  ['another workspace', reads('net', 'workspace = "eu"'), {}, undefined],
  [
    'a backend that the spec replaces',
    reads('net'),
    { overrides: [{ match: 'net', spec: { backendConfig: { customConfiguration: 'backend "local" {}' } } }] },
    undefined,
  ],
])('remote state with %s', async (_, app, spec, names) => {
  const { specs } = await wanted({ 'net/main.tf': s3('net'), 'app/main.tf': app }, spec);
  expect(specs['s-app'].dependsOn?.map(({ name }) => name)).toEqual(names);
});

test('a variant depends on the same variant, and on an explicit object that manages a folder', async () => {
  const { specs, warnings } = await wanted(
    {
      'net/main.tf': s3('net'),
      'dns/main.tf': code,
      'app/main.tf': reads('net', 'workspace = terraform.workspace'),
      'app/.nigari.yaml': 'dependsOn: [../dns/, ../nowhere]',
    },
    { variants: ['eu', 'us'].map((name) => ({ name, spec: { workspace: name } })) },
    { managers: [{ name: 'own-dns', dir: 'dns', spec: {} }] },
  );
  expect(Object.keys(specs)).toEqual(['s-app-eu', 's-app-us', 's-net-eu', 's-net-us']);
  expect(specs['s-app-us'].dependsOn).toEqual([{ name: 'own-dns' }, { name: 's-net-us' }]);
  expect(warnings).toEqual(['app: it depends on nowhere, for which there is no object.']);
});

test('state stays where the bare engine has it', async () => {
  const files = {
    'fresh/main.tf': code,
    'remote/main.tf': s3('k'),
    'used/main.tf': code,
    'used/terraform.tfstate': '{}',
    'named/main.tf': 'terraform {\n backend "local" { path = "../named.tfstate" }\n}',
    'spaces/main.tf': code,
    'spaces/terraform.tfstate.d/Prod/terraform.tfstate': '{}',
  };
  const { specs } = await wanted(files, {}, { origin: '/nowhere' });
  expect(Object.entries(specs).map(([name, spec]) => [name, spec.backendConfig, spec.workspace])).toEqual([
    ['s-fresh', undefined, undefined],
    ['s-named', { localFile: '../named.tfstate' }, undefined],
    ['s-remote', { disable: true }, undefined],
    ['s-spaces-prod', { localFile: 'terraform.tfstate' }, 'Prod'],
    ['s-used', { localFile: 'terraform.tfstate' }, undefined],
  ]);
});

test('a folder that is only passed over, or that a stack may still generate, is not gone', async () => {
  const listing = await listFolders(
    {},
    snapshotOf({
      'examples/a/main.tf': code,
      '.hidden/main.tf': code,
      'emptied/README.md': '',
      'live/terragrunt.stack.hcl': 'unit "a" {\n source = "../u"\n path = get_env("NAME")\n}',
    }),
  );
  const dirs = ['examples/a', '.hidden', 'live/.terragrunt-stack/a', 'emptied', 'removed'];
  expect(dirs.filter((dir) => isGone(listing, dir))).toEqual(['emptied', 'removed']);
});

test('a move to another depth keeps the signature, and an edit does not', async () => {
  const calls = (up) => `module "m" { source = "${up}modules/m" }`;
  const files = { 'a/main.tf': calls('../'), 'b/c/main.tf': calls('../../'), 'd/main.tf': `${calls('../')}\n${code}` };
  const listing = await listFolders({}, snapshotOf(files));
  const [old, moved, edited] = listing.roots.map((root) => signaturesOf(listing, root).split(' ')[0]);
  expect([moved === old, edited === old]).toEqual([true, false]);
});

test('equal units of two environments are not taken for one that has moved', async () => {
  const unit = 'terraform { source = "git::https://example.com/m.git" }\ninputs = yamldecode(file("../env.yaml"))';
  const files = { 'a/env.yaml': 'env: a', 'b/env.yaml': 'env: b' };
  for (const dir of ['a/net', 'a/vpc', 'b/net']) files[`${dir}/terragrunt.hcl`] = unit;
  const listing = await listFolders({}, snapshotOf(files));
  const [old, moved, other] = listing.roots.map((root) => signaturesOf(listing, root));
  expect([moved === old, other === old]).toEqual([true, false]);
});

test('the units of a moved stack keep their signatures, and differ from each other', async () => {
  const stack = ['a', 'b'].map((name) => `unit "${name}" {\n source = "../unit"\n path = "${name}"\n}`).join('\n');
  const files = { 'old/terragrunt.stack.hcl': stack, 'new/terragrunt.stack.hcl': stack, 'unit/terragrunt.hcl': '' };
  const listing = await listFolders({}, snapshotOf(files));
  const [a, b, ...old] = listing.roots.map((root) => signaturesOf(listing, root));
  expect([old, a === b]).toEqual([[a, b], false]);
});

test('.nigari.yml is read too, but not beside .nigari.yaml', async () => {
  const files = { 'a/main.tf': code, 'a/.nigari.yml': 'vars: { size: 2 }' };
  expect((await wanted(files)).specs['s-a'].vars).toEqual([{ name: 'size', value: 2 }]);
  expect((await wanted({ ...files, 'a/.nigari.yaml': '' })).warnings).toEqual([expect.stringContaining('Keep one')]);
});

test('a pattern that matches nothing, and local state that cannot be read, are warned of', async () => {
  const app =
    'data "terraform_remote_state" "r" {\n backend = "local"\n config = { path = "../net/terraform.tfstate" }\n}';
  const spec = { include: ['live/*', 'apps'], overrides: [{ match: 'lvie/**', spec: {} }] };
  expect((await wanted({ 'live/net/main.tf': code, 'live/app/main.tf': app }, spec)).warnings).toEqual([
    expect.stringMatching(/include\[1\].*add "\/\*\*"/),
    expect.stringContaining('overrides[0].match: "lvie/**" matches none'),
    expect.stringContaining('live/app: it reads the local state of live/net'),
  ]);
});
