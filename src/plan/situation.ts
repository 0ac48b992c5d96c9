import type { JobResult } from '../model/job.ts';
import type { Problem } from '../model/problem.ts';
import { type Claim, type Ledger, pendingRun, type RecordedFailure } from '../model/records/ledger.ts';
import type { Stamp } from '../model/records/plan.ts';
import type { PlannedRun } from '../model/records/run.ts';
import { setNameOf } from '../model/sets.ts';
import { neverApplies, type Verdict, verdictOn } from './approval/approval.ts';
import { awaitsRealPlan } from './downstream/rollout.ts';
import type { Facts } from './facts.ts';

/** Where an object stands, leaving aside time, requests, suspension and any running job. */
export type Situation =
  | { type: 'blocked'; problem: Problem }
  | { type: 'fetching' }
  /** No recorded plan or failure is for the current inputs. */
  | { type: 'unplanned'; stamp: Stamp }
  | { type: 'failed'; stamp: Stamp; failure: RecordedFailure }
  | Pending
  | { type: 'settled'; stamp: Stamp };

export interface Pending {
  type: 'pending';
  stamp: Stamp;
  run: PlannedRun;
  verdict: Verdict;
}

export const situationOf = (facts: Facts): Situation => situationWith(facts, true);

/** Where it stands against the current outputs of a dependency that is not ready, if a person may act on that. */
export const hotfixSituation = (facts: Facts): Situation | undefined =>
  facts.dependencies.allowsHotfix ? situationWith(facts, false) : undefined;

function situationWith(facts: Facts, isItsTurn: boolean): Situation {
  const { object, inputs, dependencies, ledger } = facts;
  // In a terminating namespace, the dependants cannot be destroyed either.
  if (object.deletion?.dependants.length && object.problem?.reason !== 'NamespaceTerminating') {
    const message = `Deletion waits for the objects that depend on it: ${object.deletion.dependants.join(', ')}`;
    return { type: 'blocked', problem: { reason: 'DeletionBlockedByDependantsReason', message } };
  }
  if (object.problem) return { type: 'blocked', problem: object.problem };
  if (dependencies.blocked && isItsTurn) return { type: 'blocked', problem: dependencies.blocked };
  if (inputs.state === 'failed') return { type: 'blocked', problem: inputs };
  if (inputs.state === 'fetching') return { type: 'fetching' };

  const { stamp } = inputs;
  const { failure } = ledger;
  if (failure) {
    return failure.fingerprint === stamp.fingerprint
      ? { type: 'failed', stamp, failure }
      : { type: 'unplanned', stamp };
  }
  if (ledger.checked?.fingerprint !== stamp.fingerprint || (isItsTurn && awaitsRealPlan(ledger)))
    return { type: 'unplanned', stamp };
  if (!pendingRun(ledger)) {
    const incomplete = facts.outputs.state === 'lost' || (object.spec.enableInventory && !ledger.inventory);
    return { type: incomplete ? 'unplanned' : 'settled', stamp };
  }
  return usablePlan(facts, stamp) ?? { type: 'unplanned', stamp };
}

/** The pending plan, if it was made from these inputs and can still be applied. */
export function usablePlan({ ledger, object, approval, planStored }: Facts, stamp: Stamp): Pending | undefined {
  const run = pendingRun(ledger);
  if (!run || run.stale || !planStored || run.stamp.fingerprint !== stamp.fingerprint) return undefined;
  return { type: 'pending', stamp, run, verdict: verdictOn(run, object.spec, ledger, approval) };
}

/** The claimed job's result, once there is one. */
export function endedJob({ ledger: { claim }, job }: Facts): { claim: Claim; result: JobResult } | undefined {
  return claim && job?.state === 'ended' ? { claim, result: job.result } : undefined;
}

/** The ledger after state, or what is known of it, has changed: nothing that was planned before counts. */
export const toPlanAgain = (ledger: Ledger): Ledger => ({
  ...ledger,
  checked: undefined,
  failure: undefined,
  failures: 0,
  run: ledger.run?.result === 'pending' ? { ...ledger.run, stale: true } : ledger.run,
});

/** Whether a deleted object has resources of its own that have to be destroyed first. */
export function mustDestroy({ object, ledger }: Pick<Facts, 'object' | 'ledger'>): boolean {
  if (!object.spec.destroyResourcesOnDeletion || setNameOf(object) !== undefined) return false;
  // An object that only ever watched state which matched its code does not own what is in it.
  const adopted = ledger.baseline && !neverApplies(object.spec);
  return Boolean(ledger.lastAttempt || adopted || object.deletion?.hadResources);
}

export function mayRelease(facts: Facts): boolean {
  const { object, ledger } = facts;
  if (!object.deletion || object.deletion.dependants.length || (ledger.claim && ledger.claim.kind !== 'plan'))
    return false;
  if (!mustDestroy(facts)) return true;
  const situation = situationOf(facts);
  return situation.type === 'settled' && situation.stamp.destroy;
}
