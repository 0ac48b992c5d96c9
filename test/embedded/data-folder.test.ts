// Commands that share a data folder, and data folders that are new, moved, full or read-only.

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { nigariBin, start, startNigari } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { repoRoot } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { configMap, greeting, managedFile, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const local = (name, spec = {}) => terraform(name, { sourceRef: undefined, path: 'm', approvePlan: 'auto', ...spec });
const yaml = (...objects) => objects.map((object) => stringify(object)).join('---\n');
const varsFrom = [{ kind: 'ConfigMap', name: 'settings' }];
const environment = (name) => yaml(configMap('settings', { subject: name }), local(name, { varsFrom }));

function project(files) {
  const world = embeddedWorld();
  writeFiles(world.dir, { 'm/main.tf': greeting(), ...files });
  return Object.assign(world, {
    write: (more) => writeFiles(world.dir, more),
    /** Runs a shell command in which `nigari` is this world's. */
    shell: (script) =>
      start(
        'bash',
        ['-c', `nigari() { "${process.execPath}" "${nigariBin}" --data "${world.data}" "$@"; }; ${script}`],
        {
          cwd: world.dir,
          env: world.env,
        },
      ).exited,
  });
}

test("a running up's guardrails and options hold for every command, and a clash with its objects is refused", async () => {
  const optional = [...varsFrom, { kind: 'ConfigMap', name: 'overrides', optional: true }];
  const world = project({
    'prod.yaml': yaml(configMap('settings', { subject: 'prod' }), local('prod', { varsFrom: optional })),
    'staging.yaml': environment('staging'),
    'overrides.yaml': yaml(configMap('overrides', { subject: 'staging' }), local('extra')),
    'other.yaml': yaml(configMap('settings', { subject: 'prod' }), local('other')),
    'guardrails.yaml': 'all: { protect: [terraform_data.greeting] }',
  });
  const up = world.start('up', '-f', 'prod.yaml', '--guardrails', 'guardrails.yaml');
  await world.applied('prod');

  const refused = (stderr) => ({ code: 1, stderr: expect.stringMatching(stderr) });
  expect(await world.cli('run', '-f', 'staging.yaml')).toMatchObject(
    refused(/staging.yaml and \S+prod.yaml define ConfigMap\/default\/settings differently/),
  );
  expect(await world.cli('run', '-f', 'overrides.yaml')).toMatchObject(refused(/prod.yaml names it as optional/));
  expect(await world.cli('run', '-f', 'prod.yaml', '-f', 'staging.yaml')).toMatchObject(
    refused(/this command would change/),
  );
  expect(await world.cli('up', '-f', 'prod.yaml')).toMatchObject(refused(/with other options/));
  expect(await world.cli('run', '-f', 'prod.yaml', '--backend-config', 'a=b')).toMatchObject(
    refused(/--backend-config/),
  );
  world.env.TF_VAR_subject = 'shell';
  expect(await world.cli('run', '-f', 'prod.yaml', '--pass-env', 'TF_VAR_*')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('with its own options and environment'),
  });
  expect((await world.cli('run', '-f', 'other.yaml')).code).toBe(0);

  world.write({ 'm/main.tf': greeting().replace('triggers_replace = var.subject', 'triggers_replace = 2') });
  await world.until('prod', 'GuardrailDenied');
  for (const file of ['prod.yaml', 'other.yaml'])
    expect(await world.cli('run', '-f', file)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('GuardrailDenied'),
    });
  expect([await world.outputs('prod'), await world.get('staging')]).toEqual([{ greeting: 'Hello, prod!' }, undefined]);

  await up.signal('SIGTERM');
  expect((await world.cli('run', '-f', 'other.yaml')).code).toBe(0);
});

