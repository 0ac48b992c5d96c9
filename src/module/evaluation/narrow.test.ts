import { describe, expect, test } from 'vitest';
import { link, sourceOf } from '../../../test/support/source-view.ts';
import { inspectModule } from '../inspect.ts';
import { nothingGiven } from './given.ts';

const data = { 'data/a.txt': '', 'data/b.txt': '', 'data/c.json': '', 'src/main.js': '', 'README.md': '' };
const inspect = (code, files = {}, given = {}) =>
  inspectModule(sourceOf({ 'env/a/main.tf': code, ...data, ...files }), 'env/a', [], { ...nothingGiven, ...given });

/** What counts besides the module's own folder, with a slash after each folder. Or why all does. */
async function counted(...args) {
  const { folders, files, unproved } = (await inspect(...args)).footprint;
  return unproved ?? [...folders.filter((it) => it !== 'env/a').map((it) => `${it}/`), ...files].join(' ');
}

const block = (header, ...lines) => `${header} {\n${lines.join('\n')}\n}\n`;
const resource = (...lines) => block('resource "a_b" "c"', ...lines);
const locals = (...lines) => block('locals', ...lines);
const variable = (...lines) => block('variable "v"', ...lines);
const archive = (...lines) => block('data "archive_file" "z"', ...lines);
const child = (...lines) => block('module "m"', 'source = "../../lib"', ...lines);
const read = (name) => `x = file("\${path.module}/../../data/\${${name}}.txt")`;
const mapped = (path, text) => ({ mapped: [{ path, content: Buffer.from(text).toString('base64') }] });
const [a, b, both] = ['data/a.txt', 'data/b.txt', 'data/a.txt data/b.txt'];

describe('a computed path', () => {
  test.each([
    ['a_b.d.e ? "a" : "b"', both],
    ['a_b.d.e ? "a" : a_b.d.f == 1 ? "b" : "none"', both],
    ['format("%s", lower("A"))', a],
    ['join("/", ["..", "data", "b"])', b],
    ['{ k = "a", l = "b" }["k"]', a],
    ['{ k = "a", l = "b" }[a_b.d.e]', both],
    ['[for k in ["l"] : { (k) = "a" }][0].l', a],
    ['lookup({ k = "a" }, a_b.d.e, "b")', both],
    ['merge([{ k = "a" }, { l = "b" }]...).l', b],
    ['try(null.k, coalesce("", "a"))', a],
    ['split("-", "a-b")[1]', b],
    ['trimsuffix(basename("x/b.json"), ".json")', b],
    ['basename(path.cwd)', a],
    ['one(flatten([[for k, v in { a = 1 } : k]]))', a],
    ['{ for k in ["a"] : "l" => k... }.l[0]', a],
    ['terraform.workspace', b],
    ['lower("missing")', ''],
    ['count.index', 'data/'],
    ['format("%02d", 1)', 'data/'],
    ['basename(a_b.d.e)', 'data/'],
  ])('with the part %s', async (expr, expected) => {
    expect(await counted(resource(read(expr)), {}, { workspace: 'b' })).toBe(expected);
  });

  test.each([
    [variable('default = "prod"') + resource('x = file("${path.module}/${var.v}.yaml")'), ''],
    [variable('default = "../../README.md"') + resource('x = file("${path.module}/${var.v}")'), 'README.md'],
    [variable('default = "~/.ssh/id.pub"') + resource('x = file(pathexpand(var.v))'), ''],
    [variable('default = null') + resource('x = var.v == null ? "" : file(var.v)'), ''],
    [variable('type = object({ k = optional(string, "b") })', 'default = {}') + resource(read('var.v.k')), b],
    [variable('type = number', 'default = "01"') + resource(read('var.v')), 'data/'],
    [locals('top = "${path.module}/../.."', 'x = file("${local.top}/data/a.txt")'), a],
    [locals('x = file("${dirname(dirname(abspath(path.root)))}/data/a.txt")'), a],
    [locals('x = file("${path.cwd}-b/x")'), 'env/a-b/x', { 'env/a-b/x': '' }],
    [resource('for_each = toset(["a", "b"])', read('each.key')), both],
    [resource('for_each = { k = { n = "a" } }', read('each.value.n')), a],
    [resource('for_each = fileset("www", "**")', 'x = filemd5("www/${each.value}")'), '', { 'env/a/www/x/y': '' }],
    [resource('for_each = fileset(".", "*.yml")', read('trimsuffix(each.key, ".yml")')), b, { 'env/a/b.yml': '' }],
    [locals('d = "../.."', 'x = [for f in fileset(local.d, "data/*.{txt,md}") : file("${local.d}/${f}")]'), 'data/'],
    [resource(block('dynamic "d"', 'for_each = ["a"]', block('content', read('d.value')))), a],
    [resource(block('dynamic "d"', 'for_each = ["b"]', 'iterator = i', block('content', read('i.value')))), b],
    [resource('x = "%{ for n in ["a"] }${file("../../data/${n}.txt")}%{ endfor }"'), a],
    [locals('n = "a"', read('local.n')), both, { 'env/a/override.tf': locals('n = "b"') }],
    [locals('n = "a"'), a, { 'env/a/x.tf.json': '{"locals": {"x": "${file(\\"../../data/${local.n}.txt\\")}"}}' }],
    [locals('n = "l"', 'x = file("${local.n}/../README.md")'), 'data/ README.md', { 'env/a/l': link('../../data') }],
    [locals('unused = "../x"') + block('output "o"', 'value = local.unused'), ''],
    [resource('name_regex = "\\\\..*-admin$"'), ''],
  ])('%j', async (code, expected, files) => {
    expect(await counted(code, files)).toBe(expected);
  });

  test('is followed into a local module, its templates and its outputs', async () => {
    const files = {
      'lib/main.tf':
        variable() +
        locals('x = templatefile("${path.module}/${var.v}.tpl", { dir = "${path.module}/../data" })') +
        block('output "dir"', 'value = "${path.module}/../src"'),
      'lib/t.tpl': '${file("${dir}/b.txt")}',
    };
    const code = child('for_each = toset(["t"])', 'v = each.key') + archive('source_dir = module.m["t"].dir');
    expect(await counted(code, files)).toBe(`lib/ src/ ${b}`);
  });

  test('takes the folder if a listing is long', async () => {
    const files = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`env/a/www/${index}`, '']));
    const code = resource('for_each = fileset("www", "*")', 'x = file("../../data/${each.key}")');
    expect(await counted(code, files)).toBe('data/');
  });
});

