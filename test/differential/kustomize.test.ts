import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadManifests } from '../../src/manifest/load.ts';
import { parseManifests } from '../../src/manifest/parse.ts';
import { canonicalJson } from '../../src/support/json.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { toolBin } from '../support/tools.ts';
import { terraform } from '../support/worlds/manifests.ts';

const app = { ...terraform('app', { approvePlan: 'auto' }), metadata: { name: 'app', labels: { team: 'a' } } };
const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: { replicas: 1 } };
const merge = (spec) => ({ apiVersion: app.apiVersion, kind: 'Terraform', metadata: { name: 'app' }, spec });
const removal = JSON.stringify([{ op: 'remove', path: '/spec/approvePlan' }]);
const resources = ['app.yaml', 'web.yaml'];

function layOut(fields, more = {}) {
  const dir = tempDir();
  const files = {
    'k/app.yaml': app,
    'k/web.yaml': deployment,
    'k/kustomization.yaml': { resources, ...fields },
    ...more,
  };
  writeFiles(dir, Object.fromEntries(Object.entries(files).map(([path, value]) => [path, stringify(value)])));
  return dir;
}
const warnings = (...paths) =>
  loadManifests(paths).findings.flatMap(({ message }) => (message.includes('kustomization') ? message : []));
const resultOf = (manifests) =>
  [...manifests].map(({ id, content, document }) => canonicalJson([id, content, document.metadata.labels])).sort();

const base = { 'base/kustomization.yaml': { resources: ['db.yaml'] }, 'base/db.yaml': terraform('db') };
const inner = (fields) => ({
  'k/sub/kustomization.yml': { resources: ['db.yaml'], ...fields },
  'k/sub/db.yaml': terraform('db'),
});
const component = (fields) => ({
  'c/kustomization.yaml': { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...fields },
});

test.each([
  [{}, {}, ''],
  [{ namespace: 'default' }, {}, ''],
  [{ namespace: 'prod' }, {}, 'change Terraform/default/app (namespace)'],
  [{ namePrefix: 'a-' }, {}, 'namePrefix'],
  [{ nameSuffix: '-a' }, {}, 'nameSuffix'],
  [{ labels: [{ pairs: { team: 'a' } }] }, {}, ''],
  [{ labels: [{ pairs: { team: 'b' } }] }, {}, 'labels'],
  [{ commonAnnotations: { a: 'b' } }, {}, 'commonAnnotations'],
  [{ images: [{ name: 'nginx', newTag: 'a' }], replicas: [{ name: 'web', count: 2 }] }, {}, ''],
  [{ resources: ['app.yaml'] }, {}, ''],
  [{}, { 'k/retired.yaml': terraform('retired') }, 'leave out retired.yaml'],
  [{}, inner({}), 'leave out sub/db.yaml'],
  [{ resources: [...resources, 'sub'] }, inner({}), ''],
  [{ resources: [...resources, 'sub'] }, inner({ namespace: 'prod' }), 'change Terraform/default/db (namespace)'],
  [{ resources: [...resources, '../base'] }, base, 'also read ../base/db.yaml'],
  [{ resources: [...resources, 'db.txt'] }, { 'k/db.txt': terraform('db') }, 'also read db.txt'],
  [{ patches: [{ target: { kind: 'Terraform' }, patch: removal }] }, {}, '(patches)'],
  [{ patches: [{ target: { name: 'a.*', labelSelector: 'team=a' }, patch: removal }] }, {}, '(patches)'],
  [{ patches: [{ target: { kind: 'Terraform', labelSelector: 'team=b' }, patch: removal }] }, {}, ''],
  [{ patches: [{ target: { kind: 'Terraform', name: 'ap' }, patch: removal }] }, {}, ''],
  [{ patches: [{ patch: stringify({ ...deployment, spec: { replicas: 2 } }) }] }, {}, ''],
  [{ patches: [{ patch: stringify(merge({ approvePlan: 'auto' })) }] }, {}, ''],
  [{ patches: [{ patch: stringify(merge({ approvePlan: null })) }] }, {}, '(patches)'],
  [{ patches: [{ patch: stringify({ ...merge({}), $patch: 'delete' }) }] }, {}, '(patches)'],
  [{ patchesStrategicMerge: ['p.yaml'] }, { 'k/p.yaml': merge({ destroy: true }) }, 'take p.yaml as a patch'],
  [{ secretGenerator: [{ name: 's', literals: ['a=b'] }] }, {}, 'add objects (secretGenerator)'],
  [{ components: ['../c'] }, component({ patches: [{ target: { kind: 'Terraform' }, patch: removal }] }), '(patches)'],
  [{ components: ['../c'] }, component({ replicas: [{ name: 'web', count: 2 }] }), ''],
])('a kustomization with %j warns just if kustomize gives another result', (fields, more, warning) => {
  const folder = join(layOut(fields, more), 'k');
  const built = execFileSync(join(toolBin('kustomize'), 'kustomize'), ['build', folder], { stdio: 'pipe' });
  const [theirs, ours] = [parseManifests('built', built).manifests, loadManifests([folder]).manifests.values()];
  expect(canonicalJson(resultOf(ours)) === canonicalJson(resultOf(theirs))).toBe(!warning);
  expect(warnings(folder)).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test('naming a part of a kustomization warns of what would change in that part', () => {
  const dir = layOut(
    { resources: [...resources, 'sub'], patches: [{ target: { name: 'db' }, path: 'p.yaml' }] },
    { ...inner({}), 'k/p.yaml': merge({ destroy: true }), 'k/unlisted.yaml': terraform('unlisted') },
  );
  const at = (path) => warnings(join(dir, 'k', path));
  expect([at('app.yaml'), at('unlisted.yaml')]).toEqual([[], []]);
  for (const path of ['sub', 'sub/db.yaml'])
    expect(at(path)).toEqual([expect.stringContaining('change Terraform/default/db')]);
  expect(at('p.yaml')).toEqual([expect.stringContaining('take p.yaml as a patch')]);
  expect(at('kustomization.yaml')).toEqual([expect.stringContaining('also read app.yaml, sub/db.yaml.')]);
});

test("Flux's Kustomization is none, a remote base warns, and a cycle ends", () => {
  const flux = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', resources: undefined };
  expect(warnings(layOut(flux))).toEqual([]);
  expect(warnings(layOut({ resources: [...resources, 'https://git.invalid/base'] }))).toEqual([
    expect.stringContaining('remote resources'),
  ]);
  expect(warnings(layOut({ resources: [...resources, '.'], namespace: 'prod' }))).toHaveLength(1);
});
