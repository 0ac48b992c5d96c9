// What the result of a plan and of an apply change in the ledger alike.
import type { Outcome } from '../../model/job.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { stillHidden } from './hidden-outputs.ts';

/** The new ledger, and the run that it no longer holds. */
export interface Recorded {
  ledger: Ledger;
  retired?: Run;
}

export type Of<T extends Outcome['type']> = Extract<Outcome, { type: T }>;

export const remember = (list: string[], item: string, limit: number) =>
  [...list.filter((old) => old !== item), item].slice(-limit);

/** A run whose plan no longer waits stays as it is. */
export const superseded = (run: Run | undefined, at: number): Run | undefined =>
  run?.result === 'pending' ? { ...run, result: 'superseded', finishedAt: at } : run;

export const succeeded = (ledger: Ledger, claim: Claim, at: number): Ledger => ({
  ...ledger,
  failure: undefined,
  checked: { job: claim.number, at, fingerprint: claim.stamp.fingerprint, generation: claim.generation },
});

export function failed(
  ledger: Ledger,
  { kind, stamp, credentials, generation, number }: Claim,
  at: number,
  { reason, message, lockId, lasting, unparsable }: Omit<Of<'failed'>, 'type' | 'began'>,
): Ledger {
  const failure = {
    reason,
    message,
    lockId,
    lasting,
    unparsable,
    kind,
    fingerprint: stamp.fingerprint,
    credentials,
    generation,
    job: number,
    at,
  };
  return { ...ledger, failure, failures: ledger.failures + 1 };
}

export function settle(
  ledger: Ledger,
  claim: Claim,
  at: number,
  { lineage, outputs, inventory, resources }: Of<'applied' | 'no-changes'>,
  how: NonNullable<Ledger['baseline']>['how'],
): Ledger {
  const { stamp } = claim;
  return {
    ...ledger,
    baseline: { stamp, at, how, lineage, versions: ledger.versions },
    outputs,
    stateOutputs: undefined,
    hiddenOutputs: stillHidden(ledger, claim),
    inventory,
    resources,
    repairs: undefined,
    failures: 0,
    disturbed: undefined,
    incomplete: undefined,
    streak: undefined,
    imports: undefined,
    inherited: undefined,
    restoredBehind: undefined,
    onlyTargeted: ('targets' in stamp.parts && (!ledger.baseline || ledger.onlyTargeted)) || undefined,
  };
}
