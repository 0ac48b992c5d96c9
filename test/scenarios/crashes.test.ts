import { expect, test } from 'vitest';
import { inBothHomes, inOneHome } from '../support/worlds/homes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

/** To a controller on a cluster, the steps within one job look alike, so one step of each job is enough there. */
const stepsIn = (home) =>
  home.startsWith('kubernetes') && !process.env.TEST_EVERY_HOME
    ? ['fetch', 'before-plan', 'inside']
    : ['fetch', 'before-plan', 'after-show', 'before-apply', 'inside', 'after-apply'];

inBothHomes('crashes', (newWorld, home) => {
  async function pausedAt(step, spec) {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    await world.declare(terraform('app', spec));
    const gate = world.probes.close(step);
    const controller = await world.up();
    return { world, gate, controller, runner: await gate.reached() };
  }

  async function expectAppliedOnce(world) {
    expect(world.probes.effects()).toEqual(['created']);
    const { resources } = await world.state('app');
    expect(resources).toMatchObject([{ name: 'greeting' }]);
    expect(resources[0].instances[0].status).toBeUndefined();
    expect((await world.json('replan', 'app')).outcome).toBe('no-changes');
  }

  test.each(stepsIn(home))(
    'the controller is killed at %s, and restarted while the step is still under way',
    async (step) => {
      const { world, gate, controller } = await pausedAt(step, { approvePlan: 'auto' });
      await controller.signal('SIGKILL');
      await world.up();
      await world.until('app', 'Progressing');
      gate.open();
      await world.applied('app');
      expect(world.probes.calls('apply')).toBe(1);
      expect(await world.history('app')).toMatchObject([{ result: 'applied' }]);
      await expectAppliedOnce(world);
    },
  );

  test('a plan that ends while no controller runs is the one that status names and that gets applied', async () => {
    const { world, gate, controller } = await pausedAt('after-show', {});
    await controller.signal('SIGKILL');
    gate.open();
    await expect.poll(async () => (await world.cli('logs', 'app')).stdout).toContain('Plan: ');
    await world.up();
    const id = await world.pending('app');
    expect((await world.json('show', 'plan', 'app')).id).toBe(id);
    await world.approve('app', id);
    await world.applied('app', id);
    expect(world.probes.calls('plan')).toBe(1);
    await expectAppliedOnce(world);
  });

  test('an apply finishes and is recorded while no controller runs', async () => {
    const { world, gate, controller } = await pausedAt('inside', { approvePlan: 'auto' });
    await controller.signal('SIGKILL');
    gate.open();
    await expect.poll(async () => (await world.history('app'))[0].result).toBe('applied');
    expect(await world.outputs('app')).toEqual({ greeting: 'Hello, World!' });
    await world.up();
    await world.applied('app');
    await expectAppliedOnce(world);
  });

  test('the runner is killed during a plan', async () => {
    const { world, gate, runner } = await pausedAt('before-plan', { approvePlan: 'auto' });
    await world.killRunner(runner);
    const retry = world.probes.close('before-show');
    gate.open();
    await world.until('app', 'RunnerLost', (resource) => readyOf(resource).message.includes('planning it again'));
    retry.open();
    await world.applied('app');
    await expectAppliedOnce(world);
  });

  test('a half-failed apply gets a new plan, which needs a new approval', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting(`test -e ${world.dir}/repo/fixed`) });
    await world.declare(terraform('app'));
    await world.up();
    const first = await world.pending('app');
    await world.declare(terraform('app', { approvePlan: first }));
    const { status } = await world.until('app', 'TFExecApplyFailed');
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Apply', status: 'False' }));

    await world.commit({ fixed: '' });
    const second = (await world.reconcile('app')).status.plan.pending;
    expect(second).not.toBe(first);
    expect((await world.json('explain', 'app')).cause).toBe('retry');
    await world.approve('app', second);
    await world.applied('app', second);
    expect(world.probes.calls('apply')).toBe(2);
  });
});

inOneHome('failures', (newWorld) => {
  test('failures are retried up to remediation.retries', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': 'output "x" {\n  value = var.nowhere\n}\n' });
    // Only the back-off's upper limit brings the retries within reach.
    const backOff = { retryInterval: '1h', retryStrategy: 'ExponentialBackoff', maxRetryInterval: '100ms' };
    await world.declare(terraform('app', { ...backOff, remediation: { retries: 3 } }));
    await world.up();
    const { status } = await world.until('app', 'RetryLimitReached');
    expect([status.reconciliationFailures, world.probes.calls('plan')]).toEqual([3, 3]);
    expect(await world.history('app')).toHaveLength(1);
    await world.commit({ 'app/main.tf': greeting() });
    await world.reconcile('app');
    await world.pending('app');
  });
});
