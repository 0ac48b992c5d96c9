// Tells whether two objects use one state.
import { keyOf, type Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { destroys } from '../approval/hold.ts';
import { asArgument, listSome } from '../describe.ts';
import { mayApply, type Peer, stateInUse } from './peers.ts';

/**
 * A lineage alone does not tell, since a copy of a state keeps it. Nor does a location alone, since credentials and the
 * environment can make the same settings mean another place.
 */
export function isSameState(own: Ledger, other: Ledger): boolean {
  const [a, b] = [stateInUse(own), stateInUse(other)];
  if (!a?.location || !b) return false;
  // An earlier release noted no location. Until that object's next plan, only a plan that destroys is suspect.
  if (!b.location) {
    const plan = pendingRun(own)?.plan;
    return Boolean(a.lineage && a.lineage === b.lineage && plan && destroys(plan));
  }
  return a.location === b.location && (a.lineage && b.lineage ? a.lineage === b.lineage : a.server === b.server);
}

/** `peers` are other objects that may apply. */
export function sharedState(object: Terraform, ledger: Ledger, peers: Peer[]): Conflict[] {
  const others = peers
    .filter((peer) => isSameState(ledger, peer.ledger))
    .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const [first] = others;
  if (!first || !mayApply(object)) return [];
  const message = `It shares its state with ${listSome(others.map(keyOf), 3)}, so each would destroy the other's resources. Give one of them another backend or workspace.`;
  return [{ kind: 'shared-state', message, other: { namespace: first.namespace, name: first.name } }];
}

/** An object that has been moved off a shared state must not take that state along. */
export function leftShared(object: Terraform, ledger: Ledger, peers: Peer[]): Conflict[] {
  const other = peers.find((peer) => isSameState({ ...ledger, strayed: undefined }, peer.ledger));
  if (!other) return [];
  const message = `It has left the state of ${keyOf(other)}, which must not be migrated. To go on with its own backend as it is, run "nigari state accept ${asArgument(object)}".`;
  return [{ kind: 'left-shared', message, other: { namespace: other.namespace, name: other.name } }];
}
