// Resources that two objects manage, each of which would undo what the other does.

import type { ShownChange } from '../../model/changes.ts';
import type { Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { SharedResource, SharedResources } from '../../model/records/resources.ts';
import { fromIndexBlob } from '../../model/records/resources.ts';
import { mayApply, type Peer } from '../conflicts/peers.ts';
import { isSameState } from '../conflicts/shared-state.ts';
import { isDestructive, listSome } from '../describe.ts';
import { identityOf } from './identity.ts';

/** They are part of the ledger and of status. */
const limits = { count: 10, addressLength: 300 };

/** Two objects on one state have a conflict of their own. Nothing is said of another namespace. */
export const mayShare = (object: Terraform, ledger: Ledger, peer: Peer, other: Terraform | undefined): boolean =>
  peer.namespace === object.namespace && mayApply(object) && mayApply(other) && !isSameState(ledger, peer.ledger);

const rankOf = (resource: SharedResource) =>
  Number(isDestructive(resource) && resource.unique) * 2 + Number(resource.action !== undefined);

interface PeerIndex {
  name: string;
  index?: Buffer;
}

/** The resources of an index blob that the peers have too, peer by peer. */
export function resourcesInCommon(own: Buffer | undefined, peers: PeerIndex[]): SharedResource[] {
  const mine = fromIndexBlob(own).map((resource) => ({ address: resource[0], identity: identityOf(resource) }));
  return peers.flatMap(({ name, index }) => {
    const theirs = new Map(fromIndexBlob(index).map((resource) => [identityOf(resource)?.hash, resource[0]]));
    return mine.flatMap(({ address, identity }) => {
      const otherAddress = identity && theirs.get(identity.hash);
      return identity && otherAddress !== undefined
        ? { address, other: name, otherAddress, unique: identity.unique }
        : [];
    });
  });
}

/** `index` is an object's index blob, and `changes` that of its waiting plan. */
export function sharedResources(
  own: { index?: Buffer; changes?: Buffer },
  peers: PeerIndex[],
): SharedResources | undefined {
  const changes: ShownChange[] = own.changes ? JSON.parse(own.changes.toString()) : [];
  const actions = new Map(
    changes.flatMap(({ address, movedFrom = address, action }) =>
      [address, movedFrom].map((at) => [at, action] as const),
    ),
  );
  const cut = (address: string) => address.slice(0, limits.addressLength);
  const byName = peers.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const found = resourcesInCommon(own.index, byName).map((resource) => ({
    ...resource,
    address: cut(resource.address),
    otherAddress: cut(resource.otherAddress),
    action: actions.get(resource.address),
  }));
  const listed = found.sort((a, b) => rankOf(b) - rankOf(a)).slice(0, limits.count);
  return found.length ? { listed, count: found.length } : undefined;
}

const named = ({ address, other, otherAddress }: SharedResource) => `${address} (${otherAddress} of ${other})`;

export function sharingHold(object: Terraform, ledger: Ledger, shared: SharedResources | undefined): Conflict[] {
  const destroyed = (shared?.listed ?? []).filter((resource) => resource.unique && isDestructive(resource));
  const [first] = destroyed;
  if (!first || !pendingRun(ledger)) return [];
  const message = `It destroys what another object manages too: ${listSome(destroyed.map(named), 3)}. To leave that to ${first.other}, give it up with a removed block that has destroy = false.`;
  return [{ kind: 'shared-resource', message, other: { namespace: object.namespace, name: first.other } }];
}

export function sharingWarnings(shared: SharedResources | undefined): string[] {
  const { listed = [], count = 0 } = shared ?? {};
  const warnings = listed.map(({ address, other, otherAddress, unique }) =>
    unique
      ? `${address} is managed by ${other} too, as ${otherAddress}. Each will undo what the other does.`
      : `${address} has the same type and ID as ${otherAddress} of ${other}. If both are in one account, each will undo what the other does.`,
  );
  return count > listed.length ? [...warnings, `${count - listed.length} more resources are shared.`] : warnings;
}

/** The sentence that follows a report of drift. */
export function driftCause(shared: SharedResources | undefined): string {
  const drifted = (shared?.listed ?? []).filter(({ action }) => action !== undefined && action !== 'forget');
  return drifted.length
    ? ` Another object may have caused it, since it has ${listSome(drifted.map(named), 3)} too.`
    : '';
}
