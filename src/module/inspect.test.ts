import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { link, sourceOf } from '../../test/support/source-view.ts';
import { UserError } from '../support/errors.ts';
import { nothingGiven } from './evaluation/given.ts';
import { inspectModule } from './inspect.ts';

const inspect = (code, files = {}, values = [], variables = {}) =>
  inspectModule(sourceOf({ 'env/a/main.tf': code, ...files }), 'env/a', values, { ...nothingGiven, variables });
const footprint = async (...args) => (await inspect(...args)).footprint;
const local = (expr) => `locals {\n  x = ${expr}\n}\n`;
const argument = (expr) => `resource "a_b" "c" {\n  x = ${expr}\n}\n`;
const usedVariable = `${argument('var.b')}variable "b" {}\n`;
const call = (source) => `module "m" {\n  source = "${source}"\n}\n`;
const own = { folders: ['env/a'], files: [] };

describe('the path', () => {
  const view = sourceOf({
    'main.tf': '',
    'a/b/main.tofu': '',
    'docs/.hidden.tf': '',
    'docs/main.tf~': '',
    alias: link('a/b'),
  });

  test.each([
    ['', ''],
    ['.', ''],
    ['/', ''],
    ['./a/b', 'a/b'],
    ['a/b/', 'a/b'],
    ['/a/b', 'a/b'],
    ['a/../a//b', 'a/b'],
    ['alias', 'a/b'],
  ])('%j is the folder %j', async (path, dir) => {
    expect((await inspectModule(view, path)).dir).toBe(dir);
  });

  test.each([
    ['..', 'leaves the source'],
    ['/../a/b', 'leaves the source'],
    ['a/../../a/b', 'leaves the source'],
    ['nowhere', 'does not exist'],
    ['a\0b', 'does not exist'],
    ['main.tf', 'is a file'],
    ['docs', 'holds no .tf'],
  ])('%j is refused', async (path, message) => {
    const result = inspectModule(view, path);
    await expect(result).rejects.toThrow(UserError);
    await expect(result).rejects.toThrow(message);
  });

  test('must not leave through a symlink', async () => {
    await expect(inspectModule(sourceOf({ out: link('../x') }), 'out/y')).rejects.toThrow('The symlink out leaves');
  });

  test('keeps the symlink that leads to it', async () => {
    expect((await inspectModule(view, 'alias')).footprint).toEqual({ folders: ['a/b'], files: ['alias'] });
  });
});

