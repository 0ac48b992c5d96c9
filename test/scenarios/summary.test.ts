import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, secret, terraform } from '../support/worlds/manifests.ts';

async function onCluster() {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.up();
  return world;
}

test.for([
  ['embedded', embeddedWorld],
  ['kubernetes', onCluster],
])('run --summary shows what waits and what fails, and no secret (%s)', async ([, makeWorld]) => {
  const world = await makeWorld();
  await world.commit({ 'app/main.tf': greeting(), 'broken/main.tf': 'output "a" { value = var.missing }' });
  await world.declare(
    secret('values', { subject: 'hunter22' }),
    terraform('app', { varsFrom: [{ kind: 'Secret', name: 'values' }] }),
    terraform('broken'),
  );
  const file = join(world.dir, 'new', 'summary.md');
  expect((await world.run('--summary', file)).code).toBe(1);
  const summary = readFileSync(file, 'utf8');
  expect(summary).toMatch(/nigari: failed.*broken` \| \*\*failed.*app` \| waiting \| Plan: 1 to add/s);
  expect(summary).toContain('undeclared input variable');
  expect(summary).toContain('Hello, (sensitive value)!');
  expect(summary).not.toContain('hunter22');
  expect(summary).toContain(`nigari rollout approve ${(await world.json('rollout', 'show')).id}`);
});

test('a summary inside the source is no input, and has only the applies of its own run', async () => {
  const world = embeddedWorld();
  writeFiles(world.repo.dir, { 'main.tf': `${greeting()}\nterraform {\n backend "local" {}\n}` });
  const file = join(world.repo.dir, 'summary.md');
  const run = async (...args) => ({
    code: (await world.cli('run', world.repo.dir, '--summary', file, ...args)).code,
    summary: readFileSync(file, 'utf8'),
  });
  const first = await run();
  expect(await run()).toEqual({ code: 2, summary: first.summary });
  await world.json('rollout', 'approve', /rollout-\w+/.exec(first.summary)[0]);
  expect(await run()).toEqual({ code: 0, summary: expect.stringMatching(/nigari: applied.*Hello, World/s) });
  expect(await run()).toEqual({ code: 0, summary: expect.stringContaining('nigari: no changes') });
  expect(await run('--only', 'none')).toEqual({ code: 1, summary: expect.stringMatching(/failed.*no such object/s) });
});

test('a summary that cannot be written stops the run before it plans', async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  expect(await world.run('--summary', world.dir)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--summary needs a file that it can write'),
  });
  expect(world.probes.calls('plan')).toBe(0);
});

test("a CI job's summary tells a failed preview from an empty one, and holds no first plan", async () => {
  const world = embeddedWorld();
  const base = (version) => ({
    'base/main.tf': `terraform {\n backend "local" { path = "${world.dir}/base.tfstate" }\n}
resource "terraform_data" "a" { triggers_replace = ${version} }`,
  });
  const file = join(world.dir, 'summary.md');
  async function summaryIn(data) {
    await world.run('--data', join(world.dir, data), '--summary', file);
    return readFileSync(file, 'utf8');
  }
  await world.commit(base(1));
  await world.declare(terraform('base', { approvePlan: 'auto' }));
  expect(await summaryIn('first')).toContain('nigari: applied');

  await world.commit({ ...base(2), 'empty/main.tf': 'locals {}', 'broken/main.tf': 'output "a" { value = var.a }' });
  const dependsOn = [{ name: 'base' }];
  await world.declare(terraform('base'), terraform('empty', { dependsOn }), terraform('broken', { dependsOn }));
  const summary = await summaryIn('second');
  expect(summary).toContain('`default/base` | waiting | **Plan: 1 to replace** |');
  expect(summary).toContain('`default/empty` | waiting | Preview: no changes |');
  expect(summary).toContain('`default/broken` | waiting | **Preview failed** |');
  expect(summary).toMatch(/<details open>.*broken.*Preview failed[^<]*<\/summary>[^<]*undeclared input variable/);
  expect(summary).not.toContain('Held');
  const shown = await world.cli('rollout', 'show', '--data', join(world.dir, 'second'));
  expect(shown.stdout).toMatch(/broken +deferred +its preview has failed/);
  expect(summary).toContain(/rollout-\w+/.exec(shown.stdout)[0]);
  expect(await summaryIn('second')).toContain('Held: Its first plan');
});
