import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { startGitea } from '../support/forges/gitea/gitea.ts';
import { addressOf, reviewing } from '../support/forges/previews.ts';
import { stateServer } from '../support/servers/state-server.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomes } from '../support/worlds/homes.ts';
import { configMap, greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

let gitea;
beforeAll(async () => {
  gitea = await startGitea({ pageSize: 3 });
});
afterAll(() => gitea?.stop());

const shared = (text) => `variable "token" {}
resource "terraform_data" "shared" {
  triggers_replace = "${text} \${var.token}"
  input            = abspath(path.root)
}
`;
const app = `${greeting()}variable "token" {}\nmodule "shared" {\n  source = "../shared"\n  token  = var.token\n}\n`;

inBothHomes('pull requests on Gitea', (newWorld) => {
  test('from opening to merging, by webhook', async () => {
    const [world, forge, { store, backendConfig }] = [await newWorld(), await gitea.repository(), await stateServer()];
    const { object, shows, states } = await reviewing(world, forge);
    await forge.push('main', { 'app/main.tf': app, 'shared/main.tf': shared('one'), 'other/main.tf': greeting() });
    const spec = { backendConfig, varsFrom: [{ kind: 'Secret', name: 'values' }] };
    await world.declare(
      secret('values', { token: 'hunter2-hunter2' }),
      object('app', { ...spec, approvePlan: 'auto' }),
      object('other'),
      object('typo', {
        path: './other',
        suspend: true,
        branchPlanner: { ...object('typo').spec.branchPlanner, secretRef: { name: 'froge' } },
      }),
    );
    const start = async () => {
      const controller = await world.up('--listen', '127.0.0.1:0');
      const address = await addressOf(controller);
      await forge.addWebhook(`${address}/webhooks`, 'signed');
      return { controller, address };
    };
    const { controller, address } = await start();
    await world.applied('app');
    await world.pending('other');
    await expect
      .poll(async () => (await world.get('typo')).status?.warnings)
      .toEqual([expect.stringMatching(/Pull requests are not previewed. The Secret .*froge/)]);
    await world.declare(object('app', { ...spec, approvePlan: 'merged' }));
    const before = [(await world.applied('app')).status, store.state];
    const forged = {
      method: 'POST',
      headers: { 'x-gitea-event': 'push', 'x-gitea-signature': '00' },
      body: JSON.stringify({ repository: { full_name: forge.repository } }),
    };
    expect((await fetch(`${address}/webhooks`, forged)).status).toBe(401);

    // A shared module counts, and the plan needs no lock.
    store.lock = JSON.stringify({ ID: 'theirs' });
    const first = await forge.push('change', { 'shared/main.tf': shared('two') });
    const pull = await forge.open('change');
    const comment = await shows(pull, '1 to replace');
    await states(first, { app: 'success', all: 'success' });
    expect(comment).toContain('**Replaces** `module.shared.terraform_data.shared`');
    expect(comment).not.toMatch(/hunter2|\/other/);
    expect([(await world.get('app')).status, store.state]).toEqual(before);
    expect((await world.json('show', 'plan', 'app', '--pull', String(pull))).commit).toBe(first);
    store.lock = undefined;

    const broken = await forge.push('change', { 'shared/main.tf': 'resource {' });
    await shows(pull, 'shared/main.tf:1');
    await states(broken, { app: 'failure', all: 'failure' });
    await forge.push('change', { 'shared/main.tf': shared('three @maintainer ```') }, { from: 'main', force: true });
    expect(await shows(pull, 'three')).not.toContain('@maintainer');

    const plans = world.probes.calls('plan');
    await controller.signal('SIGTERM');
    await start();
    await forge.comment(pull, '!replan', forge.users.outsider);
    const asked = await forge.comment(pull, '!replan');
    await shows(pull, `Checked again for \`maintainer\` (comment ${asked})`);
    expect(world.probes.calls('plan')).toBe(plans + 1);

    await forge.merge(pull);
    await shows(pull, 'approved by `maintainer, by merging pull request 1`');
    expect(await world.history('app')).toMatchObject([
      { result: 'applied', approvedVia: 'merge' },
      { result: 'applied' },
    ]);
    await expect.poll(async () => (await world.cli('show', 'plan', 'app', '--pull', String(pull))).code).toBe(1);

    // What is shown for a pull request that is behind its base is not what its merge gives.
    await forge.push('late', { 'shared/late.tf': 'resource "terraform_data" "late" {}\n' });
    const late = await forge.open('late');
    await shows(late, 'terraform_data.late');
    await forge.push('main', { 'shared/direct.tf': 'resource "terraform_data" "direct" {}\n' });
    expect(readyOf(await world.until('app', 'TerraformPlannedWithChanges')).message).toContain(
      'No merged pull request',
    );
    await forge.merge(late);
    await shows(late, 'Its changes are not those that were shown here');
    const { status } = await world.until('app', 'TerraformPlannedWithChanges', (resource) =>
      readyOf(resource).message.includes(`not those last shown on pull request ${late}`),
    );
    await world.approve('app', status.plan.pending);
    await shows(late, `applied \`${status.plan.pending}\``);
  });
});

test("by polling with upstream's ConfigMap: manifests, forks, many pull requests, and closing", async () => {
  const [world, forge] = [embeddedWorld(), await gitea.repository()];
  const { shows, states } = await reviewing(world, forge, { interval: '300ms' });
  const branchPlanner = { provider: 'gitea', apiUrl: `${forge.apiUrl}/api/v1` };
  const manifest = (values, more = {}) =>
    terraform('app', { approvePlan: 'auto', branchPlanner, vars: vars(values), ...more });
  const module = `${greeting()}variable "size" {}\noutput "size" {\n  value = "\${var.subject} \${var.size}"\n}\n
resource "local_file" "kept" {\n  filename = "\${path.module}/kept.txt"\n  content  = "kept"\n}\n`;
  const live = { subject: 'World', size: 'small' };
  await forge.push('main', { 'app/main.tf': module, 'cluster/app.yaml': stringify(manifest(live)) });
  await world.declare(
    configMap(
      'branch-planner',
      { secretName: 'forge', secretNamespace: 'default', resources: '- namespace: default\n' },
      { namespace: 'flux-system' },
    ),
    manifest(live),
  );
  await world.up();
  await world.applied('app');

  const changed = manifest({ ...live, subject: 'Review' }, { serviceAccountName: 'admin', workspace: 'production' });
  await forge.push('vars', { 'cluster/app.yaml': `\ufeff# Reviewed\n${stringify(changed)}`.replaceAll('\n', '\r\n') });
  const pull = await forge.open('vars');
  const comment = await shows(pull, 'Hello, Review!');
  const stable = comment
    .replace(/^<!--.*/, '')
    .replace(/`[0-9a-f]{10}`/, '`COMMIT`')
    .replace(/[0-9a-f-]{36}/g, 'ID');
  await expect(stable).toMatchFileSnapshot('comments/manifest-change.md');
  await world.declare(manifest({ ...live, size: 'large' }));
  await shows(pull, '"World large" -> "Review large"');
  expect(readFileSync(`${world.workDir('app')}/app/kept.txt`, 'utf8')).toBe('kept');

  const idle = [];
  for (const name of ['a', 'b', 'c']) {
    await forge.push(name, { [`${name}.md`]: name });
    idle.push(await forge.open(name));
  }
  await forge.comment(idle[0], 'Please !replan');
  await shows(idle[0], 'affects no object');
  expect(await forge.comments(idle[1])).toEqual([]);

  const outside = (name) => ({ 'app/fork.tf': `resource "terraform_data" "${name}" {}\n` });
  const read = await forge.push('fork', outside('read'), { fork: true });
  const fork = await forge.open('fork');
  await shows(fork, `!allow ${read}`);
  await states(read, { all: 'pending' });
  await forge.comment(fork, `!allow ${read}`, forge.users.outsider);
  await forge.comment(fork, '!replan');
  expect(await shows(fork, 'Checked again')).toContain('Not planned');
  await forge.comment(fork, `!allow ${read}`);
  await shows(fork, 'terraform_data.read');
  const unread = await forge.push('fork', outside('unread'));
  expect(await shows(fork, `!allow ${unread}`)).not.toContain('terraform_data');

  await forge.close(pull);
  await expect.poll(async () => (await world.cli('show', 'plan', 'app', '--pull', String(pull))).code).toBe(1);
  expect(world.probes.calls('apply')).toBe(2);
});

test("a slow preview gives way to the object's own work, leaves its waiting plan as it is, and has only its own credentials", async () => {
  const [world, forge] = [embeddedWorld('terraform'), await gitea.repository()];
  const { object, shows } = await reviewing(world, forge, { interval: '300ms' });
  await forge.push('main', { 'app/main.tf': greeting() });
  const as = (value) => ({ env: [{ name: 'WHO', value }] });
  await world.declare(object('app', { phases: { preview: as('reader'), plan: as('planner'), apply: as('writer') } }));
  await world.up();
  const id = await world.pending('app');

  const gate = world.probes.close('inside');
  const slow = `data "external" "slow" {\n  program = ["sh", "-c", "${world.probes.effect('$WHO')}; echo {}"]\n}\n`;
  await forge.push('slow', { 'app/slow.tf': `${slow}resource "terraform_data" "new" {}\n` });
  const pull = await forge.open('slow');
  await gate.reached();
  expect(await world.pending('app')).toBe(id);
  await world.approve('app', id);
  await world.applied('app', id);
  gate.open();
  expect(await shows(pull, '| 1 to add |')).toContain('terraform_data.new');
  expect((await world.state('app')).resources).toMatchObject([{ name: 'greeting' }]);
  expect([...new Set(world.probes.effects())]).toEqual(['reader']);
});

test('a pull request previews the dependants too, and its merge applies them within those previews', async () => {
  const [world, forge] = [embeddedWorld(), await gitea.repository()];
  const { object, shows, states } = await reviewing(world, forge, { interval: '300ms' });
  const net = (tag) =>
    `resource "terraform_data" "net" { triggers_replace = "${tag}" }\noutput "id" { value = terraform_data.net.id }\n`;
  await forge.push('main', {
    'net/main.tf': net('one'),
    'app/main.tf': 'variable "id" {}\nresource "terraform_data" "app" { triggers_replace = var.id }\n',
    'keyed/main.tf': 'variable "id" {}\nresource "terraform_data" "keyed" { for_each = toset([var.id]) }\n',
  });
  const reads = { dependsOn: [{ name: 'net' }], varsFrom: [{ kind: 'Secret', name: 'net' }] };
  const declare = (approvePlan) =>
    world.declare(
      object('net', { approvePlan, writeOutputsToSecret: { name: 'net' } }),
      ...['app', 'keyed'].map((name) => object(name, { approvePlan, ...reads })),
    );
  await declare('auto');
  await world.up();
  for (const name of ['app', 'keyed']) await world.applied(name);
  await declare('merged');
  await world.applied('keyed');

  const commit = await forge.push('change', { 'net/main.tf': net('two') });
  const pull = await forge.open('change');
  await states(commit, { net: 'success', app: 'success', keyed: 'success', all: 'success' });
  const comment = await shows(pull, '1 to replace (partial)');
  expect(comment).toMatch(/keyed` \| Deferred[\s\S]*triggers_replace = .* -> \(known after apply\)[\s\S]*for_each/);

  await forge.merge(pull);
  await world.pending('keyed');
  await expect
    .poll(async () => (await world.history('app'))[0])
    .toMatchObject({ result: 'applied', approvedVia: 'merge' });
});
