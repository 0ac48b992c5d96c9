import { expect, test } from 'vitest';
import { postgresPassword, startPostgres } from '../support/servers/postgres.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inBothHomesSwapped('the pg backend', (newWorld) => {
  test("it keeps a workspace's state, another session's lock is waited out, and a lost row is not made again", async () => {
    const [world, database] = await Promise.all([newWorld(), startPostgres()]);
    const app = (subject) =>
      terraform('app', {
        approvePlan: 'auto',
        workspace: 'staging',
        vars: vars({ subject }),
        backendConfig: { customConfiguration: 'backend "pg" {}' },
        backendConfigsFrom: [{ kind: 'Secret', name: 'database' }],
      });
    const storedGreeting = async () => JSON.parse(await database.read('staging')).outputs.greeting.value;
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    await world.declare(secret('database', { conn_str: database.url }), app('one'));
    await world.up();
    await world.applied('app');
    expect(await storedGreeting()).toBe('Hello, one!');

    // This backend does not know who holds a lock. Its error describes the attempt that failed: our own.
    const release = await database.lock('staging');
    await world.declare(app('two'));
    const { status } = await world.until('app', 'LockHeld');
    const locked = status.conditions.find(({ type }) => type === 'StateLocked');
    expect(locked.status).toBe('True');
    expect(locked.message).not.toMatch(/\w@\w/);
    expect(status.lock?.pending).toBeUndefined();
    expect((await world.cli('logs', 'app')).stdout).not.toContain('Releasing');
    await release();
    expect(readyOf(await world.reconcile('app')).reason).toBe('TerraformAppliedSucceed');
    expect(await storedGreeting()).toBe('Hello, two!');

    await database.stop();
    expect(readyOf(await world.reconcile('app'))).toMatchObject({
      status: 'False',
      message: expect.stringContaining('connection refused'),
    });
    await database.resume();
    expect(readyOf(await world.reconcile('app')).status).toBe('True');

    await database.query('DELETE FROM terraform_remote_state.states');
    expect(readyOf(await world.reconcile('app')).reason).toBe('StateChanged');
    expect(world.probes.effects()).toEqual(['created', 'created']);
    expect(world.printed()).not.toContain(postgresPassword);
  });
});
