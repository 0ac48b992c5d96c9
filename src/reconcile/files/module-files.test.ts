import { mkdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { tempDir, writeFiles } from '../../../test/support/files.ts';
import { pointerTo } from '../../../test/support/git/lfs.ts';
import { terraform } from '../../../test/support/worlds/manifests.ts';
import { approveInFile } from '../../cli/commands/plans/approve-file.ts';
import { hintsInText } from '../../module/paths/hints.ts';
import { openContentStore } from '../../source/content-store.ts';
import { hasOwnPatterns, isExcludedByDefault, omissions } from '../../source/flux/exclusions.ts';
import { folderSnapshot } from '../../source/folder/folder.ts';
import { storedSnapshot } from '../../source/snapshot.ts';
import { withChangedFiles } from './changed-files.ts';
import { withoutApprovals } from './counted.ts';
import { createModuleFiles } from './module-files.ts';

const value = (expr) => `locals {\n  x = ${expr}\n}\n`;
const archive = (dir) => `data "archive_file" "a" {\n  source_dir = ${dir}\n}\n`;
const provisioner = 'resource "terraform_data" "a" {\n  provisioner "local-exec" { command = "sh run.sh" }\n}\n';
const program = 'data "external" "a" {\n  program = ["sh", "run.sh"]\n}\n';

/** Finds the files of the module `m`. A file is its text, or an entry's fields with a `text`. */
function finder() {
  const store = openContentStore(tempDir());
  const { find, changedBetween } = createModuleFiles(store);
  async function inSnapshot(snapshot, texts = []) {
    const found = await find(snapshot, 'm', { texts, varFiles: [], watched: [] });
    const job = { ...found, ...found.widen?.() };
    return { ...job, paths: [...store.readTree(job.tree).keys()] };
  }
  function snapshotOf(files) {
    const entries = Object.entries(files).map(([path, file]) => {
      const { text = '', ...fields } = typeof file === 'string' ? { text: file } : file;
      const incidental = isExcludedByDefault(path) || undefined;
      return [path, { kind: 'file', hash: store.put(Buffer.from(text)), incidental, ...fields }];
    });
    return storedSnapshot(store, { revision: 'main', digest: store.putTree(new Map(entries)) });
  }
  return {
    changedBetween,
    snapshotOf,
    fetched: (code, files = {}, { texts, omissions } = {}) =>
      inSnapshot({ ...snapshotOf({ 'm/main.tf': code, ...files }), omissions }, texts),
    local: (root) => inSnapshot(folderSnapshot(root, { store, skip: [], onFolder() {} })),
  };
}

describe('a manifest, an image or a CI file is an input where the module points at it', () => {
  const manifest = 'apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n';
  const folderLink = { 'm/link': { kind: 'symlink', text: '../far' } };
  test.each([
    [true, 'm/repo.yaml', value('file("${path.module}/repo.yaml")')],
    [false, 'm/plans/default/m.nigari-plan', program],
    [true, 'm/a.nigari-plan.tf', value('1')],
    [true, 'm/repo.yaml', value('templatefile("repo.yaml", {})')],
    [true, 'm/repo.yaml', value('file("${path.module}/${var.name}.yaml")')],
    [true, 'm/repo.yaml', value('fileset(path.module, "*.{yml,yaml}")')],
    [true, 'm/k8s/repo.yaml', value('fileset("${path.module}/k8s", "**")')],
    [true, 'm/k8s/repo.yaml', archive('"k8s"')],
    [true, 'm/repo.yaml', 'data "local_file" "a" { filename = "repo.yaml" }'],
    [true, 'm/repo.yaml', value('file(var.path)'), {}, ['{"path":"./repo.yaml"}']],
    [true, 'm/repo.yaml', value('file(var.path)'), { 'm/a.auto.tfvars': 'path = "repo.yaml"' }],
    [true, 'far/repo.yaml', value('file("${local.dir}/repo.yaml")')],
    [true, 'far/repo.yaml', program, { 'm/run.sh': 'cat ../far/repo.yaml' }],
    [true, 'far/repo.yaml', value('fileset("link", "*")'), folderLink],
    [
      true,
      'm/lib/repo.yaml',
      'module "a" { source = "./lib" }',
      { 'm/lib/a.tf': value('file("${path.module}/repo.yaml")') },
    ],
    [true, 'm/lambda.zip', 'resource "aws_lambda_function" "a" { filename = "lambda.zip" }'],
    [true, 'm/src/.gitignore', archive('"${path.module}/src"')],
    [true, 'm/src/icon.png', archive('local.settings.folder')],
    [true, 'far/icon.png', program],
    [true, 'far/repo.yaml', value('file(format("../%s/%s.yaml", "far", "repo"))')],
    [true, 'far/icon.png', archive('"${path.module}/../far"')],
    [true, 'far/repo.yaml', value('fileset(format("../%s", "far"), "*.yaml")')],
    [false, 'far/repo.yaml', value('fileset(format("../%s", "far"), "*.json")')],
    [false, 'README.md', archive('"../far"')],
    [false, 'm/repo.yaml', value('"*"')],
    [false, 'm/repo.yaml', value('split(".", "app-${var.name}")')],
    [false, 'm/repo.yaml', value('fileset(path.module, "*.json")')],
    [false, 'm/repo.yaml', value('file("${path.module}/data/${var.name}")')],
    [false, 'm/repo.yaml', provisioner.replace('command', 'working_dir = path.module\ncommand')],
    [false, 'm/lib/repo.yaml', 'module "a" { source = "./lib" }'],
    [false, 'far/repo.yaml', value('fileset(var.dir, "*.yaml")')],
    [true, 'far/icon.png', value('filemd5(local.settings.icon)'), { 'm/settings.yaml': 'icon: ../far/icon.png' }],
    [false, 'far/icon.png', value('filemd5(local.settings.icon)')],
    [false, 'm/diagram.png', value('1')],
    [false, 'm/.gitignore', value('file("${path.module}/a.txt")')],
    [false, '.github/workflows/ci.yml', program],
  ])('%s: %s with %s', async (counts, path, code, files = {}, texts = []) => {
    const { fetched, changedBetween } = finder();
    const [before, after] = await Promise.all(
      ['# one', '# two'].map((text) => fetched(code, { ...files, [path]: manifest + text }, { texts })),
    );
    expect(after.paths).toContain(path);
    expect(after.files !== before.files).toBe(counts);
    expect(changedBetween(before.tree, after.tree, after.module.footprint)).toEqual(counts ? [path] : []);
    if (!counts) expect(after.files).toBe((await fetched(code, files, { texts })).files);
  });

  test('the hints of any text are parts of it', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'a./*{},"[ \0\uE002') }), (text) => {
        const parts = hintsInText(text).flatMap(({ path = '', ending }) => [path, ending]);
        expect(parts.filter((part) => !text.includes(part))).toEqual([]);
      }),
    );
  });
});

