import { hostname, userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { stateServer } from '../support/servers/state-server.ts';
import { inHomes } from '../support/worlds/homes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inHomes(['embedded, tofu', 'kubernetes processes, terraform'], 'interrupts', (newWorld) => {
  test('cancel and a timeout let the engine save state and release its lock', async () => {
    const [world, { store, backendConfig, names }] = [await newWorld(), await stateServer()];
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    const spec = { approvePlan: 'auto', backendConfig };
    await world.declare(terraform('app', { ...spec, retryInterval: '100ms' }));
    const gate = world.probes.close('inside');
    await world.up();
    await gate.reached();
    expect(await world.json('cancel', 'app')).toMatchObject({ cancelled: true });
    await world.until('app', 'Cancelled');
    expect([names(), store.lock]).toEqual([['greeting'], undefined]);
    expect(await world.json('cancel', 'app')).toMatchObject({ cancelled: false });
    expect([world.probes.calls('plan'), world.probes.calls('apply')]).toEqual([1, 1]);

    await world.declare(terraform('app', { ...spec, timeouts: { apply: '2s' } }));
    expect(readyOf(await world.until('app', 'TimedOut')).message).toContain('spec.timeouts.apply');
    expect([names(), store.lock]).toEqual([['greeting'], undefined]);
    gate.open();
    await world.declare(terraform('app', spec));
    await world.applied('app');
  });

  test("a lock from the runner's own machine is not taken for a dead runner's", async () => {
    const [world, { store, backendConfig }] = [await newWorld(), await stateServer()];
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', { approvePlan: 'auto', backendConfig }));
    const gate = world.probes.close('before-show');
    await world.up();
    const runner = await gate.reached();
    const who = `${userInfo().username}@${hostname()}`;
    store.lock = JSON.stringify({ ID: 'mine', Who: who, Operation: 'OperationTypeApply', Created: new Date() });
    await world.killRunner(runner);
    gate.open();

    const { status } = await world.until('app', 'LockHeld');
    const { message } = status.conditions.find(({ type, status }) => type === 'StateLocked' && status === 'True');
    expect(message).toMatch(new RegExp(`held by ${who} \\(apply\\) for [\\d.]+m?s, since 20`));
    expect(readyOf(await world.json('force-unlock', 'app')).reason).toBe('TerraformAppliedSucceed');
  });

  test('an outage is retried, and a syntax error waits for an edit', async () => {
    const [world, { store, backendConfig }] = [await newWorld(), await stateServer()];
    await world.commit({ 'broken/main.tf': 'resource "terraform_data" "x" {\n', 'app/main.tf': greeting() });
    store.refused = ['LOCK'];
    const retrying = { approvePlan: 'auto', retryInterval: '100ms', interval: '100ms' };
    await world.declare(
      terraform('broken', retrying),
      terraform('app', { ...retrying, interval: '1h', backendConfig }),
    );
    await world.up();
    const { status } = await world.until('broken', 'TFExecInitFailed');
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Stalled', status: 'True' }));
    await world.until('app', 'TFExecPlanFailed', (resource) => resource.status.reconciliationFailures > 2);
    store.refused = [];
    await world.applied('app');
    expect(world.probes.calls('init', 'broken')).toBe(1);
  });
});
