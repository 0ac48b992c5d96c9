// Periodically deletes what no ledger commit would: source bundles that no ledger names, and unneeded leftovers of
// deleted objects.
import { keyOf, type ObjectName } from '../../model/objects.ts';
import { treesInUse } from '../../model/records/ledger.ts';
import { isWorthKeeping } from '../../plan/ledger/inheritance.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { type Kind, type KubeObject, kinds } from '../api/kinds.ts';
import { annotations, labels, ownerNameOf } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import type { Terraforms } from '../objects/terraforms.ts';
import { namedBy } from './garbage.ts';
import { isPack } from './packs/repack.ts';
import type { ClusterRecords } from './records.ts';

/** An object, or some entries of a pack. */
interface Leftover {
  id: string;
  remove(): Promise<unknown>;
}

/** Answers each question about a name once in a sweep. */
function once<T>(ask: (name: ObjectName) => Promise<T>) {
  const answers = new Map<string, Promise<T>>();
  return (name: ObjectName): Promise<T> => {
    const answer = answers.get(keyOf(name)) ?? ask(name);
    answers.set(keyOf(name), answer);
    return answer;
  };
}

export function createSweeper(
  cluster: Cluster,
  terraforms: Terraforms,
  { runs, packs, ledgerUnder }: ClusterRecords,
  store: ContentStore,
) {
  const { api } = cluster;
  const whole = (kind: Kind, { metadata }: KubeObject): Leftover => ({
    id: metadata.uid ?? '',
    remove: () => api.remove(kind, metadata),
  });
  let suspects = new Set<string>();

  /** Something goes once two sweeps in a row find it unused, so that a job being prepared keeps its files. */
  return async function sweep(fetched: string[]): Promise<void> {
    await cluster.otherShards.completeGone();
    const uidOf = once(terraforms.uidOf);
    const ledgerOf = once(ledgerUnder);
    const isForgotten = async (name: ObjectName) => {
      const ledger = await ledgerOf(name);
      return ledger !== undefined && !isWorthKeeping(ledger) && !(await uidOf(name));
    };
    const namedFor = once(async (name) => {
      const ledger = await ledgerOf(name);
      const history = runs.storedFor(name, 'history').flatMap(({ status }) => status?.run ?? []);
      return ledger ? namedBy(ledger, history) : new Set<string>();
    });

    const trees = runs.treesElsewhere();
    const found: Leftover[] = [];
    for (const run of runs.all()) {
      const name = ownerNameOf(run.metadata);
      const ledger = name && (await ledgerOf(name));
      if (name && (await isForgotten(name))) found.push(whole(kinds.TerraformRun, run));
      else if (ledger) trees.push(...treesInUse(ledger).map((tree) => [name.namespace, tree]));
    }
    const named = new Set(trees.map(String));

    async function unusedOf(kind: Kind, object: KubeObject): Promise<Leftover | undefined> {
      const { metadata } = object;
      const { [labels.record]: record, [labels.owner]: owner } = metadata.labels ?? {};
      if (record === 'source')
        return named.has(String([metadata.namespace, metadata.annotations?.[annotations.hash]]))
          ? undefined
          : whole(kind, object);
      const name = ownerNameOf(metadata);
      // A snapshot may be all that a restore has brought back so far.
      if (!name || !owner || record === 'snapshot' || (await uidOf(name)) === owner) return undefined;
      // Another shard has the records that may name it.
      if (!cluster.otherShards.isWhole(name)) return undefined;
      const names = await namedFor(name);
      if (!isPack(object)) return names.has(`${kind.kind}/${metadata.name}`) ? undefined : whole(kind, object);
      const pruning = await packs.pruning(object, names);
      return pruning && { id: String([metadata.uid, pruning.dropped]), remove: pruning.write };
    }

    for (const kind of ['Secret', 'ConfigMap'] as const) {
      for (const object of cluster.data[kind].group('stored')) {
        const unused = await unusedOf(kinds[kind], object);
        if (unused) found.push(unused);
      }
    }

    const earlier = suspects;
    suspects = new Set(found.map(({ id }) => id));
    for (const { id, remove } of found) if (earlier.has(id)) await remove();
    store.collect([...fetched, ...trees.flatMap(([, tree]) => tree ?? [])], Date.now() - 3_600_000);
  };
}
