import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { Approval, GivenApproval, PlannedRun, Run } from '../../model/records/run.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { describeVerdict } from '../describe.ts';
import { samePlan, upstreamPlanId } from '../plan-id.ts';
import { holdsOn } from './hold.ts';

export type Verdict =
  /** `spends` is a value that could match another plan, and has to be remembered once it is used. */
  | { type: 'approved'; approval: Approval; spends?: string }
  /** `stale`: approvePlan holds a value that does not approve this plan. */
  | { type: 'waiting'; stale: boolean }
  | { type: 'denied'; message: string }
  | { type: 'never'; because: 'planOnly' | 'disable' };

export function neverApplies(spec: TerraformSpec): 'planOnly' | 'disable' | undefined {
  if (spec.planOnly) return 'planOnly';
  return spec.approvePlan === 'disable' ? 'disable' : undefined;
}

/** Whether only `nigari approve` can approve the waiting plan, since another object has used its ID. */
export const needsCommand = ({ conflicts = [] }: Ledger): boolean => conflicts.some(({ approvalUsed }) => approvalUsed);

/** Whether a pending plan may be applied, and on whose word. */
export function verdictOn(run: PlannedRun, spec: TerraformSpec, ledger: Ledger, given?: GivenApproval): Verdict {
  const because = neverApplies(spec);
  if (because) return { type: 'never', because };
  const { verdicts = [], approvals = 0 } = run.plan.guardrails ?? {};
  const denials = verdicts.filter(({ action }) => action === 'deny');
  if (denials.length) return { type: 'denied', message: denials.map(describeVerdict).join('\n') };
  const people = approversOf(run, given);
  if (people.length >= Math.max(approvals, 1))
    return { type: 'approved', approval: { by: people.join(', '), via: 'command' } };
  // A value in the spec is nobody's word. A merge is one person's, who may be any of the others under another name.
  if (approvals > 1 || (approvals && spec.approvePlan !== 'merged')) return { type: 'waiting', stale: false };

  const value = spec.approvePlan ?? '';
  const bySpec: Approval = { by: 'spec.approvePlan', via: 'spec' };
  if (samePlan(value, run.plan.id) && !needsCommand(ledger)) {
    // The ID of a first plan comes back if the object is renamed, so it has to be remembered.
    return { type: 'approved', approval: bySpec, spends: ledger.lastAttempt ? undefined : value };
  }
  const held = holdsOn(run, ledger).length || ledger.strayed || verdicts.some(({ action }) => action === 'hold');
  // `force` is how a module that never settles asks to be applied at every interval.
  if (held || (run.recurs && !spec.force)) return { type: 'waiting', stale: value.startsWith('plan-') };
  if (value === 'auto' || (spec.force && !approvals)) {
    return { type: 'approved', approval: { by: value === 'auto' ? 'auto' : 'spec.force', via: 'auto' } };
  }
  if (value === 'merged') {
    const by = run.merge?.by && `${run.merge.by}, by merging pull request ${run.merge.pull}`;
    return by ? { type: 'approved', approval: { by, via: 'merge' } } : { type: 'waiting', stale: false };
  }
  if (namesRevision(value, run) && !ledger.spentApprovals.includes(value)) {
    return { type: 'approved', approval: bySpec, spends: value };
  }
  return { type: 'waiting', stale: value !== '' };
}

/** Whether the value is upstream's ID, or a prefix of it, for a revision whose first plan this is. */
const namesRevision = (value: string, run: Run): boolean =>
  value.startsWith('plan-') && run.firstFor.some((revision) => upstreamPlanId(revision).startsWith(value));

const covers = (given: GivenApproval, run: PlannedRun): boolean =>
  given.run === run.number &&
  given.planId === run.plan.id &&
  [run.plan.file.hash, ...run.earlierHashes].includes(given.planHash);

export const approversOf = (run: PlannedRun, given: GivenApproval | undefined): string[] => [
  ...new Set([...(run.approvers ?? []), ...(given && covers(given, run) ? [given.by] : [])]),
];

/**
 * An object has room for one given approval, so where several are required, each is copied into the run as it comes.
 * It returns the same ledger if there is nothing to copy.
 */
export function withApprover(ledger: Ledger, given: GivenApproval | undefined): Ledger {
  const run = pendingRun(ledger);
  if (!run || (run.plan.guardrails?.approvals ?? 0) < 2) return ledger;
  const approvers = approversOf(run, given);
  return approvers.length > (run.approvers?.length ?? 0) ? { ...ledger, run: { ...run, approvers } } : ledger;
}
