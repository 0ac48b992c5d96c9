// What nigari knows of a state outlasts the object's uid. The backup and the restore are those of docs/backup.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { refuseSecrets } from '../support/cluster/admission.ts';
import { repoRoot, toolBin } from '../support/tools.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const page = readFileSync(join(repoRoot, 'docs/backup.md'), 'utf8');
const [backUp, restore] = ['Back up', 'Restore'].map(
  (heading) => new RegExp(`### ${heading}\\n[^]*?\`\`\`sh\\n([^]*?)\`\`\``).exec(page)[1],
);

async function shell(world, script) {
  const env = {
    PATH: `${toolBin('kubernetes')}:${toolBin('jq')}:${process.env.PATH}`,
    KUBECONFIG: world.cluster.kubeconfig,
    HOME: world.dir,
  };
  const inNamespace = script.replaceAll('-n prod', `-n ${world.namespace}`);
  const result = await start('bash', ['-eo', 'pipefail', '-c', inNamespace], { cwd: world.dir, env }).exited;
  expect(result.code, result.all).toBe(0);
}

/** Leaves the namespace as a fresh cluster would have it. No controller runs. */
async function wipe(world) {
  for (const { metadata } of await world.list('Terraform'))
    await world.patch('Terraform', metadata.name, { metadata: { finalizers: null } });
  await world.kubectl('delete', 'terraforms,terraformruns,gitrepositories,secrets,configmaps', '--all');
}

const optional = { varsFrom: [{ kind: 'Secret', name: 'values', optional: true }] };
const auto = (name, spec = {}) => terraform(name, { path: 'app', approvePlan: 'auto', ...spec });
const reasonsOf = (world) =>
  Promise.all([
    world.until('lost', 'StateChanged', ({ status }) => status.plan.pending),
    world.until('mistyped', 'StateChanged', ({ status }) => status.plan.pending),
    world.until('vanished', 'TerraformPlannedWithChanges', ({ status }) => /values is gone/.test(status.holds)),
    world.until('spent', 'TerraformPlannedWithChanges', (object) => /stale or unknown/.test(readyOf(object).message)),
  ]);

test('holds, spent approvals, history and snapshots outlast a re-created object and a restore into a fresh cluster', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  const commit = await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  const upstreamId = `plan-main-${commit.slice(0, 10)}`;
  await world.declare(
    secret('values', { subject: 'secret' }),
    auto('lost'),
    auto('mistyped'),
    auto('vanished', optional),
  );
  await world.declare(auto('spent', { approvePlan: upstreamId }), auto('approved', { approvePlan: undefined }));
  const first = await world.up();
  await world.approve('approved', await world.pending('approved'));
  for (const name of ['lost', 'mistyped', 'vanished', 'spent', 'approved']) await world.applied(name);

  const firstUid = (await world.get('lost')).metadata.uid;
  const objects = [
    auto('lost'),
    auto('mistyped', { workspace: 'prdo' }),
    auto('vanished', optional),
    auto('spent', { approvePlan: upstreamId, destroy: true }),
  ];
  await Promise.all([world.remove('Secret', 'tfstate-default-lost'), world.remove('Secret', 'values')]);
  await world.declare(...objects);
  await world.reconcile('lost');
  await reasonsOf(world);

  await Promise.all(objects.map(({ metadata }) => world.undeclare(metadata.name)));
  await world.declare(...objects);
  await reasonsOf(world);

  // An approval that had not been carried out is history too.
  await world.declare(auto('approved', { approvePlan: undefined, vars: vars({ subject: 'again' }) }));
  const id = await world.pending('approved');
  await first.signal('SIGTERM');
  await world.approve('approved', id);
  const history = await world.history('lost');
  await shell(world, backUp);
  await wipe(world);
  await shell(world, restore);
  world.env.NIGARI_PLAN_KEY = 'the key of another cluster';
  await world.up('--runner-idle', '2s');
  await reasonsOf(world);
  await world.pending('approved', { not: [id] });
  expect((await world.history('lost')).at(-1)).toEqual(history.at(-1));
  expect((await world.history('approved')).at(-1)).toMatchObject({ result: 'applied', approvedBy: 'admin' });

  // Two sweeps have passed once this is gone.
  const owned = {
    labels: { 'nigari.dev/record': 'text', 'nigari.dev/owner': 'gone' },
    annotations: { 'nigari.dev/owner-name': 'gone' },
  };
  await world.declare(secret('garbage', { a: 'b' }, owned));
  const [{ metadata: pack }] = await world.list('Secret', `nigari.dev/record=pack,nigari.dev/owner=${firstUid}`);
  await world.patch('Secret', pack.name, { data: { 'inputs.unnamed': 'YQ==' } });
  await expect.poll(() => world.read('Secret', 'garbage')).toBeUndefined();
  await expect.poll(async () => (await world.read('Secret', pack.name)).data['inputs.unnamed']).toBeUndefined();
  expect((await world.cli('logs', 'lost', '--run', '1')).stdout).toContain('Apply complete');
  expect((await world.cli('show', 'plan', 'lost', '--run', '1')).stdout).toContain('Hello, World!');
  expect((await world.json('state', 'restore', 'lost')).message).toContain('Restored snapshot 1');
  await world.until('lost', 'TerraformPlannedNoChanges');
  expect(world.probes.effects()).toHaveLength(5);
});

