import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { Approval, GivenApproval, PlannedRun, Run } from '../../model/records/run.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { describeVerdict } from '../describe.ts';
import { namesPlanOf, rolloutApprovals, withRolloutApproval } from '../downstream/rollout.ts';
import { withApprovalNoted } from '../history/attribution.ts';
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

const waiting = (stale = false): Verdict => ({ type: 'waiting', stale });
const bySpec: Approval = { by: 'spec.approvePlan', via: 'spec' };

/** Whether a pending plan may be applied, and who has approved it. */
export function verdictOn(run: PlannedRun, spec: TerraformSpec, ledger: Ledger, given?: GivenApproval): Verdict {
  const because = neverApplies(spec);
  if (because) return { type: 'never', because };
  const { verdicts = [], approvals: required = 0 } = run.plan.guardrails ?? {};
  const denials = verdicts.filter(({ action }) => action === 'deny');
  if (denials.length) return { type: 'denied', message: denials.map(describeVerdict).join('\n') };

  const people = approversOf(run, ledger, given);
  if (people.length >= Math.max(required, 1)) {
    const via = rolloutApprovals(run, ledger).length ? 'rollout' : 'command';
    return { type: 'approved', approval: { by: people.join(', '), via } };
  }
  // The guardrails ask for approvals by named people, and `approvePlan` does not record who set it, so it cannot count.
  // A merge does name its author, and is enough where one approval is required. It is never added to others: a forge's
  // account cannot be matched with a cluster's user, so one person could be counted twice.
  const mergeIsEnough = required === 1 && spec.approvePlan === 'merged';
  if ((required && !mergeIsEnough) || run.heldBy) return waiting();

  const value = spec.approvePlan ?? '';
  if (samePlan(value, run.plan.id) && !needsCommand(ledger)) {
    // The ID of a first plan comes back if the object is renamed, so its use has to be remembered.
    return { type: 'approved', approval: bySpec, spends: ledger.lastAttempt ? undefined : value };
  }
  return needsExactId(run, spec, ledger) ? waiting(value.startsWith('plan-')) : verdictWithoutId(run, spec, ledger);
}

function needsExactId(run: PlannedRun, spec: TerraformSpec, ledger: Ledger): boolean {
  const heldByGuardrail = run.plan.guardrails?.verdicts?.some(({ action }) => action === 'hold');
  // Recurring drift is held too, except under `force`, which asks for an apply at every interval.
  const recurs = run.recurs && !spec.force;
  return Boolean(holdsOn(run, ledger).length || ledger.strayed || heldByGuardrail || recurs);
}

/** The ways of approving that do not name the plan exactly: `auto`, `force`, a merge, and tofu-controller's IDs. */
function verdictWithoutId(run: PlannedRun, spec: TerraformSpec, ledger: Ledger): Verdict {
  const value = spec.approvePlan ?? '';
  if (value === 'auto') return { type: 'approved', approval: { by: 'auto', via: 'auto' } };
  if (spec.force && !run.plan.guardrails?.approvals)
    return { type: 'approved', approval: { by: 'spec.force', via: 'auto' } };
  if (value === 'merged') {
    const by = run.merge?.by && `${run.merge.by}, by merging pull request ${run.merge.pull}`;
    return by ? { type: 'approved', approval: { by, via: 'merge' } } : waiting();
  }
  if (namesRevision(value, run) && !ledger.spentApprovals.includes(value))
    return { type: 'approved', approval: bySpec, spends: value };
  return waiting(value !== '');
}

/** Whether the value is upstream's ID, or a prefix of it, for a revision whose first plan this is. */
const namesRevision = (value: string, run: Run): boolean =>
  value.startsWith('plan-') && run.firstFor.some((revision) => upstreamPlanId(revision).startsWith(value));

const covers = (given: GivenApproval, run: PlannedRun): boolean => !given.rollout && namesPlanOf(given, run);

const namedBy = (run: PlannedRun, given: GivenApproval | undefined): string[] => [
  ...new Set([...(run.approvers ?? []), ...(given && covers(given, run) ? [given.by] : [])]),
];

export const approversOf = (run: PlannedRun, ledger: Ledger, given: GivenApproval | undefined): string[] => [
  ...new Set([...rolloutApprovals(run, ledger).map(({ by }) => by), ...namedBy(run, given)]),
];

/**
 * An object has room for one given approval, so each is copied into the run as it comes: for the record, and to be
 * counted where several are required. It returns the same ledger if there is nothing to copy.
 */
export function withApprover(ledger: Ledger, given: GivenApproval | undefined, now?: number): Ledger {
  if (given?.rollout) return withRolloutApproval(ledger, given, now);
  const run = pendingRun(ledger);
  if (!run || !given || !covers(given, run)) return ledger;
  const noted = withApprovalNoted(run, given, now);
  const counts = (run.plan.guardrails?.approvals ?? 0) >= 2 && !run.approvers?.includes(given.by);
  if (counts) return { ...ledger, run: { ...noted, approvers: namedBy(run, given) } };
  return noted === run ? ledger : { ...ledger, run: noted };
}
