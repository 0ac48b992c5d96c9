import { afterEach, expect, test, vi } from 'vitest';
import { connect, minute, mocks } from './forge-calls.ts';

afterEach(() => vi.useRealTimers());

const success = { context: 'nigari/default', state: 'success', description: 'Objects affected: 1' };

async function start(options) {
  const driver = await mocks.gitlab();
  const forge = connect(driver);
  await driver.push('change', { a: '1' }, options);
  const number = await driver.open('change');
  return {
    driver,
    pipelines: driver.pipelines,
    number,
    target: async () => forge.statusTarget(await forge.pull(number)),
  };
}

test.each(['branch', 'detached', 'merged-results'])('a status joins the %s pipeline of CI', async (kind) => {
  const { driver, pipelines, number, target } = await start();
  const running = await pipelines.run(number, kind);
  const first = await target();
  await first.write(success);
  expect([pipelines.headOf(number), pipelines.statesOf(number)]).toEqual([running, { 'nigari/default': 'success' }]);
  expect(await first.read()).toEqual([success]);

  // A pipeline that is run again starts without the status.
  await pipelines.run(number, kind);
  expect((await target()).id).not.toBe(first.id);
  expect(await (await target()).read()).toEqual([]);

  await driver.push('change', { a: '2' });
  expect(await target()).toBeUndefined();
  const next = await pipelines.run(number, kind);
  await (await target()).write(success);
  expect(pipelines.headOf(number)).toBe(next);
});

test('a commit for which CI starts no pipeline gets one after a minute', async () => {
  const { driver, pipelines, number, target } = await start();
  await driver.push('other', { b: '1' });
  await pipelines.run(await driver.open('other'), 'branch');
  expect(await target()).toBeUndefined();
  vi.setSystemTime(Date.now() + minute);
  await (await target()).write(success);
  expect(pipelines.headOf(number)).toMatchObject({ source: 'external', ref: 'change' });
});

test("a status does not take the place of a fork's pipeline", async () => {
  const { pipelines, number, target } = await start({ fork: true });
  const running = await pipelines.run(number, 'fork');
  await (await target()).write(success);
  expect([pipelines.headOf(number), await (await target()).read()]).toEqual([running, [success]]);
});
