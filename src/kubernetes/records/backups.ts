// A ledger is kept in status, which backups leave out and restores ignore. So what it knows of state and of applies
// is also kept in the metadata of a TerraformRun `<name>.latest-copy-<digest>`, which no runner can write either.

import type { ObjectName, Terraform } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { durablePart, isWorthKeeping } from '../../plan/ledger/inheritance.ts';
import { remembering } from '../../support/cache.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { type Api, unless } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';
import { backupName, backupRun, copyIn, type RunResource } from './run-resource.ts';
import type { Runs } from './runs.ts';

/** A check that finds nothing moves only counters, times and revisions, and must not cost a write. */
function digestOf(uid: string, { jobs, baseline, notified, inForce, plannedRevisions, ...ledger }: Ledger): string {
  return sha256(canonicalJson([uid, ledger, baseline?.stamp.fingerprint, baseline?.lineage])).slice(0, 10);
}

const ownerOf = ({ metadata }: RunResource) => metadata.labels?.[labels.owner];
const savedAt = ({ metadata }: RunResource) => metadata.annotations?.[annotations.savedAt] ?? '';

export function createBackups(api: Api, runs: Runs) {
  const read = remembering<Ledger | undefined>({ max: 200 });

  return {
    async save(object: Terraform, ledger: Ledger): Promise<void> {
      if (!isWorthKeeping(ledger)) return;
      const kept = durablePart(ledger);
      const digest = digestOf(object.uid, kept);
      const name = backupName(object, digest);
      if (!runs.get({ namespace: object.namespace, name })) {
        const created = await unless(api.create(kinds.TerraformRun, backupRun(object, digest, kept)), 409);
        if (created) runs.put(created);
      }
      // That of an earlier object stays until it has been taken over.
      const outdated = runs
        .storedFor(object, 'backup')
        .filter((backup) => backup.metadata.name !== name && (ledger.restored || ownerOf(backup) === object.uid));
      for (const backup of outdated) await runs.remove(backup);
    },

    /** The newest backup under the name, leaving out those of the given uid. */
    async newest(name: ObjectName, notOf?: string): Promise<Ledger | undefined> {
      const candidates = runs.storedFor(name, 'backup').filter((backup) => ownerOf(backup) !== notOf);
      const [newest] = candidates.sort((a, b) => (savedAt(a) < savedAt(b) ? 1 : -1));
      if (!newest) return undefined;
      return read(newest.metadata.uid ?? '', async () => {
        const whole = await api.get<RunResource>(kinds.TerraformRun, newest.metadata);
        return whole && copyIn<Ledger>(whole);
      });
    },
  };
}

export type Backups = ReturnType<typeof createBackups>;