test('a name that an earlier file defines differently holds the plan, and a manifest can move', async () => {
  const world = project({ 'prod.yaml': environment('prod'), 'staging.yaml': environment('staging') });
  expect((await world.cli('run', '-f', 'prod.yaml')).code).toBe(0);
  const both = /staging.yaml and \S+prod.yaml define ConfigMap\/default\/settings differently/;
  expect(await world.cli('run', '-f', 'staging.yaml')).toMatchObject({ code: 2, stdout: expect.stringMatching(both) });
  expect(readyOf(await world.reconcile('prod')).message).toMatch(both);
  expect(await world.outputs('prod')).toEqual({ greeting: 'Hello, prod!' });

  world.write({
    'staging.yaml': null,
    'prod.yaml': null,
    'moved.yaml': environment('prod').replace('subject: prod', 'subject: moved'),
  });
  expect((await world.cli('run', '-f', 'moved.yaml')).code).toBe(0);
  expect(await world.outputs('prod')).toEqual({ greeting: 'Hello, moved!' });

  const snapshot = join(world.data, 'snapshots/default/prod.tfstate');
  const state = await world.state('prod');
  world.write({ 'moved.yaml': '' });
  expect((await world.cli('delete', 'prod')).stdout).toContain(snapshot);
  expect(JSON.parse(readFileSync(snapshot, 'utf8'))).toEqual(state);
});

test("a running up's file does not take a name that a later command had first, nor is it held by that command's edits", async () => {
  const subject = (name, value) => local(name, { vars: vars({ subject: value }) });
  const world = project({ 'prod.yaml': yaml(local('net')), 'staging.yaml': yaml(subject('app', 'staging')) });
  world.start('up', '-f', 'prod.yaml');
  await world.applied('net');
  expect((await world.cli('run', '-f', 'staging.yaml')).code).toBe(0);

  world.write({
    'staging.yaml': yaml(subject('app', 'staging'), subject('net', 'staging')),
    'prod.yaml': yaml(subject('net', 'prod'), subject('app', 'prod')),
  });
  await world.until('app', 'TerraformPlannedWithChanges', ({ status }) =>
    /prod.yaml and \S+staging.yaml define Terraform\/default\/app differently/.test(status.holds?.join()),
  );
  await expect.poll(() => world.outputs('net')).toEqual({ greeting: 'Hello, prod!' });
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, staging!' });
});

test('a commit that destroys is held if its guardrail was removed while no command ran', async () => {
  const world = embeddedWorld();
  const web = 'resource "terraform_data" "web" {}\n';
  await world.commit({ 'app/main.tf': `${web}resource "terraform_data" "db" {}\n` });
  await world.declare(terraform('app', { approvePlan: 'auto', guardrails: { protect: ['terraform_data.db'] } }));
  expect((await world.run()).code).toBe(0);

  await world.commit({ 'app/main.tf': web });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  expect(await world.run()).toMatchObject({ code: 2, stdout: expect.stringContaining('also removed the guardrail') });
});

test('an approved plan in a copied project writes to the copy, under the same ID', async () => {
  const world = embeddedWorld();
  const cli = (folder, ...args) => startNigari(args, { cwd: join(world.dir, folder), env: world.env }).exited;
  const declare = (folder, spec) => writeFiles(join(world.dir, folder), { 'infra.yaml': yaml(local('app', spec)) });
  const greetingIn = (folder) =>
    JSON.parse(readFileSync(join(world.dir, folder, '.nigari/state/default/app/terraform.tfstate'), 'utf8')).outputs
      .greeting.value;
  writeFiles(world.dir, { 'old/m/main.tf': greeting() });
  declare('old', {});
  await cli('old', 'run', '-f', 'infra.yaml');
  declare('old', { approvePlan: undefined, vars: vars({ subject: 'copy' }) });
  const id = (await cli('old', 'run', '-f', 'infra.yaml', '-o', 'json')).json().items[0].status.plan.pending;

  cpSync(join(world.dir, 'old'), join(world.dir, 'new'), { recursive: true, verbatimSymlinks: true });
  await cli('new', 'approve', 'app', id);
  expect((await cli('new', 'reconcile', 'app', '-o', 'json')).json().status.plan.lastApplied).toBe(id);
  expect([greetingIn('old'), greetingIn('new')]).toEqual(['Hello, World!', 'Hello, copy!']);

  // The original's manifest is no earlier definition.
  declare('new', { vars: vars({ subject: 'later' }) });
  expect((await cli('new', 'run', '-f', 'infra.yaml')).code).toBe(0);
});