test('an object that comes back before its records, or without them, is held and finds its snapshots', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  await world.declare(auto('early'), auto('alone'));
  const first = await world.up();
  await Promise.all([world.applied('early'), world.applied('alone')]);
  // The object goes on carrying this order, which would clear the hold if it were carried out again.
  await world.cli('state', 'accept', 'early');
  await first.signal('SIGTERM');
  await shell(world, backUp);
  await wipe(world);
  const saved = JSON.parse(readFileSync(join(world.dir, 'backup.json'), 'utf8')).items;
  const bring = (wanted) => world.declare(...saved.filter(wanted));
  const isFor = ({ metadata }, name) => metadata.labels?.['nigari.dev/terraform'] === name;

  await bring((item) => item.kind === 'GitRepository' || item.metadata.name === 'early');
  await bring((item) => item.kind === 'Secret' && isFor(item, 'alone'));
  await world.declare(auto('alone'));
  await world.up();
  await Promise.all([world.until('early', 'StateChanged'), world.until('alone', 'StateChanged')]);

  await bring((item) => isFor(item, 'early') && item.metadata.name !== 'early.latest');
  await expect.poll(async () => (await world.history('early')).at(-1)?.result).toBe('applied');
  for (const name of ['early', 'alone']) {
    await world.json('state', 'restore', name);
    await expect.poll(async () => readyOf(await world.get(name)).status).toBe('True');
  }
  expect(world.probes.effects()).toHaveLength(2);
});

test('a restored object does not repeat its last state command, and a restart does not forget an emptied file', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  const counted = 'variable "n" {}\nresource "terraform_data" "r" { count = var.n }\n';
  await world.commit({ 'app/main.tf': counted, 'app/db.tf': 'resource "terraform_data" "db" {}\n' });
  const instances = async () => (await world.state('app'))?.resources.flatMap((each) => each.instances).length;
  await world.declare(auto('app', { vars: vars({ n: 1 }) }));
  const first = await world.up();
  await world.applied('app');
  await world.json('state', 'restore', 'app');
  await world.declare(auto('app', { vars: vars({ n: 3 }) }));
  await world.applied('app');
  await first.signal('SIGTERM');
  await shell(world, backUp);
  await wipe(world);
  await shell(world, restore);
  const second = await world.up();
  await world.until('app', 'NoDrift');
  expect(await instances()).toBe(4);

  await second.signal('SIGTERM');
  await world.commit({ 'app/db.tf': '' });
  await world.up();
  await world.until('app', 'TerraformPlannedWithChanges', ({ status }) => /db.tf has become empty/.test(status.holds));
});

test('a rename that fails halfway is finished, so that the old name does not go on from its old records', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': 'resource "terraform_data" "a" {}' });
  await world.declare(auto('old'));
  const controller = await world.up();
  await world.applied('old');
  await world.undeclare('old');
  await world.declare(auto('new'));
  await world.until('new', 'TerraformPlannedWithChanges');

  const unfreeze = await refuseSecrets(world, 'snapshot');
  const renamed = world.json('rename', 'old', 'new');
  await expect.poll(() => controller.output.all).toContain('Each snapshot is frozen.');
  await unfreeze();
  await renamed;
  await world.until('new', 'TerraformPlannedNoChanges');

  const ofOld = (kind) => world.list(kind, 'nigari.dev/terraform=old');
  expect([await ofOld('TerraformRun'), await ofOld('Secret')]).toEqual([[], []]);
  expect((await world.cli('logs', 'new', '--run', '1')).stdout).toContain('Apply complete');
});
