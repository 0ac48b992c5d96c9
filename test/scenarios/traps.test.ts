import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inBothHomes, inBothHomesSwapped, inOneHome } from '../support/worlds/homes.ts';
import { greeting, managedFile, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const archive = (output, copy) => `
data "archive_file" "code" {
  type        = "zip"
  source_dir  = "\${path.module}/code"
  output_path = "${output}"
}
resource "terraform_data" "upload" {
  input = data.archive_file.code.output_sha256
  provisioner "local-exec" {
    command = "cp ${output} ${copy}"
  }
}`;

async function running(newWorld, files, spec = { approvePlan: 'auto' }) {
  const world = await newWorld();
  await world.commit(files(world));
  await world.declare(terraform('app', spec));
  await world.up();
  return world;
}

inBothHomes('traps in the working folder', (newWorld) => {
  test.each([
    ['in the working folder is kept with the plan', () => '${path.module}/build/code.zip', 1],
    ['elsewhere is made again, and the approval carries over', ({ dir }) => `${dir}/code.zip`, 2],
  ])('a file made at plan time %s', async (_, output, plans) => {
    const world = await running(
      newWorld,
      (w) => ({ 'app/main.tf': archive(output(w), `${w.dir}/uploaded.zip`), 'app/code/index.js': '1' }),
      {},
    );
    const id = await world.pending('app');
    await world.loseWorkDir('app');
    rmSync(join(world.dir, 'code.zip'), { force: true });
    await world.approve('app', id);
    await world.applied('app', id);
    expect(existsSync(join(world.dir, 'uploaded.zip'))).toBe(true);
    expect(world.probes.calls('plan')).toBe(plans);
  });

  test("absolute paths stay the same, deleted files go, the module's own files stay, and init is not repeated", async () => {
    const paths = 'resource "terraform_data" "paths" {\n  input = [abspath(path.module), path.cwd]\n}\n';
    const world = await running(newWorld, () => ({
      'app/main.tf': paths + managedFile('${path.module}/made.txt'),
      'app/old.tf': 'output "old" { value = 1 }\n',
    }));
    await world.applied('app');
    await world.commit({ 'app/old.tf': null, 'app/new.tf': 'output "new" { value = 2 }\n' });
    await world.reconcile('app');
    expect((await world.history('app'))[0].counts).toEqual({ output: 2 });
    expect(await world.outputs('app')).toEqual({ new: 2 });
    expect(readyOf(await world.reconcile('app')).reason).toBe('NoDrift');
    expect([world.probes.calls('init'), world.probes.calls('show')]).toEqual([1, 2]);
  });
});

inBothHomesSwapped('traps in values', (newWorld) => {
  test('integers past 2^53, structures and template marks come through unchanged', async () => {
    const module =
      'variable "big" { type = number }\nvariable "shape" { type = any }\noutput "big" { value = var.big + 2 }\noutput "shape" { value = var.shape }\n';
    const shape = { list: [1, 2.5, true], text: '${not} %{interpreted} "\n' };
    const world = await running(newWorld, () => ({ 'app/main.tf': module }), {
      approvePlan: 'auto',
      vars: vars({ big: 9007199254740993n, shape }),
    });
    await world.applied('app');
    const { stdout, json } = await world.cli('outputs', 'app', '-o', 'json');
    expect(stdout).toContain('"big": 9007199254740995');
    expect(json().shape).toEqual(shape);
  });
});

// Each engine has its own code for the workspaces of each home's backend.
inBothHomes('workspaces', (newWorld) => {
  test('a workspace and the environment reach the engine', async () => {
    const env = [
      { name: 'BASE', value: 'from' },
      { name: 'TF_VAR_subject', value: '$(BASE)-env' },
    ];
    const spec = { approvePlan: 'auto', workspace: 'staging', runnerPodTemplate: { spec: { env } } };
    const world = await running(
      newWorld,
      () => ({ 'app/main.tf': `${greeting()}output "workspace" { value = terraform.workspace }\n` }),
      spec,
    );
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ greeting: 'Hello, from-env!', workspace: 'staging' });
    expect(readyOf(await world.reconcile('app')).reason).toBe('NoDrift');
  });
});

inOneHome('traps in plans', (newWorld) => {
  test('plans that only move, import or forget need approval like any other', async () => {
    const world = await running(
      newWorld,
      () => ({ 'app/main.tf': 'resource "random_id" "a" {\n  byte_length = 4\n}\n' }),
      {},
    );
    const b = 'resource "random_id" "b" {\n  byte_length = 4\n}\n';
    const steps = [
      [{ create: 1 }],
      [{ move: 1 }, `${b}moved {\n  from = random_id.a\n  to   = random_id.b\n}\n`],
      [{ forget: 1 }, 'removed {\n  from = random_id.b\n  lifecycle {\n    destroy = false\n  }\n}\n'],
      [{ import: 1 }, `${b}import {\n  to = random_id.b\n  id = "p-9hUg"\n}\n`],
    ];
    const ids = [];
    for (const [counts, code] of steps) {
      if (code) {
        await world.commit({ 'app/main.tf': code });
        await world.reconcile('app');
      }
      ids.push(await world.pending('app', { not: ids }));
      expect((await world.history('app'))[0].counts).toEqual(counts);
      await world.approve('app', ids.at(-1));
      await world.applied('app', ids.at(-1));
    }
  });

  test('a module that never settles is applied once per interval', async () => {
    const world = await running(newWorld, () => ({
      'app/main.tf': 'resource "terraform_data" "now" {\n  input = timestamp()\n}\n',
      'other/main.tf': greeting(),
    }));
    await world.applied('app');
    await world.declare(
      terraform('other', { approvePlan: 'auto' }),
      terraform('app', { approvePlan: 'auto', interval: '2h' }),
    );
    await world.applied('other');
    await world.applied('app');
    expect(world.probes.calls('apply', '/app')).toBe(1);
  });
});