describe('a proved footprint', () => {
  test.each([
    ['file("own.txt")', []],
    ['file("../x")', ['env/x']],
    ['file("../a b ")', ['env/a b ']],
    ['file("\\u002e./x")', ['env/x']],
    ['file("../$${x}")', ['env/${x}']],
    ['core::file(("../x"))', ['env/x']],
    ['filebase64sha256("${path.module}/../x")', ['env/x']],
    ['fileexists("${path.root}/../../x")', ['x']],
    ['filemd5("${path.cwd}/${path.module}/../x")', ['env/x']],
    ['file("${abspath(path.module)}/../x")', ['env/x']],
    ['file(abspath("../x"))', ['env/x']],
    ['"a${"b${file("../x")}"}"', ['env/x']],
    ['[for k in var.l : { (k) = file("../x") } if fileexists("../y")][0]', ['env/x', 'env/y']],
    [
      '<<-EOT\n  # ${file("../x")}\n  %{ if fileexists("../y") }${file("../z")}%{ endif }\n  EOT',
      ['env/x', 'env/y', 'env/z'],
    ],
    ['file("/etc/hosts")', []],
    ['file(pathexpand("~/.ssh/id.pub"))', []],
    ['"$${file(var.x)}"', []],
    ['"wait... 1..5 and so on.."', []],
    ['"${path.module}/out/${var.name}.zip"', []],
    ['basename(path.cwd)', []],
    ['provider::aws::arn_parse(var.arn)', []],
    ['1 # ../x file(var.x)', []],
  ])('%s', async (expr, files) => {
    expect(await footprint(local(expr))).toEqual({ ...own, files });
    expect(await footprint(`\uFEFF${local(expr).replaceAll('\n', '\r\n')}`)).toEqual({ ...own, files });
  });

  test.each([
    'variable "v" {\n description = "See ../README.md"\n}',
    'provider "kubernetes" {\n exec {\n command = "aws"\n }\n}',
    'data "aws_glue_script" "x" {}',
    call('git::https://example.com/m.git//sub'),
  ])('%j adds nothing', async (code) => {
    expect(await footprint(code, { 'env/a/.x.tf': '{', 'env/a/other.tfvars': 'a = "../x"' })).toEqual(own);
  });

  test('holds the base of a fileset', async () => {
    expect((await footprint(local('fileset("../data", "**/*.json")'))).folders).toEqual(['env/a', 'env/data']);
  });

  test('follows local modules, whose bare paths start at the root module', async () => {
    const files = {
      'lib/m/main.tf': call('../n') + local('[file("${path.module}/../x"), file("../y")]'),
      'lib/n/main.tf.json': JSON.stringify({ module: { back: { source: '../m' } } }),
      'lib/unused/main.tf': local('file(var.x)'),
    };
    expect(await footprint(call('../../lib/m') + call('../missing'), files)).toEqual({
      folders: ['env/a', 'env/missing', 'lib/m', 'lib/n'],
      files: ['env/y', 'lib/x'],
    });
  });

  test('follows templates, also in a circle', async () => {
    const files = {
      'env/t': 'EOT\n"${templatefile("../u", {})}"',
      'env/u': '${file("../x")}${templatefile("../t", {})}',
    };
    expect(await footprint(local('templatefile("../t", {})'), files)).toEqual({
      ...own,
      files: ['env/t', 'env/u', 'env/x'],
    });
  });

  test('reads JSON with repeated keys', async () => {
    const json = '{"//": "../no", "locals": {"a": "${file(\\"../x\\")}"}, "locals": [{"b": "${file(\\"../y\\")}"}]}';
    expect(await footprint('', { 'env/a/x.tofu.json': json })).toEqual({ ...own, files: ['env/x', 'env/y'] });
  });

  test('follows symlinks, and reads a linked file as part of the module', async () => {
    const files = {
      'env/a/shared.tf': link('../../hop'),
      hop: link('lib/shared.tf'),
      'lib/shared.tf': local('file("${path.module}/../x")'),
      'env/a/deep/data': link('../../../data'),
      'data/more': link('../dangling'),
      'data/self': link('.'),
    };
    expect(await footprint('', files)).toEqual({
      folders: ['data', 'env/a'],
      files: ['dangling', 'env/x', 'hop', 'lib/shared.tf'],
    });
  });

  test('touches nothing else in the source', async () => {
    const view = sourceOf({ 'a/main.tf': '', 'b/main.tf': '', 'b/out': link('/etc') });
    const touched = new Set();
    const spy = (method) => (path) => touched.add(path) && view[method](path);
    await inspectModule({ kind: spy('kind'), list: spy('list'), read: spy('read') }, 'a');
    expect([...touched].filter((path) => !path.startsWith('a/'))).toEqual(['a']);
  });
});

