// What commands and the API say of an object stays true when its work goes wrong, or waits.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { apiClient, bearer } from '../support/api-client.ts';
import { writeFiles } from '../support/files.ts';
import { addressOf } from '../support/forges/previews.ts';
import { inBothHomes, inBothHomesSwapped, inOneHome } from '../support/worlds/homes.ts';
import { secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

/** Starts a controller, and returns a client of its API for the object `app`. */
async function served(world) {
  world.env.NIGARI_TOKEN = 'own-token';
  const url = await addressOf(await world.up('--listen', '127.0.0.1:0'));
  const object = { namespace: world.namespace ?? 'default', name: 'app' };
  return apiClient(url, bearer(world.cluster?.token ?? 'own-token'), object);
}

const output = (name, value, more = '') => `output "${name}" {\n  value = ${value}\n  ${more}\n}\n`;
const resource = (name, body = '') => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const runs = (command, when = '') => `provisioner "local-exec" {\n${when}\ncommand = "${command}"\n}`;
const addresses = async (api) =>
  (await api.call('listResources')).items.map(({ address }) =>
    address.replace('terraform_data.', '').replace(/ \w{8}\)$/, ')'),
  );

inBothHomes('what state holds', (newWorld) => {
  test('is listed after a failed apply, a cancelled one, a restore and a failed destroy', async () => {
    const world = await newWorld();
    const lasting = resource('a', runs('false', 'when = destroy')) + output('a', 'terraform_data.a.id != ""');
    const replaced = (version, command) =>
      resource(
        'b',
        `triggers_replace = ${version}\ndepends_on = [terraform_data.a]\nlifecycle { create_before_destroy = true }\n${runs(command)}`,
      );
    await world.commit({ 'app/main.tf': lasting + replaced(1, 'false') });
    await world.source({ interval: '200ms' });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    const api = await served(world);
    await world.until('app', 'TFExecApplyFailed');
    expect([await addresses(api), await world.outputs('app')]).toEqual([['a', 'b'], { a: true }]);

    const gate = world.probes.close('inside');
    const began = Date.now();
    await world.commit({ 'app/main.tf': lasting + resource('c') + replaced(2, world.probes.effect('b')) });
    await gate.reached();
    await world.json('cancel', 'app');
    await world.until('app', 'Cancelled');
    expect(await addresses(api)).toEqual(['a', 'b', 'b (deposed object)', 'c']);
    expect(Date.parse((await api.call('listResources')).asOf)).toBeGreaterThan(began - 1000);
    gate.open();

    await world.declare(terraform('app', { destroy: true }));
    await world.approve('app', await world.pending('app'));
    await world.until('app', 'TFExecApplyFailed');
    expect([await addresses(api), await world.outputs('app')]).toEqual([['a'], {}]);

    await world.cli('suspend', 'app');
    await world.json('state', 'restore', 'app', '1');
    expect([await addresses(api), await world.outputs('app')]).toEqual([['a', 'b'], { a: true }]);
  });
});

inOneHome('what state holds', (newWorld) => {
  test('is listed while a first plan waits on it, and after a killed apply whose next plan fails', async () => {
    const world = await newWorld();
    const path = join(world.dir, 'own.tfstate');
    const first = `terraform {\n backend "local" { path = "${path}" }\n}\n${resource('a')}`;
    await world.commit({ 'app/main.tf': first + output('word', '"stored"') });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    await world.cli('--data', join(world.dir, 'earlier'), 'run', '-f', world.manifests);

    const effects = join(world.dir, 'probes', 'effects');
    const unlessApplied = `lifecycle {\n precondition {\n condition = terraform_data.a.id != "" && !fileexists("${effects}")\n error_message = "No."\n}\n}`;
    const added = resource('b', `${unlessApplied}\n${runs(world.probes.effect('b'))}`);
    await world.commit({ 'app/main.tf': first + added + output('word', '"planned"') });
    await world.declare(terraform('app'));
    const api = await served(world);
    const id = await world.pending('app');
    expect([await addresses(api), await world.outputs('app')]).toEqual([['a'], { word: 'stored' }]);

    const gate = world.probes.close('after-apply');
    const approved = world.start('approve', 'app', id);
    await world.killRunner(await gate.reached());
    gate.open();
    await Promise.all([world.until('app', 'TFExecPlanFailed'), approved.exited]);
    expect([await addresses(api), await world.outputs('app')]).toEqual([['a', 'b'], { word: 'planned' }]);
  });
});

