// Tells drift that comes back after each repair.

import type { Ledger } from '../../model/records/ledger.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import type { Run } from '../../model/records/run.ts';
import { sha256 } from '../../support/hash.ts';

/** After this many repairs in a row, the same drift needs a person. */
export const repairLimit = 3;

const driftIn = ({ summary }: SavedPlan) => sha256(summary.changes.map(({ address }) => address).join()).slice(0, 16);

export const comesBack = ({ repairs }: Ledger, plan: SavedPlan): boolean =>
  repairs?.drift === driftIn(plan) && repairs.count >= repairLimit;

export function repairsAfter({ repairs }: Ledger, { cause, plan }: Run): Ledger['repairs'] {
  if (cause.kind !== 'drift' || !plan) return undefined;
  return { drift: driftIn(plan), count: repairs?.drift === driftIn(plan) ? repairs.count + 1 : 1 };
}
