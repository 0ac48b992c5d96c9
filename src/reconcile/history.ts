// The writes that the record of a run needs before an action takes effect.
import type { Terraform } from '../model/objects.ts';
import type { Claim, Ledger } from '../model/records/ledger.ts';
import { withCancelRequest } from '../plan/history/attribution.ts';
import { endedApply } from '../plan/history/retention.ts';
import type { Observed } from './observe.ts';
import type { Home } from './ports.ts';

/** Who asked goes into the claim first, so that whoever records the job's result has it. */
export async function cancelJob({ records, runners }: Home, { facts: { object, ledger }, version }: Observed) {
  const noted = withCancelRequest(ledger, object, Date.now());
  if (noted !== ledger && !(await records.commit(object, version, noted))) return;
  if (ledger.claim) await runners.cancel(object, ledger.claim);
}

/** It comes before the commit of `ledger`, so that no kill leaves a recorded apply that the archive will never get. */
export async function noteEndedApply({ archive }: Home, object: Terraform, claim: Claim, { run }: Ledger) {
  if (claim.kind === 'apply' && run && endedApply(run)) await archive?.add(object, run);
}
