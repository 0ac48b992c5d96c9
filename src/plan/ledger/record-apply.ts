// Moves the result of an apply into the ledger.

import type { JobResult } from '../../model/job.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { acceptedAfter } from '../approval/hold.ts';
import { repairsAfter } from '../approval/recurring-drift.ts';
import { cancellationOf, withJob } from '../history/attribution.ts';
import { afterFailedApply } from '../history/repeats.ts';
import { failed, type Recorded, remember, settle, succeeded, superseded } from './outcomes.ts';
import { afterPartialApply } from './partial.ts';

export function recordApply(ledger: Ledger, claim: Claim, { outcome, finishedAt: at, timings }: JobResult): Recorded {
  if (!ledger.run?.plan) throw new Error('An apply ended without a run.');
  const planId = ledger.run.plan.id;
  const run: Run = {
    ...ledger.run,
    ...withJob(ledger.run, claim),
    cancelled: cancellationOf(claim, outcome),
    timings: { ...timings, ...ledger.run.timings },
  };
  const waitsAgain: Run = { ...run, result: 'pending', approval: undefined };
  const spentApprovals = claim.spends ? remember(ledger.spentApprovals, claim.spends, 100) : ledger.spentApprovals;

  switch (outcome.type) {
    case 'applied':
      return {
        ledger: {
          ...(run.partial
            ? afterPartialApply(ledger, outcome)
            : settle(succeeded(ledger, claim, at), claim, at, outcome, 'applied')),
          run: { ...run, result: 'applied', finishedAt: at },
          spentApprovals,
          lastAttempt: { planId, at },
          precededBy: undefined,
          lastApply: {
            planId,
            at,
            revision: run.stamp.revision,
            destroy: run.stamp.destroy,
            partial: run.partial && true,
          },
          afterApply: outcome.afterApply,
          accepted: acceptedAfter(ledger),
          repairs: repairsAfter(ledger, run),
          lastDriftRepairAt: run.cause.kind === 'drift' ? at : ledger.lastDriftRepairAt,
        },
      };
    case 'held': {
      // An approval names a run, so none that was given before the hook failed holds for the new one.
      const held: Run = {
        ...waitsAgain,
        number: run.number + 1,
        hold: [run.hold, outcome.message].filter(Boolean).join(' '),
        heldBy: [...(run.heldBy ?? []), ...outcome.hooks],
        approvers: undefined,
        approvals: undefined,
        apply: undefined,
      };
      return { ledger: { ...ledger, run: held, failure: undefined }, retired: superseded(waitsAgain, at) };
    }
    case 'stale': {
      // A plan that goes stale again and again is a failure, with its back-off.
      const problem = { reason: 'TFExecApplyFailed' as const, message: outcome.message };
      const counted = { ...ledger, failure: undefined, failures: ledger.failures + 1 };
      const next = ledger.failures > 1 ? failed(ledger, claim, at, problem) : counted;
      return { ledger: { ...next, run: { ...waitsAgain, stale: true, whyStale: outcome.message } } };
    }
    case 'failed': {
      const next = failed(ledger, claim, at, outcome);
      if (!outcome.began) return { ledger: { ...next, run: waitsAgain } };
      const { reason, message } = outcome;
      return {
        ledger: {
          ...next,
          ...afterFailedApply(ledger, { ...run, result: 'failed', error: { reason, message }, finishedAt: at }),
          spentApprovals,
          lastAttempt: { planId, at, error: message },
          precededBy: undefined,
          disturbed: true,
        },
      };
    }
    default:
      throw new Error(`An apply job cannot end as "${outcome.type}".`);
  }
}
