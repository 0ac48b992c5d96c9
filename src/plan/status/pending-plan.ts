// The Ready condition of an object whose plan waits.

import { mockVerdict } from '../../model/inputs/terragrunt.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import type { ConditionState } from '../../model/status.ts';
import { approversOf, needsCommand } from '../approval/approval.ts';
import { holdsOn } from '../approval/hold.ts';
import { repairLimit } from '../approval/recurring-drift.ts';
import {
  approveCommand,
  describeChanges,
  describePartial,
  describeVerdict,
  listSome,
  partialNote,
} from '../describe.ts';
import type { Facts } from '../facts.ts';
import type { Closed } from '../guardrails/windows.ts';
import { driftCause } from '../ownership/shared.ts';
import type { Pending } from '../situation.ts';
import { leftSharedState } from '../state/state-check.ts';
import { describeNextWindow, nextWindowOf } from './next-window.ts';

export function pendingReading(pending: Pending, facts: Facts): ConditionState {
  const { run, verdict } = pending;
  if (verdict.type === 'denied')
    return {
      status: 'False',
      reason: run.plan.guardrails?.verdicts.some(({ name }) => name === mockVerdict)
        ? 'DependencyNotReady'
        : 'GuardrailDenied',
      message: `${run.plan.id} cannot be applied.\n${verdict.message}`,
    };

  const next = nextStep(pending, facts);
  const { dependants: first = [] } = facts;
  const generated = [
    next ? `Plan generated: ${next}` : 'Plan generated',
    ...(verdict.type === 'waiting' && facts.closed
      ? [`Once it is approved, it waits for a window. ${nextWindow(facts.closed)}`]
      : []),
    ...(run.partial ? [describePartial(run.partial)] : []),
    ...(run.partial?.targets.length ? [] : partialNote(facts.object.spec)),
    ...(first.length
      ? [`It is not applied until its dependants are destroyed or deleted: ${listSome(first, 5)}.`]
      : []),
    ...notesOn(run.plan),
  ].join('\n');
  const { strayed } = facts.ledger;
  if (strayed) {
    // The usual advice is to move the state, and the hold says why not to.
    const advice = leftSharedState(facts.ledger) ? [] : [strayed.message];
    return { status: 'False', reason: 'StateChanged', message: [...advice, generated].join('\n') };
  }
  if (run.cause.kind !== 'drift') {
    const reason = verdict.type === 'approved' && facts.closed ? 'OutsideWindow' : 'TerraformPlannedWithChanges';
    return { status: 'Unknown', reason, message: generated };
  }
  const recurring = run.recurs
    ? ` Recurring drift: it comes back after each repair, ${repairLimit} times or more in a row. Find what undoes it, or list it in spec.guardrails.ignoreDrift.`
    : '';
  const message = `Drift detected: ${describeChanges(run.plan.summary)}.${driftCause(facts.ledger.shared)}${recurring} ${generated}`;
  return { status: 'False', reason: 'DriftDetected', message };
}

const nextWindow = (closed: Closed) => describeNextWindow(nextWindowOf(closed));

function nextStep({ run, verdict }: Pending, { object, ledger, approval, closed }: Facts): string {
  if (verdict.type === 'never') {
    return verdict.because === 'planOnly'
      ? 'This object is in the plan only mode.'
      : 'approvePlan is "disable", so nothing is applied.';
  }
  if (verdict.type !== 'waiting') return closed ? `It is approved, and waits for a window. ${nextWindow(closed)}` : '';

  const wanted = run.plan.guardrails?.approvals;
  const people = approversOf(run, ledger, approval);
  const holds = holdsOn(run, ledger);
  const bySpec = needsCommand(ledger)
    ? `approvePlan cannot approve it, since another object has used the ID ${run.plan.id}.`
    : `set approvePlan: "${run.plan.id}" to approve this plan.`;
  const sentences = [
    wanted
      ? `it has ${people.length} of ${wanted} approvals${people.length ? ` (${people.join(', ')})` : ''}. To give one: ${approveCommand(object, run.plan.id)}`
      : run.heldBy
        ? 'a hook has stopped its apply.'
        : bySpec,
    verdict.stale &&
      !needsCommand(ledger) &&
      'The current approvePlan value is stale or unknown, and approves nothing.',
    ledger.rollout?.ended === 'superseded' &&
      ledger.rollout.run?.number === run.number - 1 &&
      `It has replaced the plan that ${ledger.rollout.id} approved.`,
    ...holds,
    holds.length && !wanted && `To apply the plan all the same, run "${approveCommand(object, run.plan.id)}".`,
  ];
  if (object.spec.approvePlan === 'merged' && !run.merge?.by) {
    const differences = (run.merge?.differences ?? []).map((text) => `${text}.`);
    sentences.push(
      run.merge
        ? `Its changes are not those last shown on pull request ${run.merge.pull}.`
        : 'No merged pull request has shown these changes.',
      ...differences,
    );
  }
  return sentences.filter(Boolean).join(' ');
}

const notesOn = ({ guardrails, remote }: SavedPlan): string[] => [
  ...(guardrails?.verdicts ?? []).map(describeVerdict),
  ...(remote?.url ? [`Remote run: ${remote.url}`] : []),
  ...(remote?.saved === false
    ? ['The service cannot save this plan: it is made again before the apply, and must have the same ID.']
    : []),
];