describe('a known path argument', () => {
  test.each([
    [archive('source_dir = "../../src"', 'output_path = "../../build/${a_b.c.d}.zip"'), 'src/'],
    [archive('source_dir = "${path.module}/../../src"') + resource('x = data.archive_file.z.output_sha'), 'src/'],
    [archive('source_file = "../../src/main.js"') + resource('depends_on = [data.archive_file.z]'), 'src/main.js'],
    [
      archive(
        'for_each = { f = { dir = "../../src", size = 1 } }',
        'source_dir = each.value.dir',
        'x = each.value.size',
      ),
      'src/',
    ],
    [
      archive('source_dir = "../../src"', 'output_path = "../z.zip"') +
        block('resource "aws_lambda_function" "f"', 'filename = data.archive_file.z.output_path'),
      'src/',
    ],
    [block('data "local_file" "f"', 'filename = "../../README.md"'), 'README.md'],
  ])('%j', async (code, expected) => {
    expect(await counted(code)).toBe(expected);
  });
});

describe("a variable's value", () => {
  const code = variable('default = "a"') + resource(read('var.v'));

  test.each([
    [{ variables: { v: 'b' } }],
    [{ variables: { v: '../data/b' } }],
    [{ env: { TF_VAR_v: 'b' } }],
    [{ env: { TF_CLI_ARGS_plan: "-refresh=false -var 'v=b'" } }],
    [{ env: { TF_CLI_ARGS: '-var=v="b"' } }],
    [{ env: { TF_CLI_ARGS_plan: '-var-file=x.tfvars' } }, { 'env/a/x.tfvars': 'v = "b"' }],
    [{ env: { TF_CLI_ARGS_plan: '-var-file x.tfvars' }, ...mapped('x.tfvars', 'v = "b"') }],
    [{ varFiles: ['x.json'] }, { 'x.json': '{"v": "b"}' }],
    [mapped('x.auto.tfvars', 'v = "b"')],
    [{}, { 'env/a/terraform.tfvars': 'v = "b"' }],
    [{}, { 'env/a/x.auto.tfvars.json': '{"v": "b"}' }],
  ])('from %j %j', async (given, files) => {
    expect(await counted(code, files, given)).toBe(both);
  });

  test.each([
    { variables: { v: { k: 'b' } } },
    { variables: { v: '{"k": "b"}' } },
    { env: { TF_VAR_v: '{ k = "b" }' } },
  ])('is decoded from %j', async (given) => {
    expect(await counted(variable('type = map(string)') + resource(read('var.v.k')), {}, given)).toBe(b);
  });

  test('in a file outside the folder brings that file', async () => {
    const given = { env: { TF_CLI_ARGS_plan: '-var-file=../x.tfvars' } };
    expect(await counted(code, { 'env/x.tfvars': 'v = "b"' }, given)).toBe(`${both} env/x.tfvars`);
  });

  test.each([
    [{ unseenEnv: ['TF_VAR_v'] }, 'main.tf:5 calls file() with a path that depends on variable "v", which the runner'],
    [{ runsRemotely: true }, 'variable "v", which the remote workspace may set'],
    [{}, 'variable "v", which the remote workspace may set', { 'env/a/b.tf': 'terraform {\n cloud {}\n}' }],
    [{ env: { TF_CLI_ARGS: '-var-file=/etc/x' } }, 'variable "v", which a -var-file in TF_CLI_ARGS may set'],
    [{ env: { TF_CLI_ARGS: '-var v=\\b' } }, 'TF_CLI_ARGS has escapes'],
    [{ env: { TF_CLI_ARGS_init: '-backend-config=../x' } }, 'TF_CLI_ARGS_init has a relative path'],
    [{}, 'variable "v", whose value cannot be read', { 'env/a/terraform.tfvars': 'v = true ? "a" : "b"' }],
    [mapped('terraform.tfvars', 'v = = 1'), 'env/a/terraform.tfvars:1 cannot be parsed'],
    [mapped('override.tf', ''), 'env/a/override.tf:1 is code from spec.fileMappings'],
  ])('is in doubt with %j', async (given, reason, files) => {
    expect(await counted(code, files, given)).toContain(reason);
  });

  test.each(['hunter2', '../hunter2', '../../../../hunter2', '{"hunter2": "../hunter2"}'])(
    '%s is in no footprint and no message',
    async (v) => {
      const uses = [resource(read('var.v')), archive('source_dir = var.v'), resource('x = var.v')];
      for (const use of uses) {
        const { footprint, clues } = await inspect(
          variable('type = any') + use + locals(read('lower("a")')),
          {},
          { variables: { v } },
        );
        expect(JSON.stringify([footprint, clues.named, clues.warnings])).not.toContain('hunter2');
      }
    },
  );
});

