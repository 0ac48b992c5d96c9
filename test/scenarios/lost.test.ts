import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configMapApi } from '../support/cluster/config-map-api.ts';
import { stateServer } from '../support/servers/state-server.ts';
import { inHomes, inOneHome } from '../support/worlds/homes.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inOneHome('a resource that its provider loses', (newWorld) => {
  test('is reported, is not made again, and is adopted through a plan', async () => {
    const [world, api] = [await newWorld(), await configMapApi('foo')];
    api.hiding = true;
    await world.commit({
      'app/main.tf': `${api.provider}module "app" {\n  source = "./inner"\n}\n`,
      'app/inner/main.tf': 'resource "kubernetes_config_map_v1" "foo" {\n  metadata {\n    name = "foo"\n  }\n}\n',
    });
    const address = 'module.app.kubernetes_config_map_v1.foo';
    await world.declare(terraform('app', { approvePlan: 'auto', retryInterval: '100ms', remediation: { retries: 1 } }));
    await world.up();
    const lost = await world.until('app', 'ResourceLost');
    expect(readyOf(lost)).toMatchObject({ status: 'False', message: expect.stringContaining(`${address} may exist`) });
    expect(readyOf(lost).message).toContain('Provider produced inconsistent result after apply');
    expect(lost.status.lostResources).toEqual([address]);
    expect((await world.json('explain', 'app')).next).toEqual([
      expect.stringContaining(`nigari import app ${address} ID`),
      expect.stringContaining(`nigari forget app ${address}`),
    ]);

    api.hiding = false;
    expect(readyOf(await world.reconcile('app')).reason).toBe('ResourceLost');
    expect((await world.cli('forget', 'app', 'other.thing')).stderr).toContain('is not reported as lost');
    await world.declare(terraform('app'));
    const plan = await world.json('import', 'app', address, 'default/foo');
    expect(plan.counts.create).toBeUndefined();
    expect(plan.text).toContain('1 to import');
    await world.approve('app', plan.planId);
    const { status } = await world.until('app', 'TerraformPlannedNoChanges');
    expect([status.lostResources, status.plan.lastApplied, api.creates]).toEqual([undefined, plan.planId, 1]);
    expect((await world.json('state', 'list', 'app')).resources).toEqual([address]);
  });
});

inHomes(['embedded, terraform', 'kubernetes pods, tofu'], 'a runner that dies in an apply', (newWorld) => {
  test('leaves its creates reported and its lock released, until they are forgotten or imported', async () => {
    const [world, { store, backendConfig, names }] = [await newWorld(), await stateServer()];
    const note = `echo $PPID > ${world.dir}/engine && ${world.probes.effect('created')}`;
    await world.commit({
      'app/main.tf': `resource "random_id" "first" {
  byte_length = 3
  provisioner "local-exec" {
    command = "${note}"
  }
}
resource "terraform_data" "later" {
  input = random_id.first.hex
}
`,
    });
    const spec = { approvePlan: 'auto', backendConfig };
    await world.declare(terraform('app', spec));
    const gate = world.probes.close('before-apply');
    const inside = world.probes.close('inside');
    await world.up();
    const runner = await gate.reached();
    gate.open();
    await inside.reached();
    expect(store.lock).toBeDefined();
    await world.killRunner(runner);
    // A pod takes its engine along.
    if (!world.node) process.kill(Number(readFileSync(`${world.dir}/engine`, 'utf8')), 'SIGKILL');

    const { status } = await world.until('app', 'ResourceLost');
    inside.open();
    // The engine's own output shows that the second create never began, unless that output went with the pod.
    expect(status.lostResources).toEqual(['random_id.first', ...(world.node ? ['terraform_data.later'] : [])]);
    expect(store.lock).toBeUndefined();
    if (world.node) expect((await world.json('forget', 'app', 'terraform_data.later')).message).toContain('Still lost');

    await world.declare(terraform('app', { ...spec, imports: [{ to: 'random_id.first', id: 'AAAA' }] }));
    await world.applied('app');
    expect([world.probes.effects(), names()]).toEqual([['created'], ['first', 'later']]);
  });
});