inBothHomesSwapped('an output that turns sensitive', (newWorld) => {
  test('is hidden before any apply, from dependants too, and shown again only after one', async () => {
    const world = await newWorld();
    const code = ({ mark = '', variable = '', word = '"first-word"' } = {}) => ({
      'app/main.tf': `variable "v" {\n default = "given-word"\n${variable}\n}\n${output('word', word, mark)}${output('derived', 'upper(var.v)')}`,
    });
    const spec = { writeOutputsToSecret: { name: 'out' } };
    await world.commit({ ...code(), 'user/main.tf': `variable "word" {}\n${output('echo', 'var.word')}` });
    const varsFrom = [{ kind: 'Secret', name: 'out', varsKeys: ['word'] }];
    await world.declare(
      terraform('app', spec),
      terraform('user', { approvePlan: 'auto', dependsOn: [{ name: 'app' }], varsFrom }),
    );
    const api = await served(world);
    await world.approve('app', await world.pending('app'));
    await world.applied('user');
    const shown = async () => Object.keys(await world.outputs('app'));
    async function edit(changes) {
      await world.commit(code(changes));
      await world.reconcile('app');
    }

    await world.declare(terraform('app', { ...spec, varsFrom: [{ kind: 'Secret', name: 'absent' }] }));
    await edit({ mark: 'sensitive = true' });
    await world.until('app', 'VarsGenerationFailed');
    expect((await api.call('listOutputs')).items).toContainEqual({ name: 'word', sensitive: true });

    await world.declare(terraform('app', spec));
    await world.pending('app');
    await expect.poll(() => world.outputs('user')).toEqual({});

    await edit({ word: '"second-word"' });
    expect(await shown()).toEqual(['derived']);
    expect(JSON.stringify([await api.call('getPlan'), await api.call('getPlanText')])).not.toContain('first-word');

    await edit({ word: '"second-word"', variable: 'sensitive = true' });
    await world.until('app', 'TFExecPlanFailed');
    expect(await shown()).toEqual([]);

    await edit({ word: '"second-word"' });
    const id = await world.pending('app');
    expect(await shown()).toEqual([]);
    await world.approve('app', id);
    await world.applied('app', id, 'TerraformOutputsWritten');
    expect(await world.outputs('app')).toEqual({ word: 'second-word', derived: 'GIVEN-WORD' });
  });
});

inOneHome('an output that turns sensitive', (newWorld) => {
  test('by a value that moves into a Secret needs no plan, and one that loses its mark needs an apply', async () => {
    const world = await newWorld();
    const code = (mark) => ({
      'app/main.tf': `variable "v" {}\n${output('v', 'var.v')}${output('marked', '"marked-word"', mark)}`,
    });
    await world.commit(code('sensitive = true'));
    await world.declare(terraform('app', { vars: [{ name: 'v', value: 'given-word' }] }));
    await world.up();
    await world.approve('app', await world.pending('app'));
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ v: 'given-word' });

    await world.declare(
      secret('s', { v: 'given-word' }),
      terraform('app', { varsFrom: [{ kind: 'Secret', name: 's' }] }),
    );
    await expect.poll(() => world.outputs('app')).toEqual({});
    expect(world.probes.calls('plan')).toBe(1);

    await world.commit(code(''));
    await world.reconcile('app');
    const id = await world.pending('app');
    expect(await world.outputs('app')).toEqual({});
    await world.approve('app', id);
    await world.applied('app', id);
    expect(await world.outputs('app')).toEqual({ marked: 'marked-word' });
  });
});

