// The stored objects that nothing refers to after a commit of the ledger.
import type { ObjectName, Terraform } from '../../model/objects.ts';
import { inUse, type Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { expiredRuns, type Retention } from '../../plan/history/retention.ts';
import { type Kind, kinds } from '../api/kinds.ts';
import { jobName, labels, storedFor } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { resourceKindOf } from './blobs.ts';
import { blobKey, packOf } from './packs/pack.ts';
import { entryName, isPack } from './packs/repack.ts';
import { anyLedgerIn } from './run-resource.ts';
import type { Runs } from './runs.ts';

/** Fewer than in a data folder: each run is a few objects in etcd. */
export const clusterRetention: Retention = { applies: 20, others: 10 };

/** The Secrets and ConfigMaps that the records name, each as `Kind/name`, and the entries of packs. */
export function namedBy(ledger: Ledger, history: Run[]): Set<string> {
  const { blobs, jobs } = inUse(ledger, history);
  return new Set([
    ...blobs.flatMap((blob) => {
      const pack = packOf(blob);
      return pack
        ? entryName(pack, blobKey(blob))
        : (blob.at ?? []).map((name) => `${resourceKindOf(blob.kind)}/${name}`);
    }),
    ...jobs.map((id) => `Secret/${jobName(id)}`),
  ]);
}

export interface Garbage {
  kind: Kind;
  name: ObjectName & { resourceVersion?: string };
}

/** It is chosen before the commit, and deleted only if unchanged, so that it cannot take what a later job stores. */
export function garbageOf(
  cluster: Cluster,
  runs: Runs,
  object: Terraform,
  ledger: Ledger,
  retention: Retention,
): { garbage: Garbage[]; names: Set<string> } {
  const history = runs.storedFor(object, 'history');
  const old = expiredRuns(
    ledger.run,
    history.flatMap(({ status }) => status?.run ?? []),
    retention,
  );
  const expired = history.filter(({ status }) => status?.run && old.includes(status.run));
  const names = namedBy(
    ledger,
    history.flatMap((run) => (expired.includes(run) ? [] : (run.status?.run ?? []))),
  );

  // What an earlier object of the name stored is left to the periodic sweep: its records may yet be restored.
  const unused = (['Secret', 'ConfigMap'] as const).flatMap((kind) =>
    cluster.data[kind]
      .group(storedFor(object))
      .filter((stored) => !isPack(stored))
      .filter(
        ({ metadata }) => metadata.labels?.[labels.owner] === object.uid && !names.has(`${kind}/${metadata.name}`),
      )
      .map(({ metadata }) => ({ kind: kinds[kind], name: metadata })),
  );
  // The sweep never deletes a snapshot, and rescued state has no label. They go once they have aged out of the ledger.
  const agedOut = (anyLedgerIn(runs.latestOf(object))?.snapshots ?? [])
    .flatMap(({ blob }) => blob.at ?? [])
    .filter((name) => !names.has(`Secret/${name}`) && !unused.some((own) => own.name.name === name))
    .map((name) => ({ kind: kinds.Secret, name: { namespace: object.namespace, name } }));
  const oldRuns = expired.map(({ metadata }) => ({ kind: kinds.TerraformRun, name: metadata }));
  return { garbage: [...unused, ...agedOut, ...oldRuns], names };
}
