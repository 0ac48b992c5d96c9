import type { JobResult } from '../../model/job.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';

/** The `check` blocks that fail after a job. A partial plan or apply has not evaluated them all. */
export function failingAfter({ failing, run }: Ledger, claim: Claim, result: JobResult): Ledger['failing'] {
  const { failedChecks: checks, finishedAt } = result;
  if (!checks || claim.partial || (claim.kind === 'apply' && run?.partial)) return failing;
  if (!checks.length) return undefined;
  const failedBefore = ({ address }: { address: string }) => failing?.checks.some((old) => old.address === address);
  return { checks, since: failing && checks.every(failedBefore) ? failing.since : finishedAt };
}