describe('an approval', () => {
  const object = terraform('app');
  test.each([
    ['YAML', stringify(object)],
    ['YAML with CRLF and a comment', stringify(object).replace('spec:', 'spec: # ours').replaceAll('\n', '\r\n')],
    ['flow YAML', stringify(object, { collectionStyle: 'flow', lineWidth: 0 })],
    ['JSON', JSON.stringify(object)],
    ['indented JSON', JSON.stringify(object, null, 2)],
  ])('in %s changes no input, even of a module that reads it', async (_, text) => {
    const { fetched } = finder();
    const file = join(tempDir(), 'app.yaml');
    writeFileSync(file, text);
    const digest = async () =>
      (await fetched(archive('path.module'), { 'm/app.yaml': readFileSync(file, 'utf8') })).files;
    const before = await digest();
    for (const id of ['plan-main-1234', 'plan-main-5678']) {
      approveInFile(file, { namespace: 'default', name: 'app' }, id);
      expect(await digest()).toBe(before);
    }
    writeFileSync(file, text.replace('1h', '2h'));
    expect(await digest()).not.toBe(before);
  });

  test('is left out wherever it stands among the fields', () => {
    const forms = [stringify, JSON.stringify, (it) => JSON.stringify(it, null, 2), (it) => stringify(it).trim()];
    const fields = Object.entries(object.spec);
    fc.assert(
      fc.property(fc.nat(fields.length), fc.stringMatching(/^[\w.-]{0,20}$/), (at, id) => {
        const spec = Object.fromEntries(fields.toSpliced(at, 0, ['approvePlan', id]));
        for (const form of forms) expect(withoutApprovals(form({ ...object, spec }))).toBe(form(object));
      }),
    );
  });
});

describe('a Git LFS pointer', () => {
  const pointer = pointerTo('content');
  test.each([
    ['m/app.bin', value('1')],
    ['far/app.bin', value('filebase64("../far/app.bin")')],
    ['far/app.bin', value('file(var.path)')],
    ['far/app.bin', provisioner],
  ])('at %s stops %s', async (path, code) => {
    await expect(finder().fetched(code, { [path]: pointer })).rejects.toThrow(`${path} is a Git LFS pointer`);
  });

  test('elsewhere stops nothing, and reaches no runner', async () => {
    const files = { 'far/app.bin': pointer, 'far/big.zip': { withheld: 'was not fetched.' } };
    expect((await finder().fetched(value('1'), files)).paths).toEqual(['m/main.tf']);
  });

  test('in a local folder is refused with its cure', async () => {
    const root = tempDir();
    writeFiles(root, { 'm/main.tf': '', 'm/app.bin': pointer });
    await expect(finder().local(root)).rejects.toThrow(/^m\/app.bin is a Git LFS pointer.* git lfs pull/);
  });
});

