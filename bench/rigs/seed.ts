// Settled objects without the engine's time: one object is really applied, and the others get copies of its records.
import { randomUUID } from 'node:crypto';
import { nameFromKey } from '../../src/model/objects.ts';
import type { Ledger } from '../../src/model/records/ledger.ts';
import { createModuleFiles } from '../../src/reconcile/files/module-files.ts';
import { resolveInputs } from '../../src/reconcile/inputs/inputs.ts';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { forEach, until } from '../measure.ts';
import { modulesFor } from '../project.ts';
import { inDefault, type Rig } from './rig.ts';

const original = 'm0';
/** No check is due while a suite runs. */
export const restful = { interval: '240h' };

export async function applyOriginal(rig: Rig): Promise<void> {
  const revision = await (await rig.commit(modulesFor([original])))();
  await rig.declare([terraform(original, { ...restful, approvePlan: 'auto' })]);
  const running = await rig.start();
  await until(() => rig.ledger(original).lastApply && rig.currentAt(revision) === 1, 50);
  await running.stop();
}

/** Each object has a module of its own, and the fingerprint that nigari works out for it. Returns the revision. */
export async function seed(rig: Rig, keys: string[], labelsOf = (_index: number) => ({})): Promise<string> {
  const names = keys.map((key) => (key.includes('/') ? nameFromKey(key) : inDefault(key)));
  const revision = await (await rig.commit(modulesFor(names.map(({ name }) => name))))();
  await rig.declare(
    names.map(({ name, namespace }, index) => terraform(name, restful, { namespace, labels: labelsOf(index) })),
  );
  const { home, close } = await rig.open();
  try {
    const reader = { home, finder: createModuleFiles(home.sources.store), onRead() {} };
    const template = rig.ledger(original);
    const applied = template.state;
    if (!applied) throw new Error(`${original} has no state to copy`);
    const copyTo = await rig.copierOf(await until(() => home.objects.get(inDefault(original))));
    await forEach(names, 16, async (name) => {
      const object = await until(() => home.objects.get(name));
      const stamp = await until(async () => {
        const { fact, refreshing } = await resolveInputs(reader, object, []);
        if (fact.state === 'failed' && !refreshing) throw new Error(fact.message);
        return fact.state === 'ready' && !refreshing && fact.stamp;
      });
      // With the original's lineage and location, every copy would be held for sharing its state.
      const lineage = randomUUID();
      const withLineage = (text: string) => text.replaceAll(applied.lineage, lineage);
      const own: Ledger = JSON.parse(withLineage(JSON.stringify(template)));
      const { run, baseline, inForce, checked, ...rest } = await copyTo(object, own, withLineage);
      const ledger: Ledger = {
        ...rest,
        state: { ...applied, lineage, location: lineage },
        run: run && { ...run, stamp },
        baseline: baseline && { ...baseline, stamp },
        inForce: inForce && { ...inForce, stamp },
        checked: checked && { ...checked, fingerprint: stamp.fingerprint },
      };
      await home.records.commit(object, undefined, ledger);
    });
  } finally {
    close();
  }
  return revision;
}