describe('an unproved footprint', () => {
  test.each([
    ['file(var.x)', []],
    ['file("${path.module}/${var.x}")', []],
    ['file("${path.module~} /x")', []],
    ['file("../../../x")', []],
    ['fileset(path.module, var.pattern)', []],
    ['fileset(path.module, "../x/*")', ['env/x']],
    ['templatestring(local.t, {})', []],
    ['provider::local::direxists("x")', []],
    ['"../x"', ['env/x']],
    ['"${path.module}/../x"', ['env/x']],
    ['"../x/${var.name}"', ['env/x']],
    ['"sh ../x.sh --in=../y"', ['env/x.sh', 'env/y']],
    ['"${var.dir}/.."', []],
    ['"${path.cwd}-b"', []],
    ['replace(path.cwd, "/a", "/b")', []],
    ['dirname(local.here)', []],
    ['<<EOT\nrun ../x\nEOT', ['env/x']],
    ['<<EOT\nEOT${file("x")}\nEOT', []],
  ])('%s', async (expr, files) => {
    expect(await footprint(argument(expr))).toEqual({
      ...own,
      files,
      unproved: expect.stringMatching(/^env\/a\/main.tf:2 /),
    });
  });

  test.each([
    [argument('dirname(path.module)'), 'leaves its folder'],
    [argument('join("/", [path.module, "..", "x"])'), 'leaves its folder'],
    [`${argument('var.description')}variable "description" {\n default = "../x"\n}`, 'leaves its folder'],
    ['data "external" "x" {}', 'uses external'],
    ['check "c" {\n data "external" "x" {}\n}', 'uses external'],
    ['provider "helm" {\n kubernetes = { exec = { command = "./token" } }\n}', 'may run a program'],
    ['provider "kubernetes" {\n exec {\n command = "bash"\n }\n}', 'may run a program'],
    [call('${local.base}/m'), 'source is computed'],
    ['locals {\n a = 1\n b = = 2\n}', 'main.tf:3 cannot be parsed'],
  ])('%j', async (code, reason) => {
    expect((await footprint(code)).unproved).toContain(reason);
  });

  test.each([
    ['terraform.tfvars', 'a = 1\nb = ["../x"]'],
    ['b.auto.tfvars.json', '{\n"b": "..\\/x"}'],
    ['b.tf.json', '{"provider":\n{"b": {"c": "${path.module}/../x"}}}'],
  ])('a path in %s', async (name, content) => {
    const unproved = `env/a/${name}:2 has a relative path that leaves its folder`;
    expect(await footprint(usedVariable, { [`env/a/${name}`]: content })).toEqual({
      ...own,
      files: ['env/x'],
      unproved,
    });
  });

  test('a template that reads through its own variables', async () => {
    const files = { 'env/a/t': 'a\n${file("${path.module}/x")}' };
    expect((await footprint(local('templatefile("t", { path = a_b.c.d })'), files)).unproved).toContain(
      'env/a/t:2 calls file()',
    );
  });

  test.each(['../x', '{"a":["\\u002e./x", "../secret"]}'])('the value %s, which stays hidden', async (value) => {
    expect(await footprint(usedVariable, { 'env/x': '' }, ['wait...', value], { b: value })).toEqual({
      ...own,
      files: ['env/x'],
      unproved: 'env/a/main.tf:4 declares variable "b", whose value has a relative path that leaves its folder',
    });
  });

  test.each([
    ['size', 'main.tf', `# ${'x'.repeat(2 ** 20)}`],
    ['lists', 'main.tf', local(`${'['.repeat(20_000)}${']'.repeat(20_000)}`)],
    ['operators', 'main.tf', local(`${'!'.repeat(20_000)}a`)],
    ['blocks', 'main.tf', `${'a {\n'.repeat(20_000)}${'}\n'.repeat(20_000)}`],
    ['labels', 'main.tf', `${'a '.repeat(20_000)}{}`],
    ['strings', 'main.tf', local(`${'"${'.repeat(2000)}a${'}"'.repeat(2000)}`)],
    ['directives', 'main.tf', local(`"${'%{if a}'.repeat(5000)}${'%{endif}'.repeat(5000)}"`)],
    ['errors', 'main.tf', '( [ "${ a ? '.repeat(20_000)],
    ['JSON', 'x.tf.json', `${'['.repeat(20_000)}${']'.repeat(20_000)}`],
  ])('past the limit on %s, and the parser still works', async (what, name, content) => {
    expect((await footprint('', { [`env/a/${name}`]: content })).unproved).toMatch(
      /larger than|nests|cannot be parsed/,
    );
    expect(await footprint(local(`"${what}"`))).toEqual(own);
  });
});

test.each([
  [call('../../../m'), {}, 'env/a/main.tf:2: module "m" has the source "../../../m", which leaves the source'],
  [call('../m'), { 'env/m': link('/opt/m') }, 'The symlink env/m leaves'],
  [local('file("../out/x")'), { 'env/out': link('../..') }, 'The symlink env/out leaves'],
  ['', { 'env/a/sub/out': link('/etc/passwd') }, 'The symlink env/a/sub/out leaves'],
  ['', { 'env/a/d': link('../d'), 'env/d/out': link('../../..') }, 'The symlink env/d/out leaves'],
])('%j with %j is refused', async (code, files, message) => {
  await expect(inspect(code, files)).rejects.toThrow(message);
});

describe('the backend', () => {
  const s3 = 'terraform {\n  backend "s3" {}\n}\n';

  test.each([
    [{ 'main.tf': s3 }, 's3'],
    [{ 'main.tf': 'terraform {\n cloud {}\n}' }, 'cloud'],
    [{ 'main.tf': 'terraform {\n backend gcs {}\n}' }, 'gcs'],
    [{ 'x.tf.json': '{"terraform": [{"backend": {"pg": {}}}]}' }, 'pg'],
    [{ 'z.tf': s3, 'a_override.tf': s3.replace('s3', 'http') }, 'http'],
    [{ 'main.tf': `x = "\${ [ (\n${s3}` }, 's3'],
    [{ 'main.tf': '@ terraform { backend /* c */ "s3" { a = 1e3 } }' }, 's3'],
    [{ 'main.tf': `# ${'x'.repeat(2 ** 20)}\n${s3}` }, 's3'],
    [{ 'x.tf.json': '{"terraform": {"backend": {"pg": {}}},' }, 'pg'],
    [{ 'main.tf': `/*\n${s3}*/` }, undefined],
    [{ 'main.tf': '@\n# backend "s3" {}' }, undefined],
    [{ 'main.tf': 'data "terraform_remote_state" "x" {\n backend = "s3"\n}' }, undefined],
    [{ 'main.tf': call('./m'), 'm/main.tf': s3 }, undefined],
  ])('case %#', async (files, backend) => {
    expect((await inspectModule(sourceOf(files), '')).backend).toBe(backend);
  });

  test('is found beside any text that breaks the file', async () => {
    const junk = fc.array(fc.constantFrom('"', '${', '}', '{', '<<E\n', '\n', '(', '[', 'a', '=', ' ', '%{', '\\'));
    await fc.assert(
      fc.asyncProperty(junk, junk, async (before, after) => {
        expect((await inspect(`@${before.join('')}\n${s3}${after.join('')}`)).backend).toBe('s3');
      }),
    );
  });
});

