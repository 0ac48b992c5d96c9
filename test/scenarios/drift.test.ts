import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { managedFile, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inBothHomesSwapped('drift', (newWorld) => {
  async function appliedWorld(spec) {
    const world = await newWorld();
    const file = join(world.dir, 'managed.txt');
    await world.commit({ 'app/main.tf': managedFile(file) });
    await world.declare(terraform('app', { approvePlan: 'auto' }));
    await world.up();
    await world.applied('app');
    await world.declare(terraform('app', spec));
    await world.until('app', spec.interval ? 'NoDrift' : 'TerraformAppliedSucceed');
    return { world, tamper: () => writeFileSync(file, 'by hand'), content: () => readFileSync(file, 'utf8') };
  }

  test('it gives a plan to approve, and the same drift again needs another approval', async () => {
    const { world, tamper, content } = await appliedWorld({});
    tamper();
    const drifted = await world.reconcile('app');
    const first = drifted.status.plan.pending;
    expect(drifted.status.plan.isDriftDetectionPlan).toBe(true);
    expect(readyOf(drifted)).toMatchObject({ status: 'False', reason: 'DriftDetected' });
    expect(readyOf(drifted).message).toMatch(new RegExp(`local_file.managed.*${first}`));
    await world.declare(terraform('app', { approvePlan: first }));
    await world.applied('app', first);
    expect(content()).toBe('managed');

    tamper();
    const second = (await world.reconcile('app')).status.plan.pending;
    expect(second).toMatch(/^plan-main-/);
    expect(second).not.toBe(first);
    expect(content()).toBe('by hand');
    await world.approve('app', second);
    await world.applied('app', second);
    expect(content()).toBe('managed');
  });

  test('auto repairs it at the interval, and checks that find nothing leave no record', async () => {
    const { world, tamper, content } = await appliedWorld({ approvePlan: 'auto', interval: '300ms' });
    expect(await world.history('app')).toHaveLength(1);
    tamper();
    await world.until('app', 'NoDrift', ({ status }) => status.lastAppliedByDriftDetectionAt);
    expect(content()).toBe('managed');
    expect(await world.history('app')).toMatchObject([{ cause: { kind: 'drift' }, approvedBy: 'auto' }, { number: 1 }]);
  });

  test('disable only reports it, until it is undone', async () => {
    const { world, tamper, content } = await appliedWorld({ approvePlan: 'disable' });
    tamper();
    const drifted = await world.reconcile('app');
    expect(readyOf(drifted).reason).toBe('DriftDetected');
    expect(drifted.status.plan.pending).toBeUndefined();
    const { id } = await world.json('show', 'plan', 'app');
    expect((await world.cli('approve', 'app', id)).code).toBe(1);
    expect(content()).toBe('by hand');

    writeFileSync(join(world.dir, 'managed.txt'), 'managed');
    expect(readyOf(await world.reconcile('app')).reason).toBe('NoDrift');
  });

  test('disableDriftDetection plans only on request or for a change', async () => {
    const { world, tamper } = await appliedWorld({ disableDriftDetection: true });
    tamper();
    expect(readyOf(await world.reconcile('app')).status).toBe('True');
    expect(world.probes.calls('plan')).toBe(1);
    expect((await world.json('replan', 'app')).outcome).toBe('changes');
  });
});
