// Tells whether a new object is an old one under another name.

import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { canonicalJson } from '../../support/json.ts';
import { isNew } from '../approval/hold.ts';
import { asArgument, namespaceFlag } from '../describe.ts';
import { referenceStamp } from '../fingerprint.ts';
import { samePlan } from '../plan-id.ts';
import { knownState } from '../state/state-check.ts';
import type { Peer } from './peers.ts';

/** Whether the waiting plan creates a new object's resources from nothing. */
export function startsFromNothing(ledger: Ledger): boolean {
  const plan = pendingRun(ledger)?.plan;
  return Boolean(isNew(ledger) && plan?.state.empty && plan.summary.counts.create);
}

/** Whether an object that is gone has left resources of its own behind. */
export const leftResources = (ledger: Ledger): boolean =>
  Boolean(ledger.baseline || ledger.lastAttempt) && knownState(ledger)?.empty === false;

/** The next pipe is often another environment of the same module, so only equal inputs tell of a rename there. */
export const mayBeRenamed = (fresh: Ledger, { piped, ledger }: Peer): boolean =>
  !piped || fresh.run?.stamp.fingerprint === referenceStamp(ledger)?.fingerprint;

/** One or two equal addresses, such as `aws_s3_bucket.this`, occur in unrelated modules too. */
const tellingOverlap = 3;

/** Whether the plan creates just what the old object has. For a small module, that tells only if its folder is gone too. */
export function createsExactly(fresh: Ledger, addresses: string[]): boolean {
  const { counts, changes = [] } = pendingRun(fresh)?.plan.summary ?? {};
  return (
    counts?.create === addresses.length &&
    changes.every(({ action, address }) => action !== 'create' || addresses.includes(address))
  );
}

/** `addresses` are those in the old object's state, if they are known. */
export function looksRenamed(fresh: Ledger, old: Ledger, addresses: string[] | undefined): boolean {
  const run = pendingRun(fresh);
  const creates = (run?.plan.summary.changes ?? []).filter(({ action }) => action === 'create');
  const held = new Set(addresses);
  const overlap = creates.filter(({ address }) => held.has(address)).length;
  const samePath = run?.stamp.parts.path === referenceStamp(old)?.parts.path;
  return (
    (samePath && (overlap > 0 || !addresses)) ||
    (fresh.code !== undefined && fresh.code === old.code) ||
    (overlap >= tellingOverlap && overlap * 2 >= creates.length)
  );
}

/** Their specs are equal, but for the fields that often repeat an object's name. */
export function isTwin(a: Terraform, b: Terraform): boolean {
  const rest = ({ backendConfig, cloud, workspace, writeOutputsToSecret, ...spec }: Terraform['spec']) =>
    canonicalJson(spec);
  return rest(a.spec) === rest(b.spec);
}

/** Whether a new object may turn out to be the deleted one under another name. Its first plan may still be running. */
export function maySucceed(fresh: Ledger, old: Ledger): boolean {
  if (startsFromNothing(fresh)) return looksRenamed(fresh, old, undefined);
  return (
    isNew(fresh) && fresh.claim?.kind === 'plan' && fresh.claim.stamp.parts.path === old.baseline?.stamp.parts.path
  );
}

/** A rename is a deletion too, and `destroyResourcesOnDeletion` would have it destroy everything. */
export function replaced(object: Terraform, [next]: Peer[]): Conflict[] {
  if (!next) return [];
  const message = `It looks renamed to ${keyOf(next)}. To keep its resources, set spec.destroyResourcesOnDeletion to false, and then run "nigari rename ${object.name} ${next.name}${namespaceFlag(object)}".`;
  return [{ kind: 'replaced', message, other: { namespace: next.namespace, name: next.name } }];
}

/** How `nigari rename` is given the old object. */
export const oldName = (old: ObjectName, object: ObjectName): string =>
  old.namespace === object.namespace ? old.name : keyOf(old);

/** Whether `spec.approvePlan` has approved a plan of this ID. Release 0.1.0 noted that only in the run. */
function approvedInSpec({ spentApprovals, run }: Ledger, id: string): boolean {
  const lastRun = run?.approval?.via === 'spec' && run.plan ? [run.plan.id] : [];
  return [...spentApprovals, ...lastRun].some((used) => samePlan(used, id));
}

/** The likeliest old object has the most inputs in common. */
export function renamed(object: Terraform, ledger: Ledger, candidates: Peer[]): Conflict[] {
  const inCommon = (peer: Peer) =>
    Object.entries(ledger.run?.stamp.parts ?? {}).filter(
      ([name, hash]) => referenceStamp(peer.ledger)?.parts[name] === hash,
    ).length;
  const [old] = candidates.toSorted((a, b) => inCommon(b) - inCommon(a) || (keyOf(a) < keyOf(b) ? -1 : 1));
  if (!old) return [];
  const message = `It looks like ${keyOf(old)} renamed, whose resources still exist and may be created twice. If it is, carry that object's state over with "nigari rename ${oldName(old, object)} ${asArgument(object)}".`;
  const id = pendingRun(ledger)?.plan.id;
  const approvalUsed = (id !== undefined && candidates.some((peer) => approvedInSpec(peer.ledger, id))) || undefined;
  return [{ kind: 'renamed', message, other: { namespace: old.namespace, name: old.name }, approvalUsed }];
}