test('a data folder that is moved alone goes on with the files where they are', async () => {
  const world = project({
    'proj/infra.yaml': yaml(local('app', { path: '../m' })),
    'srv/other.yaml': yaml(local('other')),
  });
  const cli = (...args) => startNigari(args, { cwd: join(world.dir, 'proj'), env: world.env }).exited;
  await cli('run', '-f', '.');
  renameSync(join(world.dir, 'proj/.nigari'), join(world.dir, 'srv/data'));
  expect((await cli('reconcile', 'app', '--data', '../srv/data')).code).toBe(0);
  expect((await cli('get', '--data', '../srv/data', '-o', 'json')).json().items).toMatchObject([
    { metadata: { name: 'app' } },
  ]);
});

test('a run on a new data folder applies a first plan that destroys, unless another object uses that state', async () => {
  const world = project({});
  const module = (name) =>
    `terraform {\n  backend "local" { path = "${world.dir}/shared.tfstate" }\n}\nresource "terraform_data" "${name}" {}\n`;
  const names = () =>
    JSON.parse(readFileSync(join(world.dir, 'shared.tfstate'), 'utf8')).resources.map(({ name }) => name);
  const job = (...objects) => {
    rmSync(world.data, { recursive: true, force: true });
    world.write({ 'infra.yaml': yaml(...objects.map((name) => local(name, { path: name }))) });
    return world.cli('run', '-f', 'infra.yaml', '--concurrency', '1');
  };
  world.write({ 'a/main.tf': module('a'), 'z/main.tf': module('z') });
  expect((await job('z')).code).toBe(0);
  expect([(await job('a', 'z')).code, names()]).toEqual([2, ['z']]);
  // The exemption ends with the run that made the folder.
  world.write({ 'infra.yaml': yaml(local('a', { path: 'a' })) });
  expect([(await world.cli('run', '-f', 'infra.yaml')).code, names()]).toEqual([2, ['z']]);
  const warning = /warning: default\/a: Its first plan destroys.*has created the data folder/;
  expect([await job('a'), names()]).toMatchObject([{ code: 0, stderr: expect.stringMatching(warning) }, ['a']]);
});

test('pipes are read, local paths in them start at the current folder, and later commands know their objects', async () => {
  const world = project({ 'saved/app.yaml': yaml(local('app', { approvePlan: undefined })) });
  expect(await world.shell('nigari validate -f <(echo "a: [b")')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^error: \(pipe \d+\):\d+: invalid YAML/),
  });
  expect(await world.shell('true | nigari run -f -')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is empty'),
  });
  expect((await world.shell('head -c 9000000 /dev/zero | nigari validate -f -')).stderr).toContain('larger than 8 MiB');
  expect((await world.shell('nigari validate -f /dev/stdin < saved/app.yaml')).stdout).toContain('1 object, 0 errors');

  expect((await world.shell('cat saved/app.yaml | nigari run -f -')).code).toBe(2);
  await world.approve('app', await world.pending('app'));
  expect(readyOf(await world.reconcile('app')).reason).toBe('TerraformAppliedSucceed');
  world.write({ 'saved/app.yaml': yaml(local('app', { vars: vars({ subject: 'pipe' }) })) });
  expect((await world.shell('nigari run -f <(cat saved/app.yaml)')).code).toBe(0);
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, pipe!' });

  // Another environment of the module is no rename, but the same inputs under another name are one.
  const piped = async (name, subject) => {
    world.write({ 'saved/app.yaml': yaml(local(name, { vars: vars({ subject }) })) });
    return (await world.shell('nigari run -f - < saved/app.yaml')).code;
  };
  expect([await piped('staging', 'staging'), await piped('renamed', 'pipe')]).toEqual([0, 2]);
});

test('a pipe that is made from a file of an earlier command needs one approval, and never holds that file', async () => {
  const world = project({ 'app.yaml': yaml(local('app', { vars: vars({ subject: 'file' }) })) });
  const piped = async (subject) => (await world.shell(`sed s/file/${subject}/ app.yaml | nigari run -f -`)).code;
  await world.cli('run', '-f', 'app.yaml');
  expect(await piped('one')).toBe(2);
  await world.approve('app', await world.pending('app'));
  expect([await piped('one'), await piped('two'), (await world.cli('run', '-f', 'app.yaml')).code]).toEqual([0, 0, 0]);
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, file!' });
});

