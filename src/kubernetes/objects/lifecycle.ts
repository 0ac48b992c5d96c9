// Finalizers, and what is left to do when an object goes.

import type { Terraform } from '../../model/objects.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { neverApplies } from '../../plan/approval/approval.ts';
import { isTwin } from '../../plan/conflicts/renames.ts';
import { afterDeletion, isWorthKeeping } from '../../plan/ledger/inheritance.ts';
import { knownState } from '../../plan/state/state-check.ts';
import type { Lifecycle } from '../../reconcile/ports.ts';
import { unless } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { annotations, dependantFinalizer, finalizer, labels, storedFor } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import type { ClusterRecords } from '../records/records.ts';
import { ledgerIn } from '../records/run-resource.ts';
import { createResourceNotes } from './orphans.ts';
import { type TerraformResource, toTerraform } from './resource.ts';
import type { Terraforms } from './terraforms.ts';

export function createLifecycle(
  cluster: Cluster,
  terraforms: Terraforms,
  { records, runs, backups }: ClusterRecords,
  beforeRelease?: (object: ObjectName) => Promise<void>,
): Lifecycle {
  const { api } = cluster;
  const { own } = terraforms;
  const resourceNote = createResourceNotes(records);

  /** Changes an object's finalizers, reading it again for as long as others write first. */
  async function refinalize(name: ObjectName, change: (resource: TerraformResource) => string[]): Promise<void> {
    for (let resource = await terraforms.resourceOf(name); resource; resource = await api.get(kinds.Terraform, name)) {
      const { finalizers: before = [], resourceVersion } = resource.metadata;
      const finalizers = change(resource);
      if (finalizers.join() === before.join()) return;
      const written = await unless(
        api.patch<TerraformResource>(kinds.Terraform, name, { metadata: { resourceVersion, finalizers } }),
        404,
        409,
      );
      if (!written) continue;
      // The watch may have brought a new object of the name already.
      if (own.get(name)?.metadata.uid !== written.metadata.uid) return;
      if (written.metadata.deletionTimestamp && !finalizers.length) own.forget(name);
      else own.put(written);
      return;
    }
  }

  const adding =
    (name: string) =>
    ({ metadata: { finalizers = [], deletionTimestamp } }: TerraformResource) =>
      deletionTimestamp || finalizers.includes(name) ? finalizers : [...finalizers, name];
  const removing =
    (unwanted: (name: string) => boolean) =>
    ({ metadata }: TerraformResource) =>
      (metadata.finalizers ?? []).filter((name) => !unwanted(name));

  /** The finalizer names a dependant without its namespace, and has at most 63 characters. */
  function marksOf(name: ObjectName): { mark: string; on: ObjectName[] } {
    const [resource, mark] = [own.get(name), dependantFinalizer + name.name];
    const dependencies = resource && mark.length <= 63 ? terraforms.dependenciesIn(resource) : [];
    return {
      mark,
      on: dependencies.filter((other) => other.namespace === name.namespace && keyOf(other) !== keyOf(name)),
    };
  }

  /** Marks the object itself, since a restore may bring it back before its records, or without them. */
  async function annotate(object: Terraform, ledger: Ledger): Promise<void> {
    const state = ledger.baseline || ledger.lastAttempt || ledger.inherited ? knownState(ledger) : undefined;
    const resources = await resourceNote(object, ledger);
    const noted = own.get(object)?.metadata.annotations ?? {};
    const wanted = {
      [annotations.resources]: resources,
      [annotations.applied]: ledger.lastAttempt ? 'true' : noted[annotations.applied],
      [annotations.lineage]: state ? (!state.empty && state.lineage) || undefined : noted[annotations.lineage],
    };
    const changed = Object.entries(wanted).filter(([name, value]) => noted[name] !== value);
    if (!changed.length) return;
    const patch = {
      metadata: { annotations: Object.fromEntries(changed.map(([name, value]) => [name, value ?? null])) },
    };
    const written = await unless(api.patch<TerraformResource>(kinds.Terraform, object, patch), 404);
    if (written) own.put(written);
  }

  /** Keeps what a later object of the name has to know, and drops the rest. */
  async function retire(object: Terraform): Promise<void> {
    const { ledger, version } = await records.load(object);
    const onlyWatched = neverApplies(object.spec) && !ledger.lastAttempt;
    const left = isWorthKeeping(ledger) && !onlyWatched ? afterDeletion(ledger, Date.now()) : undefined;
    const unwanted = [
      ...(left?.run ? [] : runs.storedFor(object, left && 'history')).map(({ metadata }) => ({
        kind: kinds.TerraformRun,
        metadata,
      })),
      ...(left ? [] : (['Secret', 'ConfigMap'] as const)).flatMap((kind) =>
        cluster.data[kind]
          .group(storedFor(object))
          .filter(({ metadata }) => metadata.labels?.[labels.record] !== 'snapshot')
          .map(({ metadata }) => ({ kind: kinds[kind], metadata })),
      ),
    ];
    for (const { kind, metadata } of unwanted) {
      await api.remove(kind, { namespace: metadata.namespace, name: metadata.name });
      if (kind === kinds.TerraformRun) runs.forget(metadata);
    }
    // A namespace that is being deleted refuses both.
    if (left && (await unless(records.commit(object, version, left), 403, 404)))
      await unless(backups.save(object, left), 403, 404);
  }

  return {
    async addFinalizers(object, ledger) {
      if (object.deletion) return;
      await refinalize(object, adding(finalizer));
      const { mark, on } = marksOf(object);
      for (const dependency of on) await refinalize(dependency, adding(mark));
      await annotate(object, ledger);
    },

    youngerTwins: (object) =>
      runs.namesIn(object.namespace).flatMap((name) => {
        const other = own.get(name);
        const counts =
          other &&
          terraforms.isYounger(name, object) &&
          !terraforms.isLeaving(name) &&
          isTwin(toTerraform(other), object);
        return counts ? { ...name, ledger: ledgerIn(runs.latestOf(name), other.metadata) } : [];
      }),

    // A namespace that is being deleted takes nothing new.
    backUp: async (object, ledger) => (object.deletion ? undefined : backups.save(object, ledger)),

    async release(object) {
      await beforeRelease?.(object);
      const { mark, on } = marksOf(object);
      for (const dependency of on)
        await refinalize(
          dependency,
          removing((name) => name === mark),
        );
      // The records go last: were they gone first, a restart here would take the destroy for not done.
      await refinalize(
        object,
        removing((name) => name === finalizer || name.startsWith(dependantFinalizer)),
      );
      await retire(object);
    },
  };
}
