// Gives an object what is known from an earlier one of its name: one that was deleted, or that a backup was taken of.
import { readState } from '../../engine/formats/state.ts';
import type { Terraform } from '../../model/objects.ts';
import { emptyLedger, type Ledger } from '../../model/records/ledger.ts';
import { type StateSnapshot, snapshotLimit } from '../../model/records/recovery.ts';
import { inherited, isWorthKeeping, withApprovalSpent, withoutOldCommand } from '../../plan/ledger/inheritance.ts';
import { annotations, labels, storedFor } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import type { Terraforms } from '../objects/terraforms.ts';
import { hasPlanned } from '../takeover/seed.ts';
import type { Backups } from './backups.ts';
import { getBlob } from './blobs.ts';
import { anyLedgerIn, ledgerIn, type RunResource } from './run-resource.ts';

export function createInheritance(cluster: Cluster, backups: Backups, { own }: Terraforms) {
  /** Snapshots whose ledger is gone, as in a backup of an earlier release. Each says itself what it holds. */
  async function loneSnapshots(object: Terraform): Promise<StateSnapshot[]> {
    const parts = new Map<string, string[]>();
    for (const { metadata } of cluster.data.Secret.group(storedFor(object))) {
      const hash = metadata.annotations?.[annotations.hash];
      if (hash && metadata.labels?.[labels.record] === 'snapshot')
        parts.set(hash, [...(parts.get(hash) ?? []), metadata.name]);
    }
    const found: Omit<StateSnapshot, 'number'>[] = [];
    for (const [hash, names] of parts) {
      const blob = {
        kind: 'snapshot' as const,
        hash,
        at: names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })),
      };
      const content = await getBlob(cluster.api, object.namespace, blob);
      if (!content) continue;
      const { lineage, serial, ids } = readState(content);
      found.push({
        lineage,
        serial,
        resources: ids.size || undefined,
        blob,
        takenAt: Date.now(),
        note: 'before a restore',
      });
    }
    const newestLast = found.sort((a, b) => a.serial - b.serial).slice(-snapshotLimit);
    return newestLast.map((snapshot, index) => ({ ...snapshot, number: index + 1 })).reverse();
  }

  /** Without records, the object's own annotations still say that it is not new. */
  async function fromTraces(object: Terraform): Promise<Ledger | undefined> {
    const noted = object.annotations ?? {};
    const snapshots = await loneSnapshots(object);
    const lineage = noted[annotations.lineage] ?? snapshots[0]?.lineage;
    // A status that has come with the object says more, and is read next.
    if (!lineage && (!noted[annotations.applied] || hasPlanned(own.get(object)?.status))) return undefined;
    return {
      ...emptyLedger,
      inherited: true,
      state: lineage ? { lineage, serial: 0, empty: false } : undefined,
      snapshots: snapshots.length ? snapshots : undefined,
    };
  }

  /** The ledger that the object should go on with, if that is not the one that it has. */
  return async function inheritance(object: Terraform, latest: RunResource | undefined): Promise<Ledger | undefined> {
    const ledger = ledgerIn(latest, object);
    const stored = ledger !== emptyLedger;
    // A restore may bring the records after the object. They count until it has applied something itself.
    if (ledger.restored || ledger.lastAttempt || ledger.claim) return undefined;
    const left = stored ? undefined : anyLedgerIn(latest);
    const earlier = left ?? (await backups.newest(object, stored ? object.uid : undefined));
    let next: Ledger | undefined;
    if (earlier && isWorthKeeping(earlier)) next = { ...inherited(earlier, ledger, Date.now()), restored: true };
    else if (!stored && !object.deletion) next = await fromTraces(object);
    return next && withoutOldCommand(left ? next : withApprovalSpent(next, object), object);
  };
}
