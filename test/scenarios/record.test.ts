import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createRunnerPool } from '../../src/embedded/runners/pool.ts';
import { spoolOf } from '../../src/embedded/store/archive.ts';
import { startTemporaryController } from '../../src/embedded/temporary-controller.ts';
import { startNigari } from '../support/cli.ts';
import { s3Keys, startS3 } from '../support/servers/s3.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';

const password = 'correct-horse-battery';
const time = expect.stringMatching(/^20\d\d-.*Z$/);
const lines = ({ items }) => items.map(({ name, number, result }) => `${name} ${number} ${result}`);

/** `audit` on a machine that has nothing but the archive. */
async function auditElsewhere({ dir, env }, ...args) {
  const result = await startNigari(['audit', '--data', 'none', '-o', 'json', ...args], { cwd: dir, env }).exited;
  expect(result.code, result.all).toBe(0);
  return result.json();
}

inBothHomesSwapped('the record', (newWorld) => {
  test('applies reach the archive across an outage, pruning, a deletion and a restart', async () => {
    const [world, s3] = [await newWorld(), await startS3('records')];
    Object.assign(world.env, {
      AWS_ENDPOINT_URL_S3: `http://${s3.endpoint}`,
      AWS_ACCESS_KEY_ID: s3Keys.accesskey,
      AWS_SECRET_ACCESS_KEY: s3Keys.secretkey,
    });
    const archive = ['--archive', 's3://records/prod'];
    const archived = async () => (await s3.keys()).filter((key) => key.endsWith('/run.json'));
    const many = 'resource "terraform_data" "many" {\n  count = 25\n}\n';
    const effect = `echo \${var.subject} && ${world.probes.effect('created')} && test \${var.subject} != broken`;
    const commit = await world.commit({ 'app/main.tf': greeting(effect) + many });
    await world.declare(
      secret('s', { subject: password }),
      terraform('app', { varsFrom: [{ kind: 'Secret', name: 's' }] }),
    );
    const controller = await world.up(...archive, '--keep-applies', '2');
    const first = await world.pending('app');
    await world.approve('app', first);
    await world.applied('app', first);
    await expect.poll(archived).toHaveLength(1);

    await s3.stop();
    await world.declare(
      terraform('app', { approvePlan: 'auto', retryInterval: '100ms', vars: vars({ subject: 'broken' }) }),
    );
    await expect.poll(() => world.probes.effects().length).toBeGreaterThan(4);
    const gate = world.probes.close('inside');
    await gate.reached();
    await world.json('cancel', 'app');
    gate.open();
    await world.until('app', 'Cancelled');
    const history = await world.json('history', 'app');
    const [cancelled, repeated] = history.items;
    expect(history).toMatchObject({
      items: [
        { cancelledBy: expect.any(String), cancelledAt: time },
        { result: 'failed', repeats: { firstRun: 2 } },
      ],
      truncated: true,
      omitted: 1,
    });
    expect((await world.cli('logs', 'app', '--run', '2')).stdout).toContain('broken');
    expect((await world.json('show', 'plan', 'app', repeated.planId)).number).toBe(repeated.number);
    expect((await world.cli('show', 'plan', 'app', '--run', '1')).stderr).toContain('no longer keeps run 1');
    expect(await world.json('audit')).toMatchObject({ truncated: true });
    expect(controller.output.all).toContain('Cannot write to the archive s3://records/prod');

    await world.undeclare('app');
    if (world.data) await world.json('delete', 'app');
    await controller.signal('SIGKILL');
    await s3.resume();
    await world.up(...archive);
    await expect.poll(archived).toHaveLength(cancelled.number);

    const all = await auditElsewhere(world, ...archive);
    expect(lines(all)).toEqual([`app ${cancelled.number} failed`, `app ${repeated.number} failed`, 'app 1 applied']);
    expect(await world.json('audit', ...archive, 'app')).toEqual(all);
    expect(
      await auditElsewhere(world, ...archive, '--since', '1d', '--resource', 'terraform_data.many[24]'),
    ).toMatchObject({
      items: [
        { planId: first, revision: `main@sha1:${commit}`, appliedAt: time, approvers: [{ via: 'command', at: time }] },
      ],
    });
    const content = (await Promise.all((await s3.keys()).map(s3.read))).join();
    expect(content).toContain('terraform_data.many[24] will be created');
    expect(content).not.toContain(password);
  });
});

test('jobs with new data folders share an archive, which a data folder remembers and catches up with', async () => {
  const world = embeddedWorld();
  const archive = join(world.dir, 'archive');
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  expect((await world.run('--archive', archive)).code).toBe(0);
  rmSync(world.data, { recursive: true });
  await world.run();

  writeFileSync(join(world.dir, 'file'), '');
  const blocked = await world.run('--archive', 'file/archive');
  expect([blocked.code, blocked.stderr]).toEqual([0, expect.stringContaining('Cannot write to the archive')]);
  await world.run('--archive', archive);
  await world.declare(terraform('app', { approvePlan: 'auto', vars: vars({ subject: 'again' }) }));
  await world.json('reconcile', 'app');

  const all = await auditElsewhere(world, '--archive', archive);
  expect(lines(all)).toEqual(['app 2 applied', 'app 1 applied', 'app 1 applied']);
  expect(await world.json('audit')).toEqual(all);
  const { id, applyStartedAt } = all.items[0];
  const plan = readFileSync(
    join(archive, 'default/app', `${applyStartedAt.replace(/[-:]/g, '')}-2-${id}`, 'plan.txt'),
    'utf8',
  );
  expect(plan).toBe((await world.json('show', 'plan', 'app', '--run', '2')).text);
});

test('a command that ends before its controller has heard of the end of an apply still records that apply', async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  const gate = world.probes.close('inside');
  const up = await world.up('--archive', 'archive');
  await gate.reached();
  await up.signal('SIGKILL');

  // Without its poll, the controller cannot learn that the runner has ended.
  const interval = vi.spyOn(globalThis, 'setInterval').mockReturnValue(undefined);
  const events = [];
  const stop = startTemporaryController(world.db(), { namespace: 'default', name: 'app' }, 'reconcile', {
    pool: createRunnerPool('unused'),
    engine: join(world.probes.bin, 'tofu'),
    onEvent: (event) => events.push(event),
  });
  interval.mockRestore();
  await expect.poll(() => events.some(({ facts }) => facts?.inputs.state === 'ready' && !facts.refreshing)).toBe(true);
  gate.open();
  await world.until('app', 'TerraformAppliedSucceed');

  await stop();
  expect(await spoolOf(world.db()).ids()).toHaveLength(1);
});
