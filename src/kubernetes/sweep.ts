// Collects what no commit will: source bundles that no ledger names, and what was stored for objects that are gone.
import { treesInUse } from '../model/records.ts';
import type { ContentStore } from '../source/content-store.ts';
import type { Cluster } from './cluster.ts';
import type { Informer } from './informer.ts';
import { type Kind, type KubeObject, kinds } from './kinds.ts';
import { annotations, labels } from './names.ts';
import { ledgerIn, type RunResource } from './run-resource.ts';
import type { Terraforms } from './terraforms.ts';

export function createSweeper(
  cluster: Cluster,
  terraforms: Terraforms,
  runs: Informer<RunResource>,
  store: ContentStore,
) {
  const { api } = cluster;
  let suspects = new Set<string | undefined>();

  /** Something goes once two sweeps in a row find it unused, so that a job being prepared keeps its files. */
  return async function sweep(fetched: string[]): Promise<void> {
    const trees = runs
      .all()
      .flatMap((run) =>
        treesInUse(ledgerIn(run, { uid: run.status?.owner })).map((tree) => [run.metadata.namespace, tree]),
      );
    const named = new Set(trees.map(String));
    const owners = new Map<string, Promise<string | undefined>>();

    async function unused({ metadata }: KubeObject, owner = metadata.labels?.[labels.owner]): Promise<boolean> {
      const { namespace, annotations: noted = {} } = metadata;
      if (metadata.labels?.[labels.record] === 'source')
        return !named.has(String([namespace, noted[annotations.hash]]));
      const name = noted[annotations.ownerName];
      if (!name || !owner) return false;
      const uid = owners.get(`${namespace}/${name}`) ?? terraforms.uidOf({ namespace, name });
      owners.set(`${namespace}/${name}`, uid);
      return (await uid) !== owner;
    }

    const found: { kind: Kind; object: KubeObject }[] = [];
    for (const kind of ['Secret', 'ConfigMap'] as const) {
      for (const object of cluster.data[kind].group('stored'))
        if (await unused(object)) found.push({ kind: kinds[kind], object });
    }
    for (const object of runs.all())
      if (await unused(object, object.status?.owner)) found.push({ kind: kinds.TerraformRun, object });
    const earlier = suspects;
    suspects = new Set(found.map(({ object }) => object.metadata.uid));
    for (const { kind, object } of found) if (earlier.has(object.metadata.uid)) await api.remove(kind, object.metadata);
    store.collect([...fetched, ...trees.flatMap(([, tree]) => tree ?? [])], Date.now() - 3_600_000);
  };
}
