// Resources that two objects manage, each of which would undo what the other does.

import type { ShownChange } from '../../model/changes.ts';
import type { Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { SharedResource, SharedResources } from '../../model/records/resources.ts';
import { fromIndexBlob } from '../../model/records/resources.ts';
import { mayApply, type Peer } from '../conflicts/peers.ts';
import { isSameState } from '../conflicts/shared-state.ts';
import { listSome } from '../describe.ts';
import { identityOf } from './identity.ts';

/** They are part of the ledger and of status. */
const limits = { count: 10, addressLength: 300 };

/** Two objects on one state have a conflict of their own. Nothing is said of another namespace. */
export const mayShare = (object: Terraform, ledger: Ledger, peer: Peer, other: Terraform | undefined): boolean =>
  peer.namespace === object.namespace && mayApply(object) && mayApply(other) && !isSameState(ledger, peer.ledger);

const destroys = ({ action }: SharedResource) => action === 'delete' || action === 'replace';

const rankOf = (resource: SharedResource) =>
  Number(destroys(resource) && resource.unique) * 2 + Number(resource.action !== undefined);

/** `index` is an object's index blob, and `changes` that of its waiting plan. */
export function sharedResources(
  own: { index?: Buffer; changes?: Buffer },
  peers: { name: string; index?: Buffer }[],
): SharedResources | undefined {
  const changes: ShownChange[] = own.changes ? JSON.parse(own.changes.toString()) : [];
  const actions = new Map(
    changes.flatMap(({ address, movedFrom = address, action }) =>
      [address, movedFrom].map((at) => [at, action] as const),
    ),
  );
  const mine = fromIndexBlob(own.index).map((resource) => ({ address: resource[0], identity: identityOf(resource) }));
  const found = peers
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, index }) => {
      const theirs = new Map(fromIndexBlob(index).map((resource) => [identityOf(resource)?.hash, resource[0]]));
      return mine.flatMap(({ address, identity }): SharedResource[] => {
        const otherAddress = identity && theirs.get(identity.hash);
        if (!identity || otherAddress === undefined) return [];
        const [here = '', there = ''] = [address, otherAddress].map((text) => text.slice(0, limits.addressLength));
        return [
          { address: here, other: name, otherAddress: there, unique: identity.unique, action: actions.get(address) },
        ];
      });
    });
  const listed = found.sort((a, b) => rankOf(b) - rankOf(a)).slice(0, limits.count);
  return found.length ? { listed, count: found.length } : undefined;
}

const named = ({ address, other, otherAddress }: SharedResource) => `${address} (${otherAddress} of ${other})`;

export function sharingHold(object: Terraform, ledger: Ledger, shared: SharedResources | undefined): Conflict[] {
  const destroyed = (shared?.listed ?? []).filter((resource) => resource.unique && destroys(resource));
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
