import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inBothHomesSwapped, inOneHome } from '../support/worlds/homes.ts';
import { managedFile, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const data = (name, input = '1') => `resource "terraform_data" "${name}" { input = ${input} }\n`;

inBothHomesSwapped('a partial plan', (newWorld) => {
  test('waits for its ID even under auto, outlasts a check, and is followed by a whole plan', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': data('a') + data('b', 'terraform_data.a.id') });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    await world.up();
    const { spec } = await world.applied('app');

    const nothing = await world.cli('replan', 'app', '--replace', 'terraform_data.absent');
    expect(nothing.stderr).toContain('The plan does not replace terraform_data.absent');
    const partial = { targets: ['terraform_data.a'], replace: ['terraform_data.a'] };
    const made = await world.json('replan', 'app', '--target', 'terraform_data.a', '--replace', 'terraform_data.a');
    expect(made).toMatchObject({ partial, counts: { replace: 1 } });
    expect(made.counts.update).toBeUndefined();
    await world.reconcile('app');
    const waiting = await world.until('app', 'TerraformPlannedWithChanges');
    expect(waiting.status.plan).toMatchObject({ pending: made.planId, partial });
    expect(readyOf(waiting).message).toContain('This partial plan is limited to terraform_data.a');
    expect(waiting.spec).toEqual(spec);

    await world.approve('app', made.planId);
    await world.until('app', 'TerraformAppliedSucceed', ({ status }) => status.plan.lastApplied !== made.planId);
    expect((await world.history('app')).slice(0, 2)).toMatchObject([
      { result: 'applied', cause: { kind: 'rest' }, counts: { update: 1 } },
      { result: 'applied', cause: { kind: 'partial' }, planId: made.planId },
    ]);
  });
});

inOneHome('incidents', (newWorld) => {
  test('under holdDrift a commit flows and a repair waits, also one that a commit would carry along', async () => {
    const world = await newWorld();
    const file = join(world.dir, 'managed');
    const commit = (input) => world.commit({ 'app/main.tf': managedFile(file) + data('a', input) });
    await commit('1');
    await world.source({ interval: '200ms' });
    await world.declare(terraform('app', { approvePlan: 'auto', guardrails: { holdDrift: true } }));
    await world.up();
    await world.applied('app');

    rmSync(file);
    await world.reconcile('app');
    const repair = await world.pending('app', { reason: 'DriftDetected' });
    await commit('2');
    const both = await world.pending('app', { not: [repair] });
    expect(await world.json('explain', 'app')).toMatchObject({
      guardrails: [{ name: 'holdDrift', action: 'hold', message: expect.stringContaining('local_file.managed') }],
      superseded: {
        planId: repair,
        differences: ['Changed inputs: source files', 'terraform_data.a (update) is new in the plan'],
      },
    });
    await world.approve('app', both);
    await world.applied('app', both);

    await commit('3');
    await world.until('app', 'TerraformAppliedSucceed', ({ status }) => status.plan.lastApplied !== both);
  });

  test('failing checks are in status after an apply and after a plan without changes, until they pass', async () => {
    const world = await newWorld();
    const file = join(world.dir, 'health');
    const check = (name, condition) =>
      `check "${name}" {\n  assert {\n    condition = ${condition}\n    error_message = "The ${name} is down."\n  }\n}\n`;
    const healthy = `file("${file}") == "up" && terraform_data.a.input == 1`;
    writeFileSync(file, 'up');
    await world.commit({
      'app/main.tf':
        data('a') + check('queue', 'terraform_data.a.id == ""') + check('api', healthy) + check('db', healthy),
    });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    await world.up();
    const failed = (...names) => names.map((name) => ({ address: `check.${name}`, message: `The ${name} is down.` }));
    expect((await world.applied('app')).status.failedChecks).toEqual(failed('queue'));

    writeFileSync(file, 'down');
    await world.reconcile('app');
    expect((await world.until('app', 'NoDrift')).status.failedChecks).toEqual(failed('api', 'db', 'queue'));
    expect((await world.cli('explain', 'app')).stdout).toContain('check.db: The db is down.');

    // The engine gives such a plan the exit code of one with changes.
    const reading = check('file', 'data.local_file.health.content == "down"').replace(
      '{',
      `{\n  data "local_file" "health" { filename = "${file}" }`,
    );
    await world.commit({ 'app/main.tf': data('a') + reading });
    await world.reconcile('app');
    expect((await world.get('app')).status.failedChecks).toBeUndefined();
    expect(await world.history('app')).toHaveLength(1);
  });

  test('a check keeps a waiting plan that has a plan-time value, and replan replaces it', async () => {
    const world = await newWorld();
    const file = join(world.dir, 'clock');
    await world.commit({ 'app/main.tf': data('a', `file("${file}")`) });
    writeFileSync(file, '1');
    await world.declare(terraform('app', { interval: '1s' }));
    await world.up();
    const id = await world.pending('app');
    writeFileSync(file, '2');
    const plans = world.probes.calls('plan');
    await expect.poll(() => world.probes.calls('plan')).toBeGreaterThan(plans + 1);
    expect(await world.history('app')).toMatchObject([{ planId: id, result: 'pending' }]);

    expect((await world.json('replan', 'app')).planId).not.toBe(id);
    expect((await world.json('explain', 'app')).superseded).toEqual({
      run: 1,
      planId: id,
      differences: ['terraform_data.a has another planned value of input'],
    });
  });
});
