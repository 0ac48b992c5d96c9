// Finalizers, and what is left to do when an object goes.
import { keyOf, type ObjectName } from '../model/objects.ts';
import type { Lifecycle } from '../reconcile/ports.ts';
import { unless } from './api.ts';
import type { Cluster } from './cluster.ts';
import type { Informer } from './informer.ts';
import { kinds } from './kinds.ts';
import { annotations, dependantFinalizer, finalizer } from './names.ts';
import type { RunResource } from './run-resource.ts';
import type { TerraformResource } from './terraform-resource.ts';
import type { Terraforms } from './terraforms.ts';

export function createLifecycle(cluster: Cluster, terraforms: Terraforms, runs: Informer<RunResource>): Lifecycle {
  const { api } = cluster;
  const { own } = terraforms;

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
      if (written.metadata.deletionTimestamp && !finalizers.length) own.forget(name);
      else if (own.get(name)) own.put(written);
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

  return {
    async hold(object, ledger) {
      if (object.deletion) return;
      await refinalize(object, adding(finalizer));
      const { mark, on } = marksOf(object);
      for (const dependency of on) await refinalize(dependency, adding(mark));
      if (ledger.lastAttempt && !own.get(object)?.metadata.annotations?.[annotations.applied]) {
        const patch = { metadata: { annotations: { [annotations.applied]: 'true' } } };
        const written = await unless(api.patch<TerraformResource>(kinds.Terraform, object, patch), 404);
        if (written) own.put(written);
      }
    },

    async release(object) {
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
      const stored = [
        ...runs.group(object.uid).map(({ metadata }) => ({ kind: kinds.TerraformRun, metadata })),
        ...(['Secret', 'ConfigMap'] as const).flatMap((kind) =>
          cluster.data[kind].group(object.uid).map(({ metadata }) => ({ kind: kinds[kind], metadata })),
        ),
      ].filter(({ metadata }) => metadata.namespace === object.namespace);
      await Promise.all(stored.map(({ kind, metadata: { namespace, name } }) => api.remove(kind, { namespace, name })));
    },
  };
}