describe('the whole source counts', () => {
  const leaves = 'has a relative path that leaves its folder';
  const chain = (next) =>
    locals('l0 = "a"', ...Array.from({ length: 400 }, (_, n) => `l${n + 1} = ${next(`local.l${n}`)}`));

  test.each([
    [resource(read('data.a_b.c.id')), 'main.tf:2 calls file() with a path that depends on data.a_b.c.id'],
    [
      variable() + resource(read('var.v')),
      'main.tf:5 calls file() with a path that depends on variable "v", which has no value',
    ],
    [resource(read('yamldecode(file("s.yaml")).name')), "depends on a file's content"],
    [resource(read('title("a")')), 'depends on title()'],
    [resource(read('replace("a", "/a/", "b")')), 'depends on replace()'],
    [resource(read('format(["%s", "a"]...)')), 'depends on format()'],
    [resource(read('join("/", a_b.d.e ? ["b", "a"] : toset([]))')), 'depends on join()'],
    [resource(read('[{ k = "a" }][*].k[0]')), 'depends on a splat'],
    [resource(read('"../../x"')), 'main.tf:2 calls file() with a path that may leave the source'],
    [resource(read('"${count.index}/../a"')), 'a path that may leave the source'],
    [resource(read('lower("out")')), 'a path that may leave the source', { 'data/out.txt': link('/etc/hosts') }],
    [resource('x = fileset(lower("."), ".{a,.}/*")'), 'a pattern that may leave its folder'],
    [
      archive('source_dir = "../.."'),
      'main.tf:2 sets source_dir of archive_file to a path that covers the whole source',
    ],
    [archive('source_dir = "../${a_b.c.d}"'), 'sets source_dir of archive_file to a path that depends on a_b.c.d'],
    [locals('d = "../x"') + resource('x = jsonencode({ k = [local.d] })'), `main.tf:2 ${leaves}`],
    [resource('for_each = { "../x" = 1 }', 'x = each.key'), `main.tf:2 ${leaves}`],
    [resource(block('dynamic "d"', 'for_each = ["../x"]', block('content', 'x = d.value'))), `main.tf:3 ${leaves}`],
    [archive('output_path = "../x"') + resource('x = data.archive_file.z.output_path'), `main.tf:2 ${leaves}`],
    [block('module "m"', 'source = "a/b/c"', 'x = "../x"'), `main.tf:3 ${leaves}`],
    [child('v = "../x"'), `main.tf:3 ${leaves}`, { 'lib/main.tf': variable() + resource('x = var.v') }],
    [resource('x = templatefile("t", { d = "../x" })'), `main.tf:2 ${leaves}`, { 'env/a/t': 'cd ${d}' }],
    [locals(read('lower("a")')), 'z.tf:1 uses external', { 'env/a/z.tf': 'data "external" "e" {}' }],
    [locals('l = local.l', read('local.l')), 'main.tf:2 has a value that may depend on itself'],
    [
      child(),
      'lib/main.tf:1 calls a module that calls itself',
      { 'lib/main.tf': block('module "m"', 'source = "./"') + locals(read('lower("a")')) },
    ],
    [locals(read('local.l400')) + chain((last) => last), 'too long a chain of references'],
    [
      chain((last) => `a_b.c.d ? "\${${last}}0" : "\${${last}}1"`) + locals(read('local.l400')),
      'more than 1024 possible values',
    ],
  ])('case %#', async (code, reason, files) => {
    const unproved = await counted(code, files);
    expect(unproved).toContain(reason);
    expect(unproved).toMatch(/^[\w/]+\.tf:\d+ /);
  });
});

test('a module that its literal paths prove is not evaluated', async () => {
  const code = variable() + archive('source_dir = var.v') + resource('x = file("../missing")');
  expect(await counted(code, {}, { unseenEnv: ['TF_VAR_v'], ...mapped('override.tf', '') })).toBe('env/missing');
});
