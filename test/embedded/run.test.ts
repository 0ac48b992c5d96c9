import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { configMap, greeting, managedFile, terraform, vars } from '../support/worlds/manifests.ts';
import { atLeast, readyOf } from '../support/worlds/world.ts';

const auto = { approvePlan: 'auto' };

describe.each(atLeast('tofu'))('nigari run (%s)', (engine) => {
  test('it exits 2 for a waiting plan or drift, 0 when ready, and 1 on failure', async () => {
    const world = embeddedWorld(engine);
    const file = join(world.dir, 'managed.txt');
    await world.commit({ 'app/main.tf': managedFile(file) });
    await world.declare(terraform('app'));
    const waiting = await world.run('-o', 'json');
    expect(waiting.code).toBe(2);
    const id = waiting.json().items[0].status.plan.pending;
    expect(waiting.stderr).toContain(`nigari approve app ${id}`);
    expect(statSync(world.data).mode & 0o777).toBe(0o700);

    await world.approve('app', id);
    expect(existsSync(file)).toBe(false);
    expect((await world.run()).code).toBe(0);
    writeFileSync(file, 'by hand');
    expect((await world.run('--changed')).code).toBe(0);
    expect(await world.run()).toMatchObject({ code: 2, stdout: expect.stringContaining('DriftDetected') });

    await world.commit({ 'app/main.tf': 'output "x" {\n  value = nothing.here\n}\n' });
    expect(await world.run()).toMatchObject({ code: 1, stdout: expect.stringContaining('app/main.tf:2') });
  });

  test('--changed runs the engine only for modules that read a changed file, after one fetch', async () => {
    const world = embeddedWorld(engine);
    const b = 'module "m" {\n  source = "../shared"\n}\noutput "note" { value = file("../note.txt") }\n';
    await world.commit({ 'a/main.tf': greeting(), 'b/main.tf': b, 'shared/main.tf': '', 'note.txt': '1' });
    await world.declare(terraform('a', auto), terraform('b', auto));
    const plansAfter = async (files) => {
      await world.commit(files);
      expect((await world.run('--changed')).code).toBe(0);
      return [world.probes.calls('plan', '/a'), world.probes.calls('plan', '/b')];
    };
    expect(await plansAfter({})).toEqual([1, 1]);
    expect(world.probes.calls('fetch')).toBe(1);
    expect(await plansAfter({ 'a/main.tf': `${greeting()}# edited` })).toEqual([2, 1]);
    expect(await plansAfter({ 'shared/main.tf': '# edited' })).toEqual([2, 2]);
    expect(await plansAfter({ 'note.txt': '2' })).toEqual([2, 3]);
  });

  test("jobs that keep no data folder use the module's own backend, and agree on IDs through NIGARI_PLAN_KEY", async () => {
    const world = embeddedWorld(engine);
    Object.assign(world.env, { NIGARI_PLAN_KEY: 'shared between jobs', CI: 'true' });
    const state = join(world.dir, 'own.tfstate');
    await world.commit({
      'app/main.tf': `terraform {\n  backend "local" {\n    path = "${state}"\n  }\n}\n${greeting()}`,
    });
    const job = async (spec) => {
      rmSync(world.data, { recursive: true, force: true });
      await world.declare(terraform('app', spec));
      const { code, json, stderr } = await world.run('-o', 'json');
      return { code, stderr, id: json().items[0].status.plan.pending };
    };
    const { id, stderr } = await job({});
    expect(stderr).toContain('warning: local state');
    expect((await job({ approvePlan: id })).code).toBe(0);
    expect(JSON.parse(readFileSync(state, 'utf8')).resources).toHaveLength(1);
    expect((await job({ approvePlan: id, vars: vars({ subject: 'other' }) })).code).toBe(2);
    expect(world.probes.calls('apply')).toBe(1);
  });

  test('a plan that state has overtaken is made again, and needs a new approval', async () => {
    const world = embeddedWorld(engine);
    const state = join(world.dir, 'custom.tfstate');
    const backendConfig = { customConfiguration: `backend "local" {\n  path = "${state}"\n}` };
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', { backendConfig, ...auto }));
    await world.run();
    await world.declare(terraform('app', { backendConfig, vars: vars({ subject: 'next' }) }));
    await world.run();
    const id = await world.pending('app');
    await world.approve('app', id);
    const stored = JSON.parse(readFileSync(state, 'utf8'));
    writeFileSync(state, JSON.stringify({ ...stored, serial: stored.serial + 1 }));

    expect((await world.run()).code).toBe(2);
    expect(await world.pending('app')).not.toBe(id);
    expect(await world.outputs('app')).toEqual({ greeting: 'Hello, World!' });
  });

  test('objects share one copy of a provider, also under parallel init', async () => {
    const world = embeddedWorld(engine);
    await world.commit({ 'app/main.tf': 'resource "random_id" "a" {\n  byte_length = 4\n}\n' });
    await world.usePackedProvider('random');
    await world.declare(...['a', 'b', 'c'].map((name) => terraform(name, { path: 'app', ...auto })));
    expect((await world.run()).code).toBe(0);
    const lock = readFileSync(join(world.workDir('a'), 'app/.terraform.lock.hcl'), 'utf8');
    await world.commit({
      'locked/main.tf': 'resource "random_id" "a" {\n  byte_length = 4\n}\n',
      'locked/.terraform.lock.hcl': lock,
    });
    await world.declare(terraform('locked', auto), terraform('late', { path: 'app', ...auto }));
    const later = await world.run('--changed');
    expect(later.code).toBe(0);
    expect(later.stderr.match(/from the shared cache/g)).toHaveLength(2);
    const copies = (dir) =>
      readdirSync(dir, { withFileTypes: true }).flatMap((entry) =>
        entry.isDirectory()
          ? copies(join(dir, entry.name))
          : entry.name.startsWith('terraform-provider-')
            ? [entry.name]
            : [],
      );
    expect(copies(world.data)).toHaveLength(1);
  });
});

