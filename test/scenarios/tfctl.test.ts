// The commands and forms that tfctl's users type.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startNigari } from '../support/cli.ts';
import { kubeconfigFor } from '../support/cluster/cluster.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';

/** Takes `app` from a waiting plan to applied, and returns a function that runs a line which must succeed. */
async function habits(world) {
  async function typed(line) {
    const result = await world.cli(...line.split(' '));
    expect(result.code, result.all).toBe(0);
    return result.stdout;
  }
  const id = await world.pending('app');
  expect(await typed('replan terraform app')).toContain(id);
  expect(await typed('get get app')).toContain(id);
  expect(await typed('logs --runner --name app --tail 1')).toMatch(/^.*\n$/);

  const file = join(world.dir, 'app.yaml');
  const manifest = `# Ours.\n${stringify(terraform('app', { writeOutputsToSecret: { name: 'out' } }))}`;
  writeFileSync(file, manifest);
  expect((await world.cli('approve', 'app')).stderr).toContain(`The waiting plan is ${id}`);
  await typed('approve app -f app.yaml');
  const approved = manifest.replace('spec:\n', `spec:\n  approvePlan: ${id}\n`);
  expect(readFileSync(file, 'utf8')).toBe(approved);
  expect(await world.state('app')).not.toMatchObject({ resources: [{}] });
  await world.declare(parse(approved));
  await world.applied('app', id, 'TerraformOutputsWritten');
  expect(await typed('approve app -f app.yaml')).toContain('no plan pending');

  expect(JSON.parse(await typed('suspend --all -o json')).items).toMatchObject([{ name: 'app', suspended: true }]);
  expect((await world.get('app')).spec.suspend).toBe(true);
  await typed('resume -A');
  expect((await world.get('app')).spec.suspend).toBe(false);
  expect((await world.cli('force-unlock', 'app')).stderr).toContain('--lock-id');
  return typed;
}

test('in a data folder', async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'));
  const up = await world.up();
  const typed = await habits(world);
  await up.signal('SIGTERM');

  await typed('force-unlock app --lock-id 42');
  expect((await world.get('app')).spec.tfstate).toEqual({ forceUnlock: 'yes', lockIdentifier: '42' });
  await world.declare(terraform('app', { tfstate: { forceUnlock: 'no' } }));
  expect(await world.cli('delete', 'app')).toMatchObject({ code: 1, stderr: expect.stringContaining('Remove it') });
  expect((await world.get('app')).spec.tfstate).toEqual({ forceUnlock: 'no' });

  rmSync(join(world.manifests, 'Terraform-app.yaml'));
  await typed('delete app');
  expect(world.db().all('SELECT id FROM objects')).toEqual([{ id: 'GitRepository/default/repo' }]);
  expect(world.db().all('SELECT key FROM ledgers UNION SELECT key FROM blobs UNION SELECT key FROM logs')).toEqual([]);
  expect((await world.state('app')).resources).toHaveLength(1);
});

test('on a cluster', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  await world.commit({ 'app/main.tf': greeting() });
  await world.up();
  const create = `create app -n ${world.namespace} --source GitRepository/repo --path app --interval 1h`.split(' ');
  const env = {
    ...world.env,
    KUBECONFIG: await kubeconfigFor(world.cluster, { user: 'ada', groups: ['system:masters'] }),
  };
  const created = await startNigari(create, { cwd: world.dir, env }).exited;
  expect(created.code, created.all).toBe(0);
  expect((await world.cli(...create)).stderr).toContain('already exists');
  const typed = await habits(world);

  const holder = { ID: 'f2ab685b-f84d-ac0b-a125-378a22877e8d', Who: 'ada@laptop', Created: '2025-01-31T12:00:00Z' };
  await world.patch('Lease', 'lock-tfstate-default-app', {
    metadata: { annotations: { 'app.terraform.io/lock-info': JSON.stringify(holder) } },
    spec: { holderIdentity: holder.ID },
  });
  expect((await world.cli('reconcile', 'app')).stdout).toContain('LockHeld');
  await typed('force-unlock app');
  expect((await world.get('app')).spec.tfstate).toEqual({ forceUnlock: 'yes', lockIdentifier: holder.ID });
  expect((await world.read('Lease', 'lock-tfstate-default-app')).spec.holderIdentity).not.toBe(holder.ID);

  expect((await world.cli('delete', 'app', '--as', 'nobody')).stderr).toContain('User "nobody" cannot');
  const runner = await kubeconfigFor(world.cluster, { serviceAccount: 'tf-runner', namespace: world.namespace });
  const { token } = parse(readFileSync(runner, 'utf8')).users[0].user;
  expect((await world.cli('delete', 'app', '--token', token)).stderr).toContain(':tf-runner" cannot');
  await typed('delete app');
  await world.gone('app');
  expect((await world.state('app')).resources).toHaveLength(1);
});
