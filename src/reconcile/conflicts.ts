// Looks at the records of other objects, for a shared state or resource and for a rename.

import type { JobInputs } from '../model/job.ts';
import { idOf, keyOf, type ObjectName, type Terraform } from '../model/objects.ts';
import { type BlobRef, fromPrivateBlob } from '../model/records/blobs.ts';
import { type Conflict, type Ledger, pendingRun } from '../model/records/ledger.ts';
import type { SeenState } from '../model/records/recovery.ts';
import type { SharedResources } from '../model/records/resources.ts';
import { definedTwice, mayApply, type Peer, stateInUse } from '../plan/conflicts/peers.ts';
import {
  createsExactly,
  leftResources,
  looksRenamed,
  mayBeRenamed,
  maySucceed,
  renamed,
  replaced,
  startsFromNothing,
} from '../plan/conflicts/renames.ts';
import { leftShared, sharedState } from '../plan/conflicts/shared-state.ts';
import { mayShare, sharedResources } from '../plan/ownership/shared.ts';
import { isOldCopy, isSamePlace } from '../plan/state/state-check.ts';
import type { Reader } from './inputs/reader.ts';

export async function observeConflicts(reader: Reader, object: Terraform, ledger: Ledger): Promise<Conflict[]> {
  const state = stateInUse(ledger);
  const hasMoved = ledger.strayed && !isSamePlace(ledger.state, state);
  return [
    ...sharedState(object, ledger, await applyingPeers(reader, object, state)),
    ...(hasMoved ? leftShared(object, ledger, await applyingPeers(reader, object, ledger.state)) : []),
    ...(state && !ledger.lastAttempt ? renamed(object, ledger, await predecessors(reader, object, ledger)) : []),
    ...(object.deletion && pendingRun(ledger) ? replaced(object, successors(reader, object, ledger)) : []),
    ...definedTwice(object, ledger),
  ];
}

async function applyingPeers({ home, onRead }: Reader, object: ObjectName, state?: SeenState): Promise<Peer[]> {
  const peers: Peer[] = [];
  for (const peer of state ? await home.records.peersOn(object, state) : []) {
    onRead(idOf('Terraform', peer));
    if (mayApply(await home.objects.get(peer))) peers.push(peer);
  }
  return peers;
}

async function predecessors(reader: Reader, object: Terraform, ledger: Ledger): Promise<Peer[]> {
  const { home, onRead } = reader;
  const found: Peer[] = [];
  for (const old of (await home.records.departed(object)).filter((peer) => leftResources(peer.ledger))) {
    if (!isOldCopy(stateInUse(ledger), old.ledger) && !(await isCreatedAgain(reader, object, ledger, old))) continue;
    onRead(idOf('Terraform', old));
    // Its resources are not left behind if another object has gone on with its state.
    const left = stateInUse(old.ledger);
    const users = (await applyingPeers(reader, old, left)).filter((user) => keyOf(user) !== keyOf(object));
    if (!users.some((user) => stateInUse(user.ledger)?.lineage === left?.lineage)) found.push(old);
  }
  return found;
}

async function isCreatedAgain(reader: Reader, object: Terraform, ledger: Ledger, old: Peer): Promise<boolean> {
  if (!startsFromNothing(ledger) || !mayBeRenamed(ledger, old)) return false;
  const listed = old.ledger.resources && (await reader.home.records.readBlob(old, old.ledger.resources));
  const addresses: string[] | undefined = listed && JSON.parse(listed.toString());
  if (looksRenamed(ledger, old.ledger, addresses)) return true;
  return addresses !== undefined && createsExactly(ledger, addresses) && folderIsGone(reader, object, old);
}

/** Whether the new object's source lacks the old one's module. */
async function folderIsGone({ home, onRead }: Reader, object: Terraform, old: Peer): Promise<boolean> {
  const stored = old.ledger.inForce && (await home.records.readBlob(old, old.ledger.inForce.inputs));
  const source = await home.sources.resolve(object, [], onRead).catch(() => undefined);
  // In doubt the plan is held.
  if (!stored || source?.state !== 'ready') return true;
  return source.snapshot.view.kind(fromPrivateBlob<JobInputs>(stored).dir) === undefined;
}

function successors({ home, onRead }: Reader, object: Terraform, ledger: Ledger): Peer[] {
  const found = (home.lifecycle?.youngerTwins(object) ?? []).filter((peer) => maySucceed(peer.ledger, ledger));
  for (const peer of found) onRead(idOf('Terraform', peer));
  return found;
}

/** The resources that other objects of its namespace manage too. */
export async function observeSharing(
  { home, onRead }: Reader,
  object: Terraform,
  ledger: Ledger,
): Promise<SharedResources | undefined> {
  const read = async (name: ObjectName, ref?: BlobRef) => ref && home.records.readBlob(name, ref);
  const peers = [];
  for (const peer of ledger.index?.identities ? await home.records.overlapping(object) : []) {
    onRead(idOf('Terraform', peer));
    if (mayShare(object, ledger, peer, await home.objects.get(peer)))
      peers.push({ name: peer.name, index: await read(peer, peer.ledger.index?.blob) });
  }
  if (!peers.length) return undefined;
  const [index, changes] = [
    await read(object, ledger.index?.blob),
    await read(object, pendingRun(ledger)?.plan.changes),
  ];
  return sharedResources({ index, changes }, peers);
}
