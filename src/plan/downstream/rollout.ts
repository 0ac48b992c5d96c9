// An object's step in a rollout, from its approval to its end. A step approves one apply at most.

import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { Preview } from '../../model/records/previews.ts';
import type { RolloutStep, ShownPreview, StepEnding } from '../../model/records/rollout.ts';
import type { GivenApproval, PlannedRun, Run } from '../../model/records/run.ts';
import { listSome } from '../describe.ts';
import { isOutputsPart } from '../fingerprint.ts';

/** A step that has not had its turn by then approves nothing. */
const validityMs = 7 * 86_400_000;

export const openStep = ({ rollout }: Ledger): RolloutStep | undefined => (rollout?.ended ? undefined : rollout);

/** What the object adds to the ID of a rollout, besides its plan or preview. */
export const lastRollout = ({ rollout }: Ledger): string | undefined => (rollout?.ended ? rollout.id : rollout?.after);

/** It is the same ledger if no step is open. */
export function withStepEnded(ledger: Ledger, ended: StepEnding): Ledger {
  const step = openStep(ledger);
  return step ? { ...ledger, rollout: { ...step, preview: undefined, ended } } : ledger;
}

/** The dependants' previews took this step's apply for granted, so their steps end with it. */
export const hasLapsed = (step: RolloutStep | undefined): step is RolloutStep =>
  step?.ended !== undefined && !['applied', 'unchanged', 'stopped'].includes(step.ended);

const holdsIn = ({ guardrails }: Partial<Pick<PlannedRun['plan'], 'guardrails'>> = {}): string[] =>
  (guardrails?.verdicts ?? []).flatMap(({ name, action }) => (action === 'hold' ? name : []));

function shownBy(preview: Preview | undefined, id: string): ShownPreview | undefined {
  if (preview?.id !== id || !preview.expected) return undefined;
  const { expected, parts = {}, open = [], plan } = preview;
  return { expected, parts, open, holds: holdsIn(plan) };
}

export const namesPlanOf = (given: GivenApproval, run: PlannedRun): boolean =>
  given.run === run.number &&
  given.planId === run.plan.id &&
  [run.plan.file.hash, ...run.earlierHashes].includes(given.planHash);

function withNewStep(ledger: Ledger, given: GivenApproval, id: string, now: number): Ledger {
  const step: RolloutStep = {
    id,
    after: lastRollout(ledger),
    approvals: [{ by: given.by, at: now }],
    openedAt: Math.min(given.at ?? now, now),
  };
  if (!given.run) return { ...ledger, rollout: { ...step, preview: shownBy(ledger.downstream, given.planId) } };
  const run = pendingRun(ledger);
  if (!run || !namesPlanOf(given, run)) return { ...ledger, rollout: { ...step, ended: 'superseded' } };
  // Those who have approved this very plan in an earlier rollout still count.
  const earlier = rolloutApprovals(run, ledger).filter(({ by }) => by !== given.by);
  return {
    ...ledger,
    run: { ...run, rollout: id },
    rollout: { ...step, approvals: [...earlier, ...step.approvals], run: { number: run.number, hold: run.hold } },
  };
}

/** Copies what `nigari rollout` has written into the ledger. It is the same ledger if there is nothing new. */
export function withRolloutApproval(ledger: Ledger, given: GivenApproval, now = given.at ?? 0): Ledger {
  if (!given.rollout) return ledger;
  const { id, cancelled } = given.rollout;
  const step = ledger.rollout;
  if (step?.id !== id) {
    const opened = withNewStep(ledger, given, id, now);
    return cancelled ? withStepEnded(opened, 'cancelled') : opened;
  }
  if (cancelled) return withStepEnded(ledger, 'cancelled');
  if (step.ended || step.approvals.some(({ by }) => by === given.by)) return ledger;
  return { ...ledger, rollout: { ...step, approvals: [...step.approvals, { by: given.by, at: now }] } };
}

/** Those who have approved the run through a rollout. What has come to hold its plan since needs the plan's own ID. */
export function rolloutApprovals(run: Run, ledger: Ledger): RolloutStep['approvals'] {
  const step = openStep(ledger);
  if (!step?.run || step.run.number !== run.number || step.run.hold !== run.hold) return [];
  return ledger.conflicts?.length || ledger.strayed || run.heldBy ? [] : step.approvals;
}

/** Whether the object has to be planned for real once its dependencies are ready. */
export const awaitsRealPlan = (ledger: Ledger): boolean => Boolean(openStep(ledger) && !openStep(ledger)?.run);

function beyondShown({ parts, open, expected, holds }: ShownPreview, run: PlannedRun): string[] {
  const names = new Set([...Object.keys(parts), ...Object.keys(run.stamp.parts)]);
  const inputs = [...names].filter(
    (name) => !open.includes(name) && !isOutputsPart(name) && parts[name] !== run.stamp.parts[name],
  );
  const compared = run.compared?.find((each) => each.expected === expected.hash);
  return [
    ...(compared?.differences ?? ['The runner has not compared the two']),
    ...(inputs.length ? [`Changed inputs: ${listSome(inputs.sort(), 8)}`] : []),
    ...holdsIn(run.plan).flatMap((name) => (holds.includes(name) ? [] : `The preview was not held by ${name}`)),
  ];
}

/** After a plan that has not failed. `isItsTurn`: it is neither a hotfix nor a partial plan. */
export function afterPlan(ledger: Ledger, isItsTurn: boolean): Ledger {
  const [step, run] = [openStep(ledger), pendingRun(ledger)];
  if (!step || (run && step.run?.number === run.number)) return ledger;
  if (step.run && !step.preview) return withStepEnded(ledger, 'superseded');
  if (!isItsTurn) return { ...ledger, rollout: { ...step, run: undefined } };
  if (!run) return withStepEnded(ledger, 'unchanged');
  const differences = step.preview && beyondShown(step.preview, run);
  if (differences && !differences.length)
    return { ...ledger, run: { ...run, rollout: step.id }, rollout: { ...step, run: { number: run.number } } };
  const why = differences
    ? `its plan differs from the preview. ${differences.join('. ')}.`
    : 'it could not be previewed, so nobody has seen this plan yet.';
  const hold = [run.hold, `The rollout ${step.id} has stopped here: ${why}`].filter(Boolean).join(' ');
  return withStepEnded({ ...ledger, run: { ...run, rollout: step.id, hold } }, 'stopped');
}

/** After an apply that has begun. A hotfix before the step's turn does not end it. */
export function afterApply(ledger: Ledger): Ledger {
  const { run } = ledger;
  if (!run || !openStep(ledger)?.run || run.result === 'pending') return ledger;
  return withStepEnded(ledger, run.result === 'applied' ? 'applied' : 'failed');
}

export const stepExpiresAt = (ledger: Ledger): number | undefined => {
  const step = openStep(ledger);
  return step && step.openedAt + validityMs;
};

/** Ends a step that can no longer have its turn. `lapsed` is as in the facts of its dependencies. */
export function withoutOutdatedStep(ledger: Ledger, lapsed: string[] = [], now = 0): Ledger {
  const step = openStep(ledger);
  if (!step) return ledger;
  if (lapsed.includes(step.id)) return withStepEnded(ledger, 'lapsed');
  const { run } = ledger;
  const isLive = run?.number === step.run?.number && (run?.result === 'pending' || run?.result === 'applying');
  if (step.run && !step.preview && !isLive) return withStepEnded(ledger, 'superseded');
  return now >= step.openedAt + validityMs ? withStepEnded(ledger, 'expired') : ledger;
}
