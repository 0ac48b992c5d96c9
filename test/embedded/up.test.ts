import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { atLeast } from '../support/worlds/world.ts';

async function midApply(engine) {
  const world = embeddedWorld(engine);
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  const started = world.probes.close('before-apply');
  const gate = world.probes.close('inside');
  const up = await world.up();
  const runner = await started.reached();
  started.open();
  await gate.reached();
  return { world, up, gate, runner };
}

describe.each(atLeast('terraform'))('nigari up (%s)', (engine) => {
  test('SIGTERM lets an apply finish, and logs --follow shows it to its end', async () => {
    const { world, up, gate } = await midApply(engine);
    const logs = world.start('logs', 'app', '--follow');
    await expect.poll(() => logs.output.stdout).toContain('Creating...');
    const exited = up.signal('SIGTERM');
    await expect.poll(() => up.output.stderr).toContain('Stopping');
    gate.open();
    expect((await exited).code).toBe(0);
    expect((await world.history('app'))[0].result).toBe('applied');
    expect((await logs.exited).stdout).toContain('Apply complete!');
  });

  test('an engine that outlives its runner saves its state, and nothing is applied twice', async () => {
    const { world, gate, runner } = await midApply(engine);
    await world.killRunner(runner);
    gate.open();
    await world.until('app', 'TerraformPlannedNoChanges');
    expect(world.probes.effects()).toEqual(['created']);
  });

  test('several processes on one data folder run an object once', async () => {
    const world = embeddedWorld(engine);
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    await world.up();
    const runs = await Promise.all([world.run(), world.run(), world.run('--changed')]);
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect([world.probes.effects(), world.probes.calls('apply')]).toEqual([['created'], 1]);
  });
});

describe('nigari up', () => {
  test('it follows edits to a local module, and commits to a local repository, without an interval', async () => {
    const world = embeddedWorld();
    const output = (value) => `output "v" { value = ${value} }\n`;
    writeFiles(world.manifests, { 'local/main.tf': output(1) });
    await world.commit({ 'app/main.tf': output(1) });
    await world.declare(
      terraform('app', { approvePlan: 'auto' }),
      terraform('local', { sourceRef: undefined, approvePlan: 'auto' }),
    );
    const up = await world.up('-o', 'json');
    await Promise.all([world.applied('app'), world.applied('local')]);

    writeFiles(join(world.manifests, 'local'), {
      'main.tf': 'output "v" { value = tonumber(file("deep/v")) }\n',
      'deep/v': '2',
    });
    await expect.poll(() => world.outputs('local')).toEqual({ v: 2 });
    writeFiles(join(world.manifests, 'local'), { 'deep/v': '3' });
    await world.commit({ 'app/main.tf': output(4) });
    await expect.poll(() => Promise.all([world.outputs('local'), world.outputs('app')])).toEqual([{ v: 3 }, { v: 4 }]);
    const events = (await up.signal('SIGINT')).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events).toContainEqual(expect.objectContaining({ name: 'app', event: 'status', ready: 'True' }));
  });

  test('a request is still answered when up dies while it waits', async () => {
    const world = embeddedWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app'));
    const up = await world.up();
    const id = await world.pending('app');
    const gate = world.probes.close('before-plan');
    const replan = world.start('replan', 'app');
    await gate.reached();
    await up.signal('SIGKILL');
    gate.open();
    expect(await replan.exited).toMatchObject({ code: 0, stdout: expect.stringContaining(id) });
  });
});

test('an up that cannot start ends, whatever it had opened by then', async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting() });
  world.db().run("CREATE TRIGGER refuse BEFORE INSERT ON roots BEGIN SELECT RAISE(ABORT, 'no room'); END");
  expect(await (await world.up()).exited).toMatchObject({ code: 1, stderr: expect.stringContaining('no room') });
});
