// The archive's view of a cluster.
import { type ArchiverOptions, startArchiver } from '../../archive/archiver.ts';
import { type ArchiveHome, spoolRun } from '../../archive/delivery.ts';
import type { ObjectName } from '../../model/objects.ts';
import type { Run } from '../../model/records/run.ts';
import { endedApply } from '../../plan/history/retention.ts';
import { ownerNameOf } from '../api/names.ts';
import { clusterClient } from '../client.ts';
import type { Cluster } from '../cluster.ts';
import type { Terraforms } from '../objects/terraforms.ts';
import { recordOf } from './run-resource.ts';
import type { Runs } from './runs.ts';
import { createSpool } from './spool.ts';

export interface ArchiveSettings extends Omit<ArchiverOptions, 'active'> {
  location: string;
  /** The controller's own. */
  namespace: string;
}

export function openArchive(
  { api, shard }: Cluster,
  terraforms: Terraforms,
  runs: Runs,
  { location, namespace, ...options }: ArchiveSettings & ArchiverOptions,
) {
  const runsOf = (name: ObjectName): Run[] => runs.storedFor(name).flatMap(({ status }) => status?.run ?? []);
  let caughtUp = false;
  const home: ArchiveHome = {
    location: () => location,
    spool: createSpool(api, namespace, shard, location),
    reader: clusterClient(api),
    *histories() {
      for (const resource of runs.all().filter((run) => recordOf(run) === 'latest')) {
        const object = ownerNameOf(resource.metadata);
        // What a deleted object has left belongs to no shard.
        if (object && (terraforms.own.get(object) || terraforms.isLeaving(object)))
          yield { object, runs: runsOf(object) };
      }
    },
    isCaughtUp: () => caughtUp,
    setCaughtUp() {
      caughtUp = true;
    },
  };
  const archiver = startArchiver(home, options);

  async function add(object: ObjectName, run: Run): Promise<void> {
    await spoolRun(home, object, run);
    archiver.wake();
  }

  return {
    add,
    isCaughtUp: home.isCaughtUp,
    /** Deletion may take an object's history with it, and cannot wait for the archive to say what it lacks. */
    async beforeRelease(object: ObjectName): Promise<void> {
      if (!caughtUp) for (const run of runsOf(object).filter(endedApply)) await add(object, run);
    },
  };
}
