import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openContentStore } from '../../src/source/content-store.ts';
import { resolveRef } from '../../src/source/git/refs.ts';
import { sha256 } from '../../src/support/hash.ts';
import { gitRepo } from '../support/git/git.ts';
import { dockerConfig, login, startRegistry } from '../support/servers/registry.ts';
import { s3Keys, startS3 } from '../support/servers/s3.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { gitRepository, greeting, secret, terraform } from '../support/worlds/manifests.ts';

const moduleFor = (subject) => ({ 'app/main.tf': greeting().replace('World', subject) });

function declare(world, kind, spec, credentials) {
  const source = {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind,
    metadata: { name: 'modules' },
    spec: { interval: '1h', insecure: true, secretRef: { name: 'login' }, ...spec },
  };
  const app = terraform('app', { approvePlan: 'auto', sourceRef: { kind, name: 'modules' } });
  return world.declare(secret('login', credentials), source, app);
}

/** Runs once, checks the greeting, and returns the revision that was applied. */
async function applies(world, subject) {
  const result = await world.run();
  expect(result.code, result.all).toBe(0);
  expect((await world.state('app')).outputs.greeting.value).toBe(`Hello, ${subject}!`);
  return (await world.get('app')).status.lastAppliedRevision;
}

test('applies a module from a registry, and then its next version', async () => {
  const world = embeddedWorld();
  const registry = await startRegistry({ auth: true });
  const spec = { url: `${registry.url}/modules`, ref: { semver: '1.x' } };
  await declare(world, 'OCIRepository', spec, dockerConfig({ [registry.host]: login }));
  for (const tag of ['1.0.0', '1.1.0']) {
    const digest = await registry.push('modules', tag, moduleFor(tag));
    expect(await applies(world, tag)).toBe(`${tag}@${digest}`);
  }
});

test('applies a module from a bucket, and then a change to it', async () => {
  const world = embeddedWorld();
  const { endpoint, bucketName, put } = await startS3();
  await declare(world, 'Bucket', { endpoint, bucketName }, s3Keys);
  for (const subject of ['first', 'second']) {
    await put(moduleFor(subject));
    expect(await applies(world, subject)).toMatch(/^sha256:[0-9a-f]{64}$/);
  }
});

test("in a large repository, a working folder holds other modules' code only if the module might read it", async () => {
  const world = embeddedWorld();
  const others = Array.from({ length: 101 }, (_, index) => [`other${index}/main.tf`, greeting()]);
  await world.commit({
    ...Object.fromEntries(others),
    'charts/values.yaml': 'replicas: 1\n',
    'plain/main.tf': 'module "called" {\n  source = "../other7"\n}\n',
    'scripted/main.tf': greeting('sh check.sh'),
    'scripted/check.sh': 'test -f ../other99/main.tf\n',
  });
  await world.declare(...['plain', 'scripted'].map((name) => terraform(name, { approvePlan: 'auto' })));
  const result = await world.run();
  expect(result.code, result.all).toBe(0);
  expect(readdirSync(world.workDir('plain')).sort()).toEqual(['charts', 'other7', 'plain', 'scripted']);
  expect(readdirSync(world.workDir('scripted'))).toHaveLength(104);
});

test("a tree that an earlier release cached with Flux's exclusions is made again, or warned of while suspended", async () => {
  const world = embeddedWorld();
  const commit = await world.commit({
    'app/main.tf': 'output "all" { value = fileset("www", "*") }',
    'app/www/a.png': '',
  });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  await world.run();

  const store = openContentStore(join(world.data, 'content'));
  const file = join(world.data, 'sources', readdirSync(join(world.data, 'sources'))[0], 'last.json');
  const last = JSON.parse(readFileSync(file, 'utf8'));
  const treeDigest = store.putTree(
    new Map([...store.readTree(last.treeDigest)].filter(([path]) => path.endsWith('.tf'))),
  );
  const targets = await resolveRef(async (args) => Buffer.from(`${world.repo.git(...args)}\n`), world.repo.url, {
    branch: 'main',
  });
  expect(targets).toMatchObject([{ commit }]);
  const key = sha256(JSON.stringify([world.repo.url, targets, undefined, undefined, true]));
  writeFileSync(file, JSON.stringify({ ...last, key, treeDigest }));
  world
    .db()
    .run("UPDATE fetches SET body = json_set(json_remove(body, '$.format'), '$.artifact.digest', ?)", treeDigest);

  await world.source({ suspend: true });
  expect((await world.run()).all).toMatch(/An earlier release fetched this suspended source/);
  await world.source();
  await world.run();
  expect(await world.outputs('app')).toEqual({ all: ['a.png'] });
});

test('validate and run name a cycle of includes, a missing one, and an ExternalArtifact', async () => {
  const world = embeddedWorld();
  await world.commit(moduleFor('World'));
  const including = (name) => ({ include: [{ repository: { name } }] });
  await world.source(including('lib'));
  await world.declare(terraform('app'), terraform('built', { sourceRef: { kind: 'ExternalArtifact', name: 'built' } }));
  const validate = () => world.cli('validate', '-f', world.manifests);
  const [checked, ran] = [await validate(), await world.run()];
  expect([checked.code, ran.code]).toEqual([0, 1]);
  expect(checked.all).toContain('refers to GitRepository/default/lib, which is not in these files');
  expect(ran.stdout).toContain('spec.include: GitRepository/default/lib is not in the manifests.');
  for (const { stdout } of [checked, ran]) expect(stdout).toContain('an ExternalArtifact exists only on a cluster');

  await world.declare(gitRepository(world.repo.url, including('repo'), { name: 'lib' }));
  for (const { code, all } of [await validate(), await world.run()]) {
    expect([code, all]).toEqual([1, expect.stringContaining('spec.include forms a cycle: repo -> lib -> repo.')]);
  }
});

test('each run takes the newest commit of a source that is included through another', async () => {
  const world = embeddedWorld();
  const lib = gitRepo(join(world.dir, 'lib'));
  await world.commit({ 'README.md': '' });
  await world.source({ include: [{ repository: { name: 'middle' }, fromPath: 'lib/app', toPath: 'app' }] });
  await world.declare(
    gitRepository(world.repo.url, { include: [{ repository: { name: 'lib' } }] }, { name: 'middle' }),
    gitRepository(lib.url, {}, { name: 'lib' }),
    terraform('app', { approvePlan: 'auto' }),
  );
  for (const subject of ['first', 'second']) {
    lib.commit(moduleFor(subject));
    await applies(world, subject);
  }
});
