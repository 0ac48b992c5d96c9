// The cache of TerraformRuns, by the object that they were stored for and by the state that it uses.

import type { ObjectName } from '../../model/objects.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { stateInUse } from '../../plan/conflicts/peers.ts';
import { kinds } from '../api/kinds.ts';
import { annotations, labels, ownerNameOf, storedFor } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { createIdentities } from './identities.ts';
import { anyLedgerIn, latestRunOf, pastRunIn, type RunResource, recordOf } from './run-resource.ts';

const groupsOfState = ({ location, lineage }: Partial<SeenState> = {}): string[] => [
  ...(location ? [`location ${location}`] : []),
  ...(lineage ? [`lineage ${lineage}`] : []),
];

function stateGroupsOf(resource: RunResource | undefined): string[] {
  const ledger = anyLedgerIn(resource);
  return groupsOfState(ledger && stateInUse(ledger));
}

/** Copies for backups would double the cache. That of a ledger is read from the server when it is needed. */
function withoutCopy(resource: RunResource): RunResource {
  const { metadata } = resource;
  const own = Object.entries(metadata.annotations ?? {}).filter(([name]) => name !== annotations.backup);
  const run = resource.status ? undefined : pastRunIn(resource);
  return {
    ...resource,
    // The latest one is written back, and has no copy.
    metadata: recordOf(resource) === 'latest' ? metadata : { ...metadata, annotations: Object.fromEntries(own) },
    status: run ? { owner: metadata.labels?.[labels.owner] ?? '', run } : resource.status,
  };
}

export function watchRuns(cluster: Cluster) {
  const identities = createIdentities();
  const runs = cluster.watch<RunResource>({
    kind: kinds.TerraformRun,
    trim: withoutCopy,
    groupsOf(resource) {
      const owner = ownerNameOf(resource.metadata);
      const inNamespace = recordOf(resource) === 'history' ? undefined : `in ${resource.metadata.namespace}`;
      return [owner && storedFor(owner), inNamespace, ...stateGroupsOf(resource)];
    },
    onChange(now, before) {
      const run = now ?? before;
      if (!run || recordOf(run) === 'history') return;
      // A backup that this controller wrote needs no reconcile, but one that has been restored does.
      const owner = ownerNameOf(run.metadata);
      const ownBackup =
        recordOf(run) === 'backup' && run.metadata.labels?.[labels.owner] === (owner && latestOf(owner)?.status?.owner);
      if (!ownBackup) cluster.notifyOwner(run);
      const sharing =
        owner && recordOf(run) === 'latest' ? identities.set(owner, anyLedgerIn(now)?.index?.identities) : [];
      for (const other of sharing) cluster.notify('Terraform', other);
      const [old, fresh] = [stateGroupsOf(before), stateGroupsOf(now)];
      if (old.join() !== fresh.join()) [...old, ...fresh].flatMap(runs.group).forEach(cluster.notifyOwner);
    },
  });
  const latestOf = (name: ObjectName): RunResource | undefined => runs.get(latestRunOf(name));

  return {
    ...runs,
    latestOf,
    overlapping: identities.overlapping,
    /** Deletes it on the server and in the cache. */
    async remove({ metadata }: RunResource): Promise<void> {
      await cluster.api.remove(kinds.TerraformRun, metadata);
      runs.forget(metadata);
    },
    /** Under the object's name, whichever uid it had. */
    storedFor: (name: ObjectName, record?: 'history' | 'backup'): RunResource[] =>
      runs.group(storedFor(name)).filter((run) => !record || recordOf(run) === record),
    /** The names that have a ledger, or a backup of one. */
    namesIn: (namespace: string): ObjectName[] =>
      [...new Set(runs.group(`in ${namespace}`).flatMap(({ metadata }) => ownerNameOf(metadata)?.name ?? []))].map(
        (name) => ({ namespace, name }),
      ),
    /** The latest runs of the objects whose state has this location or this lineage. */
    onState: (state: SeenState): RunResource[] => [...new Set(groupsOfState(state).flatMap(runs.group))],
  };
}

export type Runs = ReturnType<typeof watchRuns>;
