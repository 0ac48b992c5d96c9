// A partial plan says nothing about the rest of the module, so it never makes an object ready.

import type { JobResult } from '../../model/job.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import { type Of, superseded } from './outcomes.ts';

/**
 * The ledger after a partial plan that has no changes or has failed, or nothing for any other job. A request for one
 * only gets its answer. If the check of one that waits finds nothing left to do, a whole plan follows.
 */
export function afterFruitlessPartial(
  before: Ledger,
  ledger: Ledger,
  claim: Claim,
  result: JobResult,
): Ledger | undefined {
  const { type } = result.outcome;
  if (!claim.partial || (type !== 'no-changes' && type !== 'failed')) return undefined;
  const unchanged = { ...ledger, inForce: before.inForce, failures: before.failures };
  if (claim.requests.replan) return unchanged;
  if (type === 'failed') return undefined;
  return { ...unchanged, run: superseded(ledger.run, result.finishedAt), checked: undefined, failure: undefined };
}

/** The baseline stays as it was, and a whole plan follows. */
export const afterPartialApply = (ledger: Ledger, { outputs, inventory, resources }: Of<'applied'>): Ledger => ({
  ...ledger,
  outputs,
  stateOutputs: undefined,
  inventory,
  resources,
  incomplete: true,
  streak: undefined,
  checked: undefined,
  failure: undefined,
  failures: 0,
});