describe('nigari run', () => {
  test('dependants wait with exit 2, and go through in one run once they can', async () => {
    const world = embeddedWorld();
    await world.commit({ 'app/main.tf': greeting() });
    const b = {
      dependsOn: [{ name: 'z' }],
      varsFrom: [{ kind: 'Secret', name: 'out', varsKeys: ['greeting:subject'] }],
    };
    await world.declare(
      terraform('b', { path: 'app', ...b, ...auto }),
      terraform('z', { path: 'app', writeOutputsToSecret: { name: 'out' } }),
    );
    expect((await world.run()).code).toBe(2);
    await world.approve('z', await world.pending('z'));
    expect((await world.run()).code).toBe(0);
    expect(await world.outputs('b')).toEqual({ greeting: 'Hello, Hello, World!!' });
  });

  test('a local folder is a source, and replan and approve read the files as they are now', async () => {
    const world = embeddedWorld();
    const local = (subject) =>
      terraform('app', { sourceRef: undefined, path: '../modules/app', vars: vars({ subject }) });
    writeFiles(world.dir, {
      'modules/app/main.tf': `${greeting()}module "m" {\n  source = "../lib"\n}\n`,
      'modules/lib/main.tf': '',
    });
    await world.declare(local('one'));
    await world.run();
    const first = await world.pending('app');
    await world.declare(local('two'));
    expect(await world.cli('approve', 'app', first)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('variable subject'),
    });
    const { planId, text } = await world.json('replan', 'app');
    expect(text).toContain('Hello, two!');
    await world.approve('app', planId);
    expect(readyOf(await world.reconcile('app')).reason).toBe('TerraformAppliedSucceed');
    expect((await world.json('replan', 'app')).outcome).toBe('no-changes');
  });

  test('it ends, with the cause, when planning changes the inputs', async () => {
    const world = embeddedWorld();
    const program = `["sh", "-c", "echo again >> ${world.manifests}/app/plans.log; echo {}"]`;
    writeFiles(world.manifests, {
      'app/main.tf': `${greeting()}data "external" "noisy" {\n  program = ${program}\n}\n`,
    });
    await world.declare(terraform('app', { sourceRef: undefined, ...auto }));
    expect(await world.run()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/keep changing.*app\/plans.log/),
    });
    writeFiles(world.manifests, { '.sourceignore': '*.log\n' });
    expect((await world.run()).code).toBe(0);
  });

  test('a state file in the source is never passed over for empty state', async () => {
    const world = embeddedWorld();
    await world.commit({ 'app/main.tf': greeting(), 'app/terraform.tfstate': '{}' });
    const backendConfig = { customConfiguration: `backend "local" {\n  path = "${world.dir}/other.tfstate"\n}` };
    await world.declare(terraform('app', auto), terraform('custom', { path: 'app', backendConfig, ...auto }));
    expect(await world.run()).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/holds a state file.*Copy it to.*\n.*holds a state file.*Push it/),
    });
    expect(world.probes.calls('apply')).toBe(0);
  });

  test('state that has vanished holds the plan even under auto', async () => {
    const world = embeddedWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', auto));
    await world.run();
    rmSync(join(world.data, 'state'), { recursive: true });
    expect((await world.run()).code).not.toBe(0);
    expect(world.probes.calls('apply')).toBe(1);
  });

  test('a manifest that breaks or vanishes destroys nothing and stops no other object', async () => {
    const world = embeddedWorld();
    await world.commit({ 'app/main.tf': greeting() });
    const app = terraform('app', { ...auto, varsFrom: [{ kind: 'ConfigMap', name: 'values', optional: true }] });
    await world.declare(app, configMap('values', { subject: 'kept' }));
    await world.run();

    writeFiles(world.manifests, { 'ConfigMap-values.yaml': 'kind: [' });
    await world.declare(
      terraform('typo', { path: 'app', aprovePlan: 'auto' }),
      terraform('other', { path: 'app', ...auto }),
    );
    const broken = await world.run();
    expect(broken.code).toBe(1);
    expect(broken.stderr).toMatch(
      /Terraform-typo.yaml:\d+: .*spec.aprovePlan: unknown field; did you mean "approvePlan"/,
    );
    await world.until('app', 'VarsGenerationFailed');
    await world.applied('other');

    writeFiles(world.manifests, { 'ConfigMap-values.yaml': null, 'Terraform-typo.yaml': null });
    expect(await world.run()).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('ConfigMap default/values is gone'),
    });
    writeFiles(world.manifests, { 'Terraform-app.yaml': null });
    expect((await world.run()).code).toBe(0);
    await world.until('app', 'ManifestMissing');
    expect((await world.state('app')).outputs.greeting.value).toBe('Hello, kept!');

    await world.declare(app, configMap('values', { subject: 'kept' }));
    expect((await world.run()).code).toBe(0);
    expect(world.probes.calls('apply')).toBe(2);
  });

  test('the engine gets only the environment meant for it', async () => {
    const world = embeddedWorld();
    Object.assign(world.env, { UNRELATED: 'x', NIGARI_PLAN_KEY: 'k', CLOUD_REGION: 'north', CLOUD_TOKEN: 'qqtokenqq' });
    await world.commit({ 'app/main.tf': greeting(`env | tee ${world.dir}/env`) });
    await world.declare(terraform('app', auto));
    const { code, all } = await world.run('--pass-env', 'CLOUD_*');
    const env = readFileSync(join(world.dir, 'env'), 'utf8');
    expect([code, /UNRELATED|NIGARI_/.test(env), all.includes('qqtokenqq')]).toEqual([0, false, false]);
    expect(env).toContain('CLOUD_TOKEN=qqtokenqq');
    expect(all).toContain('CLOUD_REGION=north');
  });

  test('namespaces keep objects apart, and -n narrows a command', async () => {
    const world = embeddedWorld();
    writeFiles(world.manifests, { 'app/main.tf': greeting() });
    await world.declare(
      terraform('app', { sourceRef: undefined, ...auto }, { namespace: 'team' }),
      terraform('idle', { sourceRef: undefined }),
    );
    expect((await world.run('-n', 'team')).code).toBe(0);
    expect((await world.json('get')).items).toHaveLength(2);
    expect((await world.json('get', '-n', 'team')).items).toMatchObject([{ metadata: { name: 'app' } }]);
    const missing = await world.cli('get', 'app', '-o', 'json');
    expect([missing.code, missing.json().error]).toEqual([1, expect.stringContaining('add -n team')]);
  });
});
