import type { Claim } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';

/** Far less than the life of any token, and more than it takes to hand a plan to a runner. */
const momentMs = 60_000;

/**
 * Whether the plan file has waited before its apply, however briefly: for a person, for an edit of the spec, or for
 * anything else that takes more than a moment. One that was made again after its approval has not.
 */
export function hasWaited({ made, plan }: Run, apply: Claim, approvedHash: string | undefined): boolean {
  if (!made || made.generation !== apply.generation || Math.abs(apply.startedAt - made.at) > momentMs) return true;
  return approvedHash === plan?.file.hash;
}
