import { expect, test } from 'vitest';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';

test('a data folder of version 1 opens whole, and its waiting plan is applied', async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { approvePlan: 'auto' }));
  await world.run();
  await world.declare(terraform('app', { vars: vars({ subject: 'upgrade' }) }));
  await world.run();
  const id = await world.pending('app');

  const db = world.db();
  for (const index of ['ledgers_by_location', 'ledgers_by_lineage', 'missing_objects']) db.run(`DROP INDEX ${index}`);
  const added = { controls: ['"order"', 'cancel'], jobs: ['cancelled', 'findings'] };
  for (const [table, columns] of Object.entries(added))
    for (const column of columns) db.run(`ALTER TABLE ${table} DROP COLUMN ${column}`);
  db.run("UPDATE ledgers SET body = json_remove(body, '$.state', '$.snapshots', '$.inForce')");
  db.run('PRAGMA user_version = 1');

  await world.approve('app', id);
  expect((await world.run()).code).toBe(0);
  expect(await world.history('app')).toMatchObject([{ result: 'applied', planId: id }, { result: 'applied' }]);
  expect((await world.json('state', 'snapshots', 'app')).items).toMatchObject([
    { note: `after ${id}` },
    { note: `before ${id}` },
  ]);
});