test('much media goes only to the modules that may read it', async () => {
  const { fetched } = finder();
  const files = { 'm/own.png': { bulk: 1 }, 'far/film.wmv': { bulk: 2 ** 25 } };
  expect((await fetched(value('1'), files)).paths).toEqual(['m/main.tf', 'm/own.png']);
  expect((await fetched(provisioner, files)).paths).toContain('far/film.wmv');
});

test('so does a large file of any kind, which a remote module may read', async () => {
  const { fetched } = finder();
  const files = { 'far/dump.sql': 'x'.repeat(17 * 2 ** 20), 'far/small.sql': '', 'far/logo.png': { bulk: 1 } };
  expect((await fetched(value('1'), files)).paths).toEqual(['far/small.sql', 'm/main.tf']);
  expect((await fetched(value('file("../far/dump.sql")'), files)).paths).toContain('far/dump.sql');
  expect((await fetched('module "a" { source = "acme/a/aws" }', files)).paths).toHaveLength(4);
});

describe('warnings', () => {
  test.each([
    [value('fileset("www", "**")'), /^m\/main.tf:2 takes the files of a folder.*default exclusions.*spec.ignore/],
    [value('fileset(var.dir, "*.{css,png}")'), /takes the files/],
    [archive('"src"'), /takes the files/],
    [value('fileexists("logo.png")'), /looks for m\/logo.png/],
    [value('fileset("policies", "*.json")'), /^$/],
    ['resource "helm_release" "a" { chart = "nginx" }', /^$/],
  ])("over Flux's defaults, for %s", async (code, expected) => {
    const { fetched } = finder();
    expect((await fetched(code, {}, { omissions: omissions.defaults })).warnings?.join() ?? '').toMatch(expected);
    expect((await fetched(code, {}, { omissions: omissions.ownPatterns })).warnings).toBeUndefined();
  });

  test("Flux's defaults are off with any pattern, but not with a comment", () => {
    const viewWith = (text) => finder().snapshotOf({ 'a/b/.sourceignore': text }).view;
    expect(hasOwnPatterns(viewWith('# none\r\n'), '\n')).toBe(false);
    expect(hasOwnPatterns(viewWith('*.md'))).toBe(true);
    expect(hasOwnPatterns(viewWith(''), '.git/')).toBe(true);
  });

  test.each([
    [value('fileset("../../www", "*")'), {}, /main.tf:2 reads a path outside the source/],
    [archive('path.module'), {}, /own folder, to which nigari adds/],
    ['', { 'm/theme': { kind: 'folder', withheld: 'is a submodule' } }, /^m\/theme is a submodule/],
  ])('for %s with %j', async (code, files, expected) => {
    expect((await finder().fetched(code, files)).warnings).toEqual([expect.stringMatching(expected)]);
  });
});

describe('a local folder', () => {
  test.each([
    [true, provisioner, ''],
    [true, 'module "a" { source = "org/name/aws" }', ''],
    [true, value('1'), 'dependency: file://../lib'],
    [false, value('1'), ''],
  ])('gives the files around the module (%s) to %s %s, and they are no inputs', async (gives, code, data) => {
    const [root, { local }] = [tempDir(), finder()];
    writeFiles(root, { 'm/main.tf': code, 'm/data.yaml': data, 'lib/a.sh': '1' });
    const before = await local(root);
    expect(before.paths.includes('lib/a.sh')).toBe(gives);
    writeFiles(root, { 'lib/a.sh': '22' });
    expect((await local(root)).files).toBe(before.files);
  });

  test('reads ignore files as a fetched source and Git do', async () => {
    const root = tempDir();
    const rules = { '.sourceignore': '/*\n!/m\n!/lib/\n*.md', '.gitignore': '*.log', 'lib/.gitignore': '!kept.log' };
    writeFiles(root, { ...rules, 'm/main.tf': provisioner, 'm/own.log': '', 'm/a.md': '', 'far/a': '' });
    writeFiles(root, { 'lib/kept.log': '', 'lib/other.log': '' });
    mkdirSync(join(root, 'lib/empty'));
    const paths = ['lib/.gitignore', 'lib/empty', 'lib/kept.log', 'm/main.tf', 'm/own.log'];
    expect((await finder().local(root)).paths).toEqual(paths);
  });

  test('warns if the files around the module are past a limit', async () => {
    const root = tempDir();
    writeFiles(root, { 'm/main.tf': provisioner, 'disk.img': '' });
    truncateSync(join(root, 'disk.img'), 2 ** 29);
    expect((await finder().local(root)).warnings).toEqual([
      expect.stringMatching(/disk.img is larger .* \.sourceignore/),
    ]);
  });
});