test('variables have the class of their declared type', async () => {
  const declare = (name, type) => `variable "${name}" {\n ${type ? `type = ${type}` : ''}\n}\n`;
  const code =
    declare('a') + declare('b', 'any') + declare('c', 'number') + declare('d', 'list(string)') + declare('e');
  const files = {
    'env/a/j.tf.json': '{"variable": {"f": {"type": "bool"}, "g": {"type": "map(any)"}}}',
    'env/a/a_override.tf': declare('c') + declare('e', 'string'),
  };
  expect((await inspect(code, files)).variables).toEqual({
    a: 'untyped',
    b: 'any',
    c: 'primitive',
    d: 'collection',
    e: 'primitive',
    f: 'primitive',
    g: 'collection',
  });
});

describe('the init key', () => {
  const base = `${call('./m')}terraform {\n required_version = ">= 1"\n}\nresource "random_id" "a" { byte_length = 1 }\n`;
  const key = async (...args) => (await inspect(...args)).initKey;

  test.each([
    ['an argument', base.replace('= 1 }', '= 2 }'), {}, false],
    ['a comment', `# hello\n${base}`, {}, false],
    ['a resource of a known provider', base, { 'env/a/b.tf': 'resource "random_pet" "b" {}' }, false],
    ['a built-in resource', `${base}resource "terraform_data" "b" {}`, {}, false],
    ['a module input', base.replace('source', 'x = 1\nsource'), {}, false],
    ['variable files', base, { 'env/a/terraform.tfvars': 'a = 1' }, false],
    ['a terraform block', base.replace('>= 1', '>= 2'), {}, true],
    ['a module name', base.replace('"m"', '"n"'), {}, true],
    ['a module version', base.replace('source', 'version = "1"\nsource'), {}, true],
    ['a new provider', `${base}data "local_file" "b" {}`, {}, true],
    ['a provider argument', base.replace('byte_length = 1', 'provider = other.x'), {}, true],
    ['a provider block', `${base}provider "aws" {}`, {}, true],
    ['a provider in a child', base, { 'env/a/m/main.tf': 'resource "tls_key" "b" {}' }, true],
    ['the lock file', base, { 'env/a/.terraform.lock.hcl': '' }, true],
  ])('after a change to %s', async (_, code, files, changes) => {
    expect((await key(code, files, ['new'])) !== (await key(base))).toBe(changes);
  });

  test.each([call('${local.x}'), 'terraform {\n backend "s3" { key = var.k }\n}\n'])(
    'takes values in for %j',
    async (code) => {
      const keys = await Promise.all([
        key(code),
        key(code, {}, ['new']),
        key(code + local('1')),
        key(code, { 'env/a/terraform.tfvars': 'k = 1' }),
      ]);
      expect(new Set(keys).size).toBe(4);
    },
  );
});

test('a file is found however deep in an expression it is read', async () => {
  const wrap = fc.constantFrom(
    (e) => `upper(${e})`,
    (e) => `"a \${${e}} $\${b}"`,
    (e) => `"%{ for v in ${e} }x%{ endfor }"`,
    (e) => `[1, ${e}][0].a`,
    (e) => `{ k = ${e} }`,
    (e) => `{ (${e}) = 1 }`,
    (e) => `(a.b ? ${e} : null)`,
    (e) => `(1 + /* c */ ${e})`,
    (e) => `a[*].b[${e}]`,
    (e) => `{ for k, v in m : k => ${e}... }`,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(wrap), fc.boolean(), async (wraps, asJson) => {
      const expr = wraps.reduce((inner, outer) => outer(inner), 'file("${path.module}/../x")');
      const json = { 'env/a/x.tf.json': JSON.stringify({ locals: { x: `\${${expr}}` } }) };
      expect(await (asJson ? footprint('', json) : footprint(local(expr)))).toEqual({ ...own, files: ['env/x'] });
    }),
  );
});
