import type { ObjectName } from '../model/objects.ts';
import type { PlannedRun } from '../model/records/run.ts';
import { readyOf, type Status } from '../model/status.ts';
import { approversOf, verdictOn } from '../plan/approval/approval.ts';
import { listSome } from '../plan/describe.ts';
import { samePlan } from '../plan/plan-id.ts';
import { UserError } from '../support/errors.ts';
import type { Client, CommandWriter, Details } from './client.ts';
import { countedLedger, waitingRun } from './details.ts';

export type Approvals = NonNullable<Status['approvals']>;

/** Whether a plan waits for approval, and would be applied once it has that. */
export function isApprovable(details: Details): boolean {
  const run = waitingRun(details);
  if (!run || details.resource.status?.plan?.isBlocked) return false;
  return verdictOn(run, details.object.spec, details.ledger, details.approval).type === 'waiting';
}

/** Who has approved the waiting plan, where a number of people have to. */
export function approvalsOf(details: Details): Approvals | undefined {
  const run = waitingRun(details);
  const required = run?.plan.guardrails?.approvals;
  return run && required ? { required, by: approversOf(run, details.ledger, details.approval) } : undefined;
}

export const blocked = ({ name }: ObjectName, why: string) =>
  new UserError(`${name} is blocked, so its plan cannot be approved until that is corrected. ${why}`);

/** The waiting run, if the ID is its plan's and that plan may be approved. With `command`, a refusal says what to type. */
export async function runToApprove(client: Client, details: Details, id: string | undefined, command?: CommandWriter) {
  const { object, resource, ledger } = details;
  const { name } = object;
  const run = waitingRun(details);
  if (!run)
    throw new UserError(`${name} has no plan waiting for approval. Its status: ${readyOf(resource.status)?.message}`);

  const verdict = verdictOn(run, object.spec, ledger);
  if (verdict.type === 'never') {
    const cause = verdict.because === 'planOnly' ? 'spec.planOnly is set' : 'spec.approvePlan is "disable"';
    throw new UserError(`${name} applies nothing while ${cause}.`);
  }
  if (verdict.type === 'denied') throw new UserError(`${run.plan.id} cannot be applied.\n${verdict.message}`);
  if (resource.status?.plan?.isBlocked) {
    const since = (await client.attended(object))
      ? ''
      : '\nThe last "nigari run" found this. If it is corrected, run that again.';
    throw blocked(object, `${readyOf(resource.status)?.message}${since}`);
  }
  const changed = await client.changedSince(object, run);
  if (changed.length) {
    const next = command ? ` Get the new plan and its ID with: ${command('replan', object)}` : '';
    throw new UserError(`The plan is stale. Changed since: ${listSome(changed, 5)}.${next}`);
  }
  if (id !== run.plan.id) {
    const fault = id === undefined ? "Give the plan's ID, or a manifest with -f." : 'That ID is stale or unknown.';
    const next = command
      ? `\nRead it:    ${command('show plan', object)}\nApprove it: ${command('approve', object, run.plan.id)}`
      : '';
    throw new UserError(`${fault} The waiting plan is ${run.plan.id}.${next}`);
  }
  return run;
}

/** `uncounted` says why the approval changes nothing, if that is so. */
export async function approveRun(client: Client, details: Details, run: PlannedRun) {
  const { number, plan } = run;
  const approval = await client.approve(details.object, { run: number, planId: plan.id, planHash: plan.file.hash });
  // Somebody else may have approved meanwhile. If the apply has begun already, nothing waits any more.
  const now = await client.get(details.object);
  const counted = { ...details, ledger: countedLedger(details), approval };
  const approvals = now?.ledger.run?.number === number ? approvalsOf(now) : undefined;
  const isRepeated = approversOf(run, details.ledger, details.approval).includes(approval.by);
  return {
    approvedBy: approval.by,
    approvals: approvals ?? approvalsOf(counted),
    uncounted: isRepeated ? `${approval.by} had approved this plan already, and counts once.` : undefined,
  };
}

/** The approvals that somebody may take to hold for the waiting plan, each with the reason why it does not. */
export function uncountedApprovals(details: Details): string[] {
  const { object, ledger, approval } = details;
  const run = waitingRun(details);
  const verdict = run && verdictOn(run, object.spec, ledger, approval);
  if (!run || verdict?.type !== 'waiting') return [];
  const found: string[] = [];
  const earlier = run.heldBy ? run.number - 1 : run.replaces?.run;
  if (approval && approval.run === earlier && !approval.rollout?.cancelled) {
    const why = run.heldBy ? 'it was given before a hook stopped the apply' : `it was for ${approval.planId}`;
    found.push(`The approval by ${approval.by} does not count for this plan: ${why}.`);
  }
  const value = object.spec.approvePlan ?? '';
  const isSpent = ledger.spentApprovals.includes(value) || samePlan(value, ledger.lastAttempt?.planId ?? '');
  if (samePlan(value, run.plan.id))
    found.push('spec.approvePlan names this plan and does not count: it needs approval by a named person.');
  else if (value.startsWith('plan-') && !isSpent)
    found.push(`spec.approvePlan does not count: ${value} is not the ID of this plan.`);
  return found;
}
