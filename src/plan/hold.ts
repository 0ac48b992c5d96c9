import type { Ledger, SavedPlan, Stamp } from '../model/records.ts';

/** Why a plan needs a person's approval even under `auto`: it looks like the result of an accident. */
export function holdFor({ baseline }: Ledger, stamp: Stamp, plan: SavedPlan): string | undefined {
  if (!baseline) return undefined;
  const sameWorkspace = baseline.stamp.parts.workspace === stamp.parts.workspace;
  if (sameWorkspace && baseline.lineage && baseline.lineage !== plan.state.lineage) {
    return 'It was made against other state than the last apply, and may create things twice.';
  }
  const vanished = stamp.absent.filter((name) => !baseline.stamp.absent.includes(name));
  const { delete: deleted, replace } = plan.summary.counts;
  if (vanished.length && (deleted || replace) && !stamp.destroy) {
    return `It destroys resources now that ${vanished.join(' and ')} is gone.`;
  }
  return undefined;
}