test('after the clock is put back, drift is still found', async () => {
  const world = project({});
  const file = join(world.dir, 'made');
  world.write({
    'm/main.tf': managedFile(file),
    'infra.yaml': yaml(local('app')),
    'back.cjs': 'const now = Date.now; Date.now = () => now() - 86_400_000;',
  });
  await world.cli('run', '-f', 'infra.yaml');
  rmSync(file);
  world.env.NODE_OPTIONS = `--require ${join(world.dir, 'back.cjs')}`;
  const up = world.start('up', '-f', 'infra.yaml');
  await expect.poll(() => up.output.all).toMatch(/Applying[\s\S]*Applied successfully/);
  await up.signal('SIGTERM');
  // The runner's clock is a day ahead of the controller's, which must not make every check due at once.
  expect([existsSync(file), world.probes.calls('plan')]).toEqual([true, 2]);
});

/** Runs the script with the data folder on a small file system of its own. */
function onOwnDisk(world, script) {
  mkdirSync(world.data);
  const prelude = `mount -t tmpfs -o size=4m tmpfs data && nigari="${process.execPath} ${nigariBin} --data data"`;
  return start('unshare', ['--user', '--map-root-user', '--mount', 'bash', '-c', `${prelude}; ${script}`], {
    cwd: world.dir,
    env: world.env,
  });
}

function emptyJournal(world, { pid }) {
  const script = `new (require('libsql'))('${world.data}/nigari.db').exec('PRAGMA busy_timeout = 60000; PRAGMA wal_checkpoint(TRUNCATE)')`;
  execFileSync('nsenter', [
    '-t',
    String(pid),
    '-U',
    '-m',
    '--preserve-credentials',
    `--wd=${repoRoot}`,
    process.execPath,
    '-e',
    script,
  ]);
}

const fillDisk = (world, { pid }) =>
  execFileSync('sh', ['-c', `cat /dev/zero > "/proc/${pid}/root${world.data}/filler" || true`], { stdio: 'ignore' });

test('on a full disk, up names the folder, starts no runner after runner, and ends on SIGTERM', async () => {
  const world = project({ 'infra.yaml': yaml(local('app')) });
  // The log is in the watched folder, so that each error looks like an edit.
  const up = onOwnDisk(world, 'exec $nigari up -f infra.yaml 2> up.log');
  const log = () => (existsSync(join(world.dir, 'up.log')) ? readFileSync(join(world.dir, 'up.log'), 'utf8') : '');
  await expect.poll(log).toContain('Applied successfully');
  fillDisk(world, up);
  world.write({ 'm/main.tf': `${greeting()}output "more" { value = 1 }` });
  await expect.poll(() => log().split(`Cannot write to ${world.data}`).length).toBeGreaterThan(6);
  const children = readFileSync(`/proc/${up.pid}/task/${up.pid}/children`, 'utf8').trim().split(' ');
  expect(children.length).toBeLessThan(4);
  expect((await up.signal('SIGTERM')).code).toBe(0);
});

test('an apply whose result does not fit on the disk is named, and does not keep up from ending', async () => {
  const world = project({ 'infra.yaml': yaml(local('app')) });
  const gate = world.probes.close('after-apply');
  const up = onOwnDisk(world, 'exec $nigari up -f infra.yaml');
  const runner = await gate.reached();
  onTestFinished(() => void process.kill(runner, 'SIGKILL'));
  // The job's own files must free no room when it removes them, and even a small write must need some.
  execFileSync('cp', ['-al', 'private', 'work', 'content'], { cwd: `/proc/${up.pid}/root${world.data}` });
  emptyJournal(world, up);
  fillDisk(world, up);
  gate.open();
  await expect
    .poll(() => up.output.all)
    .toContain(`its apply is recorded once that can be written. Cannot write to ${world.data}`);
  expect((await up.signal('SIGTERM')).code).toBe(0);
});

test('a read-only data folder is named', async () => {
  const world = project({ 'infra.yaml': yaml(local('app')) });
  const run = '$nigari run -f infra.yaml';
  const { code, stderr } = await onOwnDisk(
    world,
    `${run} &> /dev/null; while ! mount -o remount,ro data 2> /dev/null; do :; done; ${run}`,
  ).exited;
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(new RegExp(`^error: Cannot write to ${world.data}: .*read-only`)),
  ]);
});
