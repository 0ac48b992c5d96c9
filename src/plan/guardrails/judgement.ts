// What the controller adds to the verdicts that a runner has given a plan.

import type { Judgement } from '../../model/guardrails.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import { newerParts } from '../fingerprint.ts';

/** A runner of an earlier release may ignore guardrails or hooks. Its plan is denied, so that it cannot bypass them. */
export function judged(plan: SavedPlan, claim: Claim, ledger: Ledger): SavedPlan {
  const { guardrails } = claim;
  const ignored = newerParts.filter((part) => part in claim.stamp.parts && !plan.honoured?.includes(part));
  if (ignored.length) {
    const message = `The runner has ignored ${ignored.join(' and ')}. Its image needs a newer nigari.`;
    return { ...plan, guardrails: { ...guardrails, verdicts: [{ name: 'runner', action: 'deny', message }] } };
  }
  if (!guardrails) return plan;
  if (plan.guardrails && plan.guardrails.key === guardrails.key)
    return { ...plan, guardrails: withDriftHeld(plan.guardrails, claim, ledger) };
  const message = 'The runner did not check the guardrails. Its image needs a newer nigari.';
  return { ...plan, guardrails: { ...guardrails, verdicts: [{ name: 'guardrails', action: 'deny', message }] } };
}

/** The runner holds only what it can tell is a repair of drift. Under unchanged inputs, every change is one. */
function withDriftHeld(
  judgement: Judgement,
  { holdDrift, cause, stamp }: Claim,
  { baseline, inForce }: Ledger,
): Judgement {
  const isLeftOver = cause.kind === 'retry' || cause.kind === 'rest';
  const unchanged = baseline && (inForce ?? baseline).stamp.fingerprint === stamp.fingerprint;
  const repairs = cause.kind === 'drift' || (isLeftOver && unchanged);
  if (!holdDrift || !repairs || judgement.verdicts.some(({ name }) => name === 'holdDrift')) return judgement;
  const verdict = { name: 'holdDrift', action: 'hold', message: 'It repairs drift: no input has changed.' } as const;
  return { ...judgement, verdicts: [...judgement.verdicts, verdict] };
}
