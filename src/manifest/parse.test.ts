import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { tempDir, writeFiles } from '../../test/support/files.ts';
import { runs } from '../../test/support/vitest/runs.ts';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { toJson } from '../support/json.ts';
import { loadManifests } from './load.ts';
import { parseManifests } from './parse.ts';
import { checkReferences } from './references.ts';

const head = 'apiVersion: infra.contrib.fluxcd.io/v1alpha2\nkind: Terraform\nmetadata:\n  name: app\nspec:\n';
const clean = `${head}  path: ./app\n  vars:\n    - name: n\n      value: |\n        two\n        lines\n`;
const parse = (text) => parseManifests('f.yaml', Buffer.from(text));
const contents = (text) => parse(text).manifests.map(({ id, content }) => [id, content]);
const messages = (text) => parse(text).findings.map(({ line, message }) => `${line}: ${message}`);

test.each([
  ['a BOM', `\ufeff${clean}`],
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['comments and empty documents', `# about\n---\n---\n${clean}---\n# end\n`],
  ['other kinds', `apiVersion: apps/v1\nkind: Deployment\n---\n${clean}---\n- a list\n---\njust text\n`],
  ['empty fields', `${clean}  dependsOn:\nstatus:\n  observedGeneration: -1\n`],
  ['a List', `apiVersion: v1\nkind: List\nitems:\n  - ${clean.replaceAll('\n', '\n    ').trimEnd()}\n`],
])('a file with %s reads as a clean one', (_, text) => {
  expect([contents(text), messages(text)]).toEqual([contents(clean), []]);
  expect(contents(clean)[0]).toMatchObject([
    'Terraform/default/app',
    { spec: { vars: [{ name: 'n', value: 'two\nlines\n' }] } },
  ]);
});

test.each([
  [`${head}  intervall: 1m\n`, '6: spec.intervall: unknown field; did you mean "interval"?'],
  [
    `${head}  varsFrom:\n    - kind: Secret\n      name: a\n      varKeys: []\n`,
    '9: spec.varsFrom[0].varKeys: unknown field; did you mean "varsKeys"?',
  ],
  [`${head}  interval: 10\n`, '6: spec.interval: must be a duration such as 30s, 10m or 1h30m'],
  [`${head}  sourceRef:\n    kind: GitRepository\n`, '6: spec.sourceRef.name: is required'],
  [
    `${head}  healthChecks:\n    - { name: a, type: tcp }\n`,
    '7: spec.healthChecks[0].address: is required for a tcp check',
  ],
  [`${head}  serviceAccountName: a\n`, '6: spec.serviceAccountName: has an effect only on a cluster'],
  [`${head}  path: a\n  path: b\n`, '7: invalid YAML: a key is set twice'],
  [clean.replace('kind: Terraform', 'kind: Terraform.'), '2: kind: must be Terraform, not "Terraform."'],
  ['apiVersion: v1\nkind: Secrets\n', '2: kind: unknown kind "Secrets"; did you mean "Secret"?'],
  ['apiVersion: v1\nkind: configmap\n', '2: kind: unknown kind "configmap"; did you mean "ConfigMap"?'],
  [
    'apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepo\n',
    '2: kind: unknown kind "GitRepo"; did you mean "GitRepository"?',
  ],
  [
    'apiVersion: source.toolkit.fluxcd.io/v1\nkind: OciRepository\n',
    '2: kind: unknown kind "OciRepository"; did you mean "OCIRepository"?',
  ],
  ['kind: Terrafrom\nmetadata: {}\n', '1: kind: this "Terrafrom" is left out; did you mean "Terraform"?'],
  ['apiVersion: v1\nKind: Secret\nmetadata: {}\n', '1: kind: is missing, so this document is left out'],
  [`${head}\tpath: a\n`, '6: invalid YAML: a tab is used for indentation'],
  [`${head}  vars: &a [*a]\n`, '1: invalid YAML: an alias refers to its own parent'],
  [`a: ${'['.repeat(200)}${']'.repeat(200)}\n`, '1: invalid YAML: it nests deeper than 64 levels'],
  [clean.replace('name: app', 'name: ../app'), expect.stringMatching(/^4: metadata.name: must be lower-case/)],
  [Buffer.from(`\ufeff${clean}`, 'utf16le'), '1: not UTF-8 text: save the file as UTF-8'],
])('fault %# is reported with its line and field', (text, message) => {
  expect(messages(text)).toEqual([message]);
});

test.each([
  'data:\n  a: qq secret',
  'stringData:\n  a: *qq',
  'stringData:\n  a: !qq x',
  'stringData:\n  a: "qq\\q"',
  'stringData:\n  a: qq: qq',
])('an error in a Secret does not quote it: %j', (body) => {
  const found = messages(`apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n${body}\n`);
  expect(found).toEqual([expect.not.stringContaining('qq')]);
});

