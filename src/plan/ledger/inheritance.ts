// What is kept of a ledger when its object is deleted, re-created, restored from a backup or renamed.

import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { emptyLedger, type Ledger } from '../../model/records/ledger.ts';
import { isPartialToken } from '../../model/schema/partial-request.ts';
import { withStepEnded } from '../downstream/rollout.ts';
import { isOldCopy, knownState } from '../state/state-check.ts';
import { superseded } from './outcomes.ts';
import { openCommand } from './state-commands.ts';

/** Whether a later object of the name would be less safe without it. */
export const isWorthKeeping = (ledger: Ledger): boolean =>
  Boolean(ledger.lastAttempt || ledger.snapshots?.length || ledger.claim?.kind === 'apply') ||
  knownState(ledger)?.empty === false;

/** What the ledger knows of state and of applies, without what only concerns its current job and requests. */
export function durablePart(ledger: Ledger): Ledger {
  const { checked, failure, answer, previews, downstream, handledReconcile, reply, conflicts, ...known } =
    withStepEnded(ledger, 'cancelled');
  const { outputs, stateOutputs, hiddenOutputs, inventory, index, indexedAt, ...kept } = known;
  const { shared, review, health, failing, lastJob, lastPlan, renamedBy, claim, ...rest } = kept;
  // A plan can be made again, but what an apply has done has to be found out.
  return { ...rest, failures: 0, claim: claim?.kind === 'plan' ? undefined : claim };
}

/** No approval outlasts its object: the next plan starts a new run, which an earlier approval does not name. */
const withoutWaitingPlan = (ledger: Ledger, now: number): Ledger =>
  ledger.run ? { ...ledger, run: superseded(ledger.run, now) } : ledger;

/** The ledger that a deleted object leaves. Once its resources are gone, little of it is of use. */
export function afterDeletion(ledger: Ledger, now: number): Ledger {
  const left = withoutWaitingPlan(durablePart(ledger), now);
  if (knownState(ledger)?.empty === false || ledger.doubt || ledger.rescued) return left;
  const { plannedRevisions, spentApprovals, lastAttempt, lastApply, state, snapshots } = left;
  return {
    ...emptyLedger,
    plannedRevisions,
    spentApprovals,
    lastAttempt,
    lastApply,
    state,
    snapshots: snapshots?.slice(0, 1),
  };
}

/** An earlier object's ledger, as that of an object which has applied nothing itself. */
export function inherited(earlier: Ledger, own: Ledger, now: number): Ledger {
  const { answer, handledReconcile, reply, lastPlan } = own;
  const left = withoutWaitingPlan(durablePart(earlier), now);
  return {
    ...left,
    answer,
    handledReconcile,
    reply,
    lastPlan,
    jobs: Math.max(earlier.jobs, own.jobs),
    // That hash was keyed with the earlier object's uid, so it cannot be compared.
    state: left.state && { ...left.state, place: undefined },
    inherited: true,
  };
}

/** Whether the object has those records already. What may be left under the old name has seen no apply since. */
export const isRenamedFrom = (own: Ledger, from: ObjectName, earlier: Ledger | undefined): boolean =>
  own.renamedFrom === keyOf(from) &&
  (!earlier || !isWorthKeeping(earlier) || (Boolean(own.renamedBy) && earlier.lastAttempt?.at === own.lastAttempt?.at));

/** Why the object cannot take over the records of another, which is gone. */
export function renameObstacle(own: Ledger, from: ObjectName, earlier: Ledger | undefined): string | undefined {
  if (!earlier || !isWorthKeeping(earlier)) return `There are no records of ${keyOf(from)} to carry over.`;
  if (earlier.claim?.kind === 'apply')
    return `The last apply of ${keyOf(from)} is not on record yet. Bring that object back until it is.`;
  const [old, fresh] = [knownState(earlier), knownState(own)];
  if (own.lastAttempt) return 'The new object has already applied a plan, and its records would be lost.';
  if (fresh?.empty === false && fresh.lineage !== old?.lineage && !isOldCopy(fresh, earlier))
    return 'The new object has other state of its own, and nigari does not overwrite it.';
  return undefined;
}

/**
 * A restored object still carries its last state command, such as a `state restore`, and the ledger that had the answer
 * is gone. Carried out again, it would overwrite state or clear a hold. A partial plan would keep whole ones
 * from being made.
 */
export function withoutOldCommand(ledger: Ledger, object: Terraform): Ledger {
  const open = openCommand({ object, ledger });
  const message = 'The object has been restored or re-created since that command. If you still mean it, give it again.';
  const { replan: token } = object.requests;
  const answered: Ledger =
    isPartialToken(token) && token !== ledger.answer?.token
      ? { ...ledger, answer: { token, outcome: 'error', message } }
      : ledger;
  return open ? { ...answered, reply: { token: open.token, done: false, message } } : answered;
}

/** For records that may lack the last plans, so that nothing proves the spec's approval unused. */
export const withApprovalSpent = (ledger: Ledger, { spec: { approvePlan } }: Terraform): Ledger =>
  approvePlan?.startsWith('plan-')
    ? { ...ledger, spentApprovals: [...ledger.spentApprovals.slice(-99), approvePlan] }
    : ledger;
