import type { ObjectName } from '../../model/objects.ts';
import { conflictOf, type Ledger } from '../../model/records/ledger.ts';
import type { StateVersion } from '../../model/records/plan.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { asArgument } from '../describe.ts';

/** A ledger that has noted no state still has its baseline's lineage. */
export function knownState(ledger: Ledger): SeenState | undefined {
  const { state, baseline, lastAttempt } = ledger;
  // An object that has only looked at another one's state is free to leave it.
  if (!baseline && !lastAttempt && conflictOf(ledger, 'shared-state')) return undefined;
  return state ?? (baseline && { lineage: baseline.lineage, serial: 0, empty: baseline.stamp.destroy });
}

/**
 * What is wrong if this state is not the known one or a later version of it. State is told by its lineage and not by
 * the backend's settings, so new credentials, or a move that somebody made with the engine, stop nothing.
 */
export function stateChange(known: SeenState | undefined, seen: SeenState, object: ObjectName): string | undefined {
  if (!known?.lineage || known.empty) return undefined;
  const sameLineage = known.lineage === seen.lineage;
  if (sameLineage && seen.serial >= known.serial) return undefined;

  const name = asArgument(object);
  const accept = `To go on with the state as it is now, run "nigari state accept ${name}".`;
  if (isElsewhere(known, seen)) {
    const found = seen.empty ? 'no state' : sameLineage ? 'an older copy of the state' : 'other state';
    return `The backend or the workspace has changed, and the new one holds ${found}. Change it back, or move the state with "nigari state migrate ${name}".\n${accept}`;
  }
  let fault = `State's serial has gone back from ${known.serial} to ${seen.serial}`;
  if (!sameLineage) {
    fault = seen.empty
      ? 'State has vanished'
      : `The backend holds other state: its lineage is ${seen.lineage}, and was ${known.lineage}`;
  }
  return `${fault}, so an apply may create things twice. Put it back, or run "nigari state restore ${name}".\n${accept}`;
}

/** Whether the backend or the workspace is known to differ. */
export const isElsewhere = (known: SeenState | undefined, seen: SeenState): boolean =>
  (['place', 'location'] as const).some((field) => known?.[field] && seen[field] && known[field] !== seen[field]);

export const isSamePlace = (a: SeenState | undefined, b: SeenState | undefined): boolean =>
  a?.location === b?.location && a?.server === b?.server;

/** Whether the state is an outdated copy of the one in that ledger, as a rename that is reverted finds it. */
export function isOldCopy(state: SeenState | undefined, ledger: Ledger): boolean {
  const known = knownState(ledger);
  if (!state?.lineage || state.empty || isSamePlace(state, known)) return false;
  if (state.lineage === known?.lineage && state.serial < known.serial) return true;
  return Boolean(ledger.leftCopies?.some((copy) => sameVersion(copy, state)));
}

export const leftSharedState = (ledger: Ledger) => conflictOf(ledger, 'left-shared');

export const sameVersion = (a: StateVersion | undefined, b: StateVersion): boolean =>
  a?.lineage === b.lineage && a.serial === b.serial;
