// The cache of TerraformRuns, by the object that they were stored for and by the state that it uses.

import type { ObjectName } from '../../model/objects.ts';
import { type Ledger, treesInUse } from '../../model/records/ledger.ts';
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

/** What other objects have to know of a ledger. It is all that is cached of one that another shard keeps. */
interface Outline {
  owner: string;
  stateGroups: string[];
  identities?: string;
  trees: string[];
}

type CachedRun = RunResource & { outline?: Outline };

function outlineOf(resource: CachedRun | undefined): Outline | undefined {
  const [ledger, owner] = [anyLedgerIn(resource), resource && ownerNameOf(resource.metadata)];
  if (!ledger || !owner) return resource?.outline;
  const [stateGroups, trees] = [groupsOfState(stateInUse(ledger)), [...new Set(treesInUse(ledger))]];
  return { owner: owner.name, stateGroups, identities: ledger.index?.identities, trees };
}

const stateGroupsOf = (resource: CachedRun | undefined) => outlineOf(resource)?.stateGroups ?? [];

const ownerOf = ({ metadata, outline }: CachedRun): ObjectName | undefined =>
  outline ? { namespace: metadata.namespace, name: outline.owner } : ownerNameOf(metadata);

function shortened(resource: RunResource): CachedRun | undefined {
  const { namespace, name, resourceVersion } = resource.metadata;
  const outline = recordOf(resource) === 'latest' ? outlineOf(resource) : undefined;
  return outline && { metadata: { namespace, name, resourceVersion }, outline };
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
  const notifyOwner = (run: CachedRun) => {
    const owner = ownerOf(run);
    if (owner) cluster.notify('Terraform', owner);
  };
  const runs = cluster.watchStored<CachedRun>({
    kind: kinds.TerraformRun,
    trim: (run) => (cluster.otherShards.shortens(ownerNameOf(run.metadata)) ? shortened(run) : withoutCopy(run)),
    groupsOf(resource) {
      const owner = ownerNameOf(resource.metadata);
      const inNamespace = owner && recordOf(resource) !== 'history' ? `in ${owner.namespace}` : undefined;
      return [owner && storedFor(owner), inNamespace, ...stateGroupsOf(resource)];
    },
    onChange(now, before) {
      const run = now ?? before;
      const owner = run && ownerOf(run);
      if (!owner || recordOf(run) === 'history') return;
      // A backup that this controller wrote needs no reconcile, but one that has been restored does.
      const isBackup = recordOf(run) === 'backup';
      if (!isBackup || run.metadata.labels?.[labels.owner] !== latestOf(owner)?.status?.owner) notifyOwner(run);
      if (isBackup) return;
      for (const other of identities.set(owner, outlineOf(now)?.identities)) cluster.notify('Terraform', other);
      const [old, fresh] = [stateGroupsOf(before), stateGroupsOf(now)];
      if (old.join() !== fresh.join()) [...old, ...fresh].flatMap(runs.group).forEach(notifyOwner);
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
    /** The objects whose state has this location or this lineage. */
    onState: (state: SeenState): ObjectName[] =>
      [...new Set(groupsOfState(state).flatMap(runs.group))].flatMap((run) => ownerOf(run) ?? []),
    /** The ledger under a name, whichever uid it had, and whichever shard keeps it. */
    async anyLedgerOf(name: ObjectName): Promise<Ledger | undefined> {
      const latest = runs.get(latestRunOf(name));
      return anyLedgerIn(latest?.outline ? await cluster.api.get(kinds.TerraformRun, latest.metadata) : latest);
    },
    /** The source trees that other shards' objects use, each with its namespace. */
    treesElsewhere: (): string[][] =>
      runs.all().flatMap(({ metadata, outline }) => outline?.trees.map((tree) => [metadata.namespace, tree]) ?? []),
  };
}

export type Runs = ReturnType<typeof watchRuns>;