describe('the files that are named as changed', () => {
  const calling = 'module "m" { source = "../shared" }\n';
  const start = { 'm/main.tf': value('1'), 'shared/main.tf': value('2'), 'other/main.tf': value('3') };

  /** Plans a local folder after each set of edits, and returns the last plan's cause. */
  async function namedAfter(edits, noted = (stamp) => stamp) {
    const [root, store] = [tempDir(), openContentStore(tempDir())];
    const finder = createModuleFiles(store);
    let last;
    for (const files of edits) {
      writeFiles(root, files);
      const snapshot = folderSnapshot(root, { store, skip: [], onFolder() {} });
      const { module, tree, isPartial, ownFiles } = await finder.find(snapshot, 'm', {
        texts: [],
        varFiles: [],
        watched: [],
      });
      const ledger = { baseline: last && { stamp: noted(last.stamp) } };
      last = await withChangedFiles(
        { finder, home: { planKey: 'key', sources: { store } } },
        { facts: { ledger }, inputs: { module, job: { tree }, isPartial, origin: root } },
        {
          stamp: { tree, ownFiles, parts: {}, wholeSource: module.footprint.unproved },
          cause: { changed: ['source files'] },
        },
      );
    }
    return last.cause.changed.map((name) => name.replace('file ', ''));
  }

  const elsewhere = { 'other/main.tf': value('4') };
  test.each([
    ['a call of a module that was there', [{ 'm/main.tf': calling }], ['m/main.tf']],
    ['a new file', [{ 'm/new/a.txt': '' }], ['m/new/a.txt']],
    ['a named file that appears', [{ 'm/main.tf': value('fileexists("../a")') }, { a: '' }], ['a']],
    ['a widening', [{ 'm/main.tf': program, ...elsewhere }], ['m/main.tf']],
    ['a narrowing', [{ 'm/main.tf': program }, { 'm/main.tf': calling, ...elsewhere }], ['m/main.tf']],
    ['an edit of the whole source', [{ 'm/main.tf': program }, { ...elsewhere, new: '' }], ['new', 'other/main.tf']],
    ['a second syntax error', [{ 'm/main.tf': 'a = = 1' }, { 'm/main.tf': 'a = = 2', ...elsewhere }], ['m/main.tf']],
  ])('after %s', async (_, edits, named) => {
    expect(await namedAfter([start, ...edits])).toEqual(named);
  });

  test('after a plan of a release that did not note what it had captured', async () => {
    const edit = { 'm/main.tf': calling, 'm/new.tf': '' };
    expect(await namedAfter([start, edit], ({ captured, ...stamp }) => stamp)).toEqual(['m/main.tf', 'm/new.tf']);
  });
});

describe('a local folder that is edited between inspection and capture', () => {
  const reads = value('file("../data/a.txt")');

  /** Finds the module's files, and makes the edit for each capture just before it. */
  function edited(editOf) {
    const root = tempDir();
    writeFiles(root, { 'm/main.tf': value('1'), 'data/a.txt': '' });
    // Timestamps are coarse, so the edit might otherwise leave the folder's as it was.
    utimesSync(join(root, 'm'), 0, 0);
    const store = openContentStore(tempDir());
    const snapshot = folderSnapshot(root, { store, skip: [], onFolder() {} });
    let captures = 0;
    function capture(footprint) {
      writeFiles(root, editOf(++captures));
      return snapshot.capture(footprint);
    }
    const additions = { texts: [], varFiles: [], watched: [] };
    return createModuleFiles(store).find({ ...snapshot, capture }, 'm', additions);
  }

  test.each([
    ['a changed file', { 'm/main.tf': reads }],
    ['a new file', { 'm/more.tf': reads }],
    ['a renamed file', { 'm/main.tf': null, 'm/more.tf': reads }],
  ])('has the footprint of %s', async (_, edit) => {
    const { module } = await edited((capture) => (capture === 1 ? edit : {}));
    expect(module.footprint.files).toContain('data/a.txt');
  });

  test('gives a result even if the edits never stop', async () => {
    const { module } = await edited((capture) => ({ 'm/main.tf': value('1'.repeat(capture + 1)) }));
    expect(module.dir).toBe('m');
  });
});
