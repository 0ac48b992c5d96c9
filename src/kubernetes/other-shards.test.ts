import { expect, test, vi } from 'vitest';
import { createOtherShards } from './other-shards.ts';

const app = { namespace: 'a', name: 'app' };

function shardWithout(name) {
  const elsewhere = new Set([name.name]);
  const shards = createOtherShards(true);
  const reload = vi.fn(async () => {});
  shards.follow({ isElsewhere: (object) => elsewhere.has(object.name), synced: Promise.resolve() });
  shards.addCache(reload);
  expect([shards.shortens(name), shards.shortens(undefined), shards.isWhole(name)]).toEqual([true, false, false]);
  return { shards, reload, elsewhere };
}

test('records are read once when they are loaded, and stay whole if their object is elsewhere', async () => {
  const { shards, reload } = shardWithout(app);
  await Promise.all([shards.load(app), shards.load(app)]);
  expect(reload.mock.calls).toEqual([['a', 'nigari.dev/terraform=app']]);
  expect([shards.shortens(app), shards.isWhole(app)]).toEqual([false, true]);
});

test('nobody goes on with records that could not be read', async () => {
  const { shards, reload } = shardWithout(app);
  reload.mockRejectedValueOnce(new Error('away')).mockRejectedValueOnce(new Error('away'));
  const results = await Promise.allSettled([shards.load(app), shards.load(app)]);
  expect([...results.map(({ status }) => status), shards.isWhole(app)]).toEqual(['rejected', 'rejected', false]);
  await shards.load(app);
  expect(shards.isWhole(app)).toBe(true);
});

test('what a deleted object has left is read, also after a failure', async () => {
  const { shards, reload, elsewhere } = shardWithout(app);
  await shards.completeGone();
  expect(reload).not.toHaveBeenCalled();
  elsewhere.clear();
  shards.noteGone(app);
  reload.mockRejectedValueOnce(new Error('away'));
  await expect(shards.completeGone()).rejects.toThrow('away');
  await shards.completeGone();
  expect(shards.isWhole(app)).toBe(true);
});
