// What commands do for themselves while no `nigari up` is running.

import { blocked } from '../client/approve.ts';
import type { RequestKind } from '../client/client.ts';
import { idOf, keyOf, type ObjectName, type Terraform } from '../model/objects.ts';
import type { Run } from '../model/records/run.ts';
import { hasVanished } from '../model/sets.ts';
import { changedParts, sourcePart } from '../plan/fingerprint.ts';
import { type ControllerEvent, startController } from '../reconcile/controller.ts';
import { createModuleFiles } from '../reconcile/files/module-files.ts';
import { resolveInputs } from '../reconcile/inputs/inputs.ts';
import { startSets } from '../sets/controller.ts';
import { behindSets } from '../sets/gate.ts';
import { type HomeOptions, openHome } from './home.ts';
import { syncManifests } from './manifests/sync.ts';
import type { Database } from './store/database.ts';
import { readRow } from './store/objects.ts';
import { readStored } from './store/records.ts';

export { syncManifests };

type Options = Pick<HomeOptions, 'pool' | 'engine' | 'onNote'>;

/** Runs a controller for one object, which does no more than the request asks. It returns a function that stops it. */
export function startTemporaryController(
  db: Database,
  name: ObjectName,
  request: RequestKind,
  options: Options & { onEvent(event: ControllerEvent): void },
) {
  const ownSet = readRow(db, idOf('Terraform', name))?.set;
  const embedded = openHome(db, {
    ...options,
    fetch: 'once',
    manages: (other) => keyOf(other) === keyOf(name),
    managesSet: (set) => idOf('TerraformSet', set) === ownSet,
  });
  const sets = startSets(embedded.home);
  const controller = startController(behindSets(embedded.home, sets), {
    concurrency: 1,
    demandFor: () => ({
      timers: false,
      apply: request === 'reconcile',
      exhausted: request === 'order' || request === 'cancel',
    }),
    onEvent: options.onEvent,
  });
  return async () => {
    await Promise.all([controller.stop([]), sets.stop()]);
    embedded.close();
  };
}

/** The inputs that have changed on this machine since a run was planned. It fetches nothing, and throws if they cannot be read. */
export async function changedSince(
  db: Database,
  { namespace, name }: Terraform,
  run: Run,
  options: Options,
): Promise<string[]> {
  syncManifests(db);
  const { home, close } = openHome(db, { ...options, fetch: 'never', manages: () => false });
  try {
    const object = await home.objects.get({ namespace, name });
    if (object?.problem) throw blocked(object, object.problem.message);
    if (!object || hasVanished(object)) return [];
    // The approver's shell need not have the planner's engine, variables or key.
    const runners = {
      ...home.runners,
      setting: async () => ({
        engine: { name: 'tofu' as const, version: '' },
        env: {},
        unknownEnv: run.stamp.passed,
        backendSettings: readRow(db, idOf('Terraform', object))?.settings?.backendConfig,
      }),
    };
    const finder = createModuleFiles(home.sources.store);
    const { fact } = await resolveInputs(
      { home: { ...home, runners }, finder, onRead: () => {} },
      object,
      [],
      readStored(db, object).ledger,
    );
    // Other failures may come from the approver's own shell, such as one without the key for a Secret.
    if (fact.state === 'failed' && fact.reason === 'ArtifactFailed') throw blocked(object, fact.message);
    const changed = fact.state === 'ready' ? changedParts(run.stamp, fact.stamp) : [];
    const otherKey = changed.includes('path') && changed.includes('workspace');
    // Without the passed values, it may be unknown which files the module reads.
    const otherFiles = fact.state === 'ready' && run.stamp.passed && fact.stamp.wholeSource && !run.stamp.wholeSource;
    const isUnknown = (part: string) =>
      part === 'engine' || part.startsWith('environment variable TF_VAR_') || (otherFiles && part === sourcePart);
    return otherKey ? [] : changed.filter((part) => !isUnknown(part));
  } finally {
    close();
  }
}