inBothHomesSwapped('a dependency that cannot be met', (newWorld) => {
  test('has failed, and its message gives the cure', async () => {
    const world = await newWorld();
    const on = (name, dependency) => terraform(name, { path: 'app', dependsOn: [dependency] });
    await world.commit({ 'app/main.tf': '' });
    await world.declare(
      on('app', { name: 'netwrok' }),
      on('a', { name: 'b' }),
      on('b', { name: 'a' }),
      on('guest', { name: 'a', namespace: 'other' }),
    );
    const fleet = await (await served(world)).watch('watchFleet');
    await world.until('app', 'DependencyNotReady');
    await world.declare(on('network', { name: 'a' }));

    const items = () => fleet.events().flatMap(({ items }) => items);
    const failed = (cure) => ({ standing: 'failed', message: expect.stringMatching(cure) });
    await expect
      .poll(() => Object.fromEntries(items().map((item) => [item.name, item])))
      .toMatchObject({
        app: failed(/Did you mean \S+\/network\? Correct the name in spec.dependsOn/),
        a: failed(/\/a -> \S+\/b -> \S+\/a\. .* \S+\/b from spec.dependsOn of \S+\/a\.$/),
        b: failed(/\/a from spec.dependsOn of \S+\/b\.$/),
        network: failed(/forms a cycle/),
        guest: failed(/--allow-cross-namespace-refs.* out of spec.dependsOn\.$/),
      });
  });
});

inBothHomes('a syntax error in a commit', (newWorld) => {
  test('names that file alone, and a commit elsewhere does not run the engine', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': output('o', '1'), 'other/main.tf': '' });
    await world.source({ interval: '200ms' });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    await world.up();
    await world.applied('app');
    async function failsAt(files) {
      const commit = await world.commit(files);
      await world.until('app', 'TFExecInitFailed', ({ status }) => status.lastAttemptedRevision.endsWith(commit));
    }
    await failsAt({ 'app/main.tf': 'output "o" {', 'other/main.tf': '# 1' });
    await failsAt({ 'other/main.tf': '# 2' });
    expect([(await world.json('explain', 'app')).changed, world.probes.calls('init')]).toEqual([
      ['file app/main.tf'],
      2,
    ]);
  });
});

inOneHome('a syntax error in a local folder', (newWorld) => {
  const valid = output('o', '1');
  const calling = 'module "m" { source = "../shared" }\n';
  const computed = `variable "n" { default = "a" }\n${output('o', 'file("../data/${var.n}.txt")')}`;
  const unit = { 'app/terragrunt.hcl': 'include { path = find_in_parent_folders("root.hcl") }\n', 'root.hcl': '' };

  test.each([
    ['app/main.tf', { 'app/main.tf': valid }],
    ['shared/main.tf', { 'app/main.tf': calling + valid, 'shared/main.tf': valid }],
    ['app/main.tf.json', { 'app/main.tf.json': '{"output": {"o": {"value": 1}}}' }],
    ['app/terraform.tfvars', { 'app/main.tf': valid, 'app/terraform.tfvars': '' }],
    ['prod.tfvars', { 'app/main.tf': computed, 'prod.tfvars': '' }, { tfVarsFiles: ['prod.tfvars'] }],
    ['root.hcl', { ...unit, 'app/main.tf': `terraform {\n backend "local" { path = "STATE" }\n}\n${valid}` }],
  ])('%s is the one changed input, and other edits start no plan', async (broken, files, spec = {}) => {
    const world = await newWorld();
    const root = join(world.dir, 'folder');
    const write = (changes) => writeFiles(root, changes);
    mkdirSync(join(root, '.git'), { recursive: true });
    write({ ...files, 'other/main.tf': valid, 'data/a.txt': '' });
    if (files['root.hcl'] === '') write({ 'app/main.tf': files['app/main.tf'].replace('STATE', join(world.dir, 's')) });
    write({ 'app.yaml': stringify(terraform('app', { sourceRef: undefined, ...spec })) });
    world.start('up', '-f', join(root, 'app.yaml'));
    const id = await world.pending('app');
    const causes = async () => (await world.history('app')).map(({ cause }) => cause.changed);

    write({ [broken]: `${files[broken]}\nx = = 1\n` });
    await expect.poll(async () => readyOf(await world.get('app')).message).toMatch(/Invalid expression|Extraneous/);
    expect((await world.json('explain', 'app')).changed).toEqual([`file ${broken}`]);

    write({ 'other/main.tf': output('o', '2'), 'README.md': '' });
    // A retry on request shares the failure's record only if the inputs count as the same.
    await world.reconcile('app');
    expect(await causes()).toEqual([[`file ${broken}`], []]);

    write({ [broken]: files[broken] });
    expect(await world.pending('app')).toBe(id);
    expect(await causes()).toEqual([[`file ${broken}`], [`file ${broken}`], []]);
  });
});
