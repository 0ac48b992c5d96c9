// What the controller may rely on from every home in which objects are deleted.
import { describe, expect, test } from 'vitest';
import { emptyLedger } from '../../src/model/records/ledger.ts';
import { applied, planId, plannedRun, waiting } from '../support/facts.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { lifecycleHarnesses } from './lifecycle-harnesses.ts';

const state = { lineage: 'lineage', serial: 3, empty: false };

describe.each(Object.entries(lifecycleHarnesses))('%s', (_, open) => {
  async function openHome() {
    const harness = await open();
    const { home, namespace } = harness;
    const get = (name) => home.objects.get({ namespace, name });
    const gone = (name) => expect.poll(() => get(name)).toBeUndefined();
    const ledgerOf = async (object) => (await home.records.load(object)).ledger;

    async function create(name, spec = {}, ledger?) {
      await harness.declare(terraform(name, spec));
      await expect.poll(() => home.objects.list()).toContainEqual({ namespace, name });
      // The home may still remember an earlier object of the name.
      await expect.poll(() => get(name)).toSatisfy((found) => found && !found.deletion);
      const object = await get(name);
      if (ledger) expect(await home.records.commit(object, undefined, ledger)).toBe(true);
      return object;
    }

    /** Deletes an object that is held, and returns it as the controller then sees it. */
    async function deleted(name) {
      await harness.remove(name);
      await expect.poll(async () => (await get(name))?.deletion).toBeDefined();
      return get(name);
    }

    async function released(object, ledger) {
      await home.lifecycle.addFinalizers(object, ledger);
      await home.lifecycle.release(await deleted(object.name));
      await gone(object.name);
    }

    return { ...harness, lifecycle: home.lifecycle, get, gone, ledgerOf, create, deleted, released };
  }

  test('a held object outlasts its deletion until it is released, and both steps can be repeated', async () => {
    const { lifecycle, create, get, deleted, gone } = await openHome();
    const object = await create('app');
    await lifecycle.addFinalizers(object, emptyLedger);
    await lifecycle.addFinalizers(object, emptyLedger);
    expect(await get('app')).toEqual(object);

    const leaving = await deleted('app');
    expect(leaving).toMatchObject({ uid: object.uid, deletion: { dependants: [], hadResources: false } });
    await lifecycle.addFinalizers(leaving, emptyLedger);
    await lifecycle.release(leaving);
    await gone('app');
    await lifecycle.release(leaving);
  });

  test('an object that has applied is known to have had resources, even without its records', async () => {
    const { lifecycle, create, deleted } = await openHome();
    await lifecycle.addFinalizers(await create('app'), applied({ state }));
    expect((await deleted('app')).deletion.hadResources).toBe(true);
  });

  test('holding an object holds its dependencies, which name it until it is released', async () => {
    const { lifecycle, namespace, create, get, deleted, gone } = await openHome();
    await create('base');
    await lifecycle.addFinalizers(await create('next', { dependsOn: [{ name: 'base' }] }), emptyLedger);
    await lifecycle.addFinalizers(await get('base'), emptyLedger);
    await create('unheld');
    await lifecycle.addFinalizers(await create('last', { dependsOn: [{ name: 'unheld' }] }), emptyLedger);
    expect((await deleted('unheld')).deletion.dependants).toEqual([`${namespace}/last`]);
    expect((await deleted('base')).deletion.dependants).toEqual([`${namespace}/next`]);

    for (const name of ['next', 'last']) await lifecycle.release(await deleted(name));
    await gone('unheld');
    await expect.poll(async () => (await get('base')).deletion.dependants).toEqual([]);
  });

  test('a release leaves state, and what a later object of the name must know, but no plan to approve', async () => {
    const { create, released, ledgerOf, writeState, readState } = await openHome();
    const ledger = applied({ state, run: plannedRun({ number: 2 }), spentApprovals: [planId] });
    const object = await create('app', {}, ledger);
    await writeState('app', state);
    await released(object, ledger);
    expect(await readState('app')).toEqual(state);

    expect(await ledgerOf(await create('app'))).toMatchObject({
      inherited: true,
      state,
      lastApply: { planId },
      spentApprovals: [planId],
      run: { number: 2, result: 'superseded' },
    });
  });

  test('an object that never applied leaves no records', async () => {
    const { home, create, released, ledgerOf } = await openHome();
    await released(await create('app', {}, waiting()), waiting());
    const next = await create('app');
    expect([await ledgerOf(next), await home.records.departed(next)]).toEqual([emptyLedger, []]);
  });

  test('the newest backup brings back what was known of state and of applies', async () => {
    const { lifecycle, create, ledgerOf, keepOnlyBackup } = await openHome();
    const object = await create('app', {}, applied({ state }));
    await lifecycle.backUp(object, applied({ state: { ...state, serial: 2 } }));
    await lifecycle.backUp(object, applied({ state }));
    await keepOnlyBackup('app');
    await expect.poll(() => ledgerOf(object)).toMatchObject({ inherited: true, state, lastApply: { planId } });
  });

  test('twins are younger, have the same spec, and are not being deleted', async () => {
    const { lifecycle, namespace, create, deleted, age } = await openHome();
    const old = await create('old', { path: 'app' }, applied({ state }));
    await age('old');
    const twin = await create('twin', { path: 'app' }, waiting());
    await create('other', { path: 'elsewhere' }, waiting());
    expect(lifecycle.youngerTwins(old)).toEqual([{ namespace, name: 'twin', ledger: waiting() }]);
    expect(lifecycle.youngerTwins(twin)).toEqual([]);

    await lifecycle.addFinalizers(twin, waiting());
    await deleted('twin');
    expect(lifecycle.youngerTwins(old)).toEqual([]);
  });
});
