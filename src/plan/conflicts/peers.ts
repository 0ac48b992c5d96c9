// What one object may know of another.
import { type ObjectName, stillExists, type Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { neverApplies } from '../approval/approval.ts';

/** Another object's records. The object itself may be gone. */
export interface Peer extends ObjectName {
  ledger: Ledger;
  /** It came through a pipe, and is only known to be missing from a later one. */
  piped?: boolean;
}

/** The state that the object's last job found, whether or not it is the one that it should have. */
export const stateInUse = (ledger: Ledger): SeenState | undefined => ledger.strayed?.seen ?? ledger.state;

/** Whether the object may write state, now or once it is resumed. */
export const mayApply = (object: Terraform | undefined): boolean => stillExists(object) && !neverApplies(object.spec);

export function definedTwice({ definedTwice: found = [] }: Terraform, ledger: Ledger): Conflict[] {
  const open = pendingRun(ledger) ? found.filter(({ message }) => !ledger.accepted?.includes(message)) : [];
  return open.map((conflict) => ({ kind: 'defined-twice', ...conflict }));
}
