// Commit 8b4edf0 wrote version 1 of a data folder's database, which has no snapshots and no state commands.
import { expect, test } from 'vitest';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { databaseVersion, useRelease } from './release.ts';

const release = useRelease('8b4edf0');

test('a data folder of version 1 opens whole, and its waiting plan is applied', async () => {
  const world = embeddedWorld();
  const old = release(world, ['--data', world.data, '--engine', world.engine]);
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  await old.json('run', '-f', world.manifests);
  await world.declare(terraform('app', { vars: vars({ subject: 'upgrade' }) }));
  expect((await old.cli('run', '-f', world.manifests)).code).toBe(2);
  const { id, text } = await old.json('show', 'plan', 'app');
  expect(databaseVersion(world.data)).toBe(1);

  expect(await world.json('show', 'plan', 'app')).toMatchObject({ id, text, pending: true });
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, World!' });
  await world.approve('app', id);
  expect((await world.run()).code).toBe(0);
  expect(await world.history('app')).toMatchObject([{ result: 'applied', planId: id }, { result: 'applied' }]);
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, upgrade!' });
  expect((await world.json('state', 'snapshots', 'app')).items).toMatchObject([
    { note: `after ${id}` },
    { note: `before ${id}` },
  ]);
});