test.each([
  ['v1', 'Service'],
  ['v1', 'ServiceAccount'],
  ['source.toolkit.fluxcd.io/v1', 'HelmRepository'],
  ['infra.contrib.fluxcd.io/v1alpha2', 'TerraformRun'],
  ['bitnami.com/v1alpha1', 'SealedSecret'],
  ['example.com/v1', 'Socket'],
])('%s %s is no near miss', (apiVersion, kind) => {
  expect(messages(stringify({ apiVersion, kind, metadata: { name: 'a' } }))).toEqual([]);
});

test('JSON arrays, and JSON values one after another, are read with their lines', () => {
  const name = fc.constantFrom('a', 'b', 'c');
  fc.assert(
    fc.property(
      fc.array(fc.tuple(name, fc.string()), { minLength: 1 }),
      fc.constantFrom(0, 2, '\t'),
      (items, indent) => {
        const objects = items.map(([name, value]) => terraform(name, { vars: [{ name: 'v', value }] }));
        const json = (value) => JSON.stringify(value, null, indent);
        const expected = contents(objects.map((object) => stringify(object)).join('---\n'));
        expect(expected).toHaveLength(items.length);
        const stream = objects.map(json).join('\r\n');
        for (const text of [json(objects), stream, objects.map((object) => json([object])).join('')])
          expect([contents(text), messages(text)]).toEqual([expected, []]);
        const starts = stream.split('\n').flatMap((line, index) => (line.startsWith('{') ? index + 1 : []));
        expect(parse(stream).manifests.map(({ line }) => line)).toEqual(starts);
      },
    ),
    { numRuns: runs(30) },
  );
});

test.each([
  ['012345678901', '12345678901'],
  ['0755', '755'],
  ['1.30', '1.3'],
  ['1.0', '1'],
  ['+15551234', '15551234'],
  ['0x1F', '31'],
  ['1234e5', '123400000'],
  ['1234e56', '1.234e+59'],
  ...['"0755"', '!!str 1.30', '0', '-12', '1.5', '.5', '1.2.30', '123456789012345678901234567890'].map((kept) => [
    kept,
    undefined,
  ]),
])('the unquoted number %s warns that it is read as %s', (written, read) => {
  const text = `${head}  vars:\n    - name: v\n      value:\n        list: [a, ${written}]\n`;
  const message = `9: spec.vars[0].value.list[1]: ${written} is read as the number ${read}. To keep it as it is written, put it in quotes`;
  expect(messages(text)).toEqual(read ? [message] : []);
  expect(messages(`- {}\n- ${text.replaceAll('\n', '\n  ')}`)).toEqual(read ? [message.replace('9', '10')] : []);
});

test('a key that loses digits warns, and a number in a Secret is never quoted', () => {
  expect(messages(`${head}  values:\n    012345678901: prod\n`)).toEqual([
    expect.stringContaining('012345678901 is read as'),
  ]);
  expect(messages('apiVersion: v1\nkind: Secret\nmetadata: { name: s }\nstringData: { pin: 0042 }\n')).toEqual([
    '4: stringData.pin: must be text: put the value in quotes',
  ]);
});

test('any value of a variable comes through unchanged', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 3 }), fc.bigInt(), (json, big) => {
      const value = [JSON.parse(JSON.stringify(json)), big];
      const { manifests } = parse(stringify(terraform('app', { vars: [{ name: 'v', value }] })));
      expect(JSON.parse(toJson(manifests[0].content.spec.vars[0].value[0]))).toEqual(value[0]);
      expect(toJson(manifests[0].content.spec.vars[0].value[1])).toBe(String(big));
    }),
  );
});

test('damaged text gives findings or objects, never a crash', () => {
  fc.assert(
    fc.property(
      fc.nat(clean.length),
      fc.nat(5),
      fc.string({ unit: fc.constantFrom(...'\n :-[]{}&*!|>"\'#?<a1\t') }),
      (at, cut, text) => {
        const { manifests, findings } = parse(clean.slice(0, at) + text + clean.slice(at + cut));
        expect(manifests.every(({ content }) => content) || findings.length > 0).toBe(true);
      },
    ),
    { numRuns: runs(1000) },
  );
});

test('a load finds duplicates, cycles and oversized files, and only warns of references to elsewhere', async () => {
  const dir = tempDir();
  writeFiles(dir, {
    'a.yaml': stringify(terraform('a', { dependsOn: [{ name: 'a' }] })),
    'deep/b.json': JSON.stringify(terraform('b')),
    'deep/c.yml': stringify(terraform('b')),
    'huge.yaml': '#'.repeat(9 * 2 ** 20),
    'tsconfig.json': '{ // not a manifest',
    '.hidden/x.yaml': '[',
  });
  const loaded = loadManifests([dir, join(dir, 'a.yaml')]);
  expect(
    [...loaded.findings, ...(await checkReferences(loaded))].map(({ severity, message }) => `${severity}: ${message}`),
  ).toEqual([
    `error: is defined twice; the first is at ${dir}/deep/b.json:1`,
    'error: is larger than 8 MiB: split it',
    'warning: refers to GitRepository/default/repo, which is not in these files',
    'error: spec.dependsOn forms a cycle: default/a -> default/a. Remove one of these links, such as default/a from spec.dependsOn of default/a.',
  ]);
});
