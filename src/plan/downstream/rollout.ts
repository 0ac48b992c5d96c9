// An object's step in a rollout, from its approval to its end. A step approves one apply at most.

import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { Preview } from '../../model/records/previews.ts';
import type { RolloutStep, ShownPreview, StepEnding } from '../../model/records/rollout.ts';
import type { GivenApproval, PlannedRun, Run } from '../../model/records/run.ts';
import { listSome } from '../describe.ts';
import { differing, isOutputsPart } from '../fingerprint.ts';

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
  const open = openStep(ledger);
  const run = pendingRun(ledger);
  const preview = given.run ? undefined : shownBy(ledger.downstream, given.planId);
  // Those who have approved the very same in an earlier rollout still count, for as long as that one would have.
  const isSame = preview
    ? preview.expected.hash === open?.preview?.expected.hash
    : given.run > 0 && run && rolloutApprovals(run, ledger).length > 0;
  const earlier =
    open && isSame
      ? open.approvals.filter(({ by }) => by !== given.by).map((each) => ({ rollout: open.id, ...each }))
      : [];
  const step: RolloutStep = {
    id,
    after: lastRollout(ledger),
    approvals: [...earlier, { by: given.by, at: now }],
    openedAt: Math.min(given.at ?? now, now, open && earlier.length ? open.openedAt : now),
  };
  if (!given.run) return { ...ledger, rollout: { ...step, preview } };
  if (!run || !namesPlanOf(given, run)) return { ...ledger, rollout: { ...step, ended: 'superseded' } };
  const covered = { number: run.number, hold: run.hold, guardrails: holdsIn(run.plan) };
  return { ...ledger, run: { ...run, rollout: id }, rollout: { ...step, run: covered } };
}

/** The one place for a given approval now holds a rollout's, and those of `nigari approve` must not be lost with that. */
function keepingApprovers(ledger: Ledger): Ledger {
  const run = pendingRun(ledger);
  const approvers = [...new Set([...(run?.approvers ?? []), ...(run?.approvals ?? []).map(({ by }) => by)])];
  return run && approvers.length > (run.approvers?.length ?? 0) ? { ...ledger, run: { ...run, approvers } } : ledger;
}

function withCancellation(ledger: Ledger, given: GivenApproval, id: string, now: number): Ledger {
  const step = ledger.rollout;
  if (step?.id === id) return withStepEnded(ledger, 'cancelled');
  if (step?.withdrawn === id) return ledger;
  // The cancellation may have replaced an approval that was not counted yet.
  if (!step || step.ended) return withStepEnded(withNewStep(ledger, given, id, now), 'cancelled');
  const approvals = step.approvals.filter(({ rollout }) => rollout !== id);
  return { ...ledger, rollout: { ...step, approvals, withdrawn: id } };
}

/** Copies what `nigari rollout` has written into the ledger. It is the same ledger if there is nothing new. */
export function withRolloutApproval(before: Ledger, given: GivenApproval, now = given.at ?? 0): Ledger {
  if (!given.rollout) return before;
  const { id, cancelled } = given.rollout;
  const ledger = keepingApprovers(before);
  const step = ledger.rollout;
  if (cancelled) return withCancellation(ledger, given, id, now);
  if (step?.id !== id) return withNewStep(ledger, given, id, now);
  if (step.ended || step.approvals.some(({ by, rollout }) => by === given.by && !rollout)) return ledger;
  const approvals = [...step.approvals.filter(({ by }) => by !== given.by), { by: given.by, at: now }];
  return { ...ledger, rollout: { ...step, approvals } };
}

/** Whether the run is held by something that no rollout's approval covers. */
export const needsOwnId = (run: Run, ledger: Ledger): boolean =>
  Boolean(ledger.conflicts?.length || ledger.strayed || run.heldBy);

/** Those who have approved the run through a rollout. What has come to hold its plan since needs the plan's own ID. */
export function rolloutApprovals(run: Run, ledger: Ledger): RolloutStep['approvals'] {
  const { run: covered, approvals = [] } = openStep(ledger) ?? {};
  if (!covered || covered.number !== run.number || covered.hold !== run.hold) return [];
  const isHeldAnew = holdsIn(run.plan).some((name) => !covered.guardrails.includes(name));
  return isHeldAnew || needsOwnId(run, ledger) ? [] : approvals;
}

/** Whether the object has to be planned for real once its dependencies are ready. */
export function awaitsRealPlan(ledger: Ledger): boolean {
  const step = openStep(ledger);
  const run = pendingRun(ledger);
  // While a partial plan waits, every plan has its scope.
  return Boolean(run?.hotfix || (step && !step.run && !run?.partial));
}

function beyondShown({ parts, open, expected, holds }: ShownPreview, run: PlannedRun): string[] {
  const inputs = differing(parts, run.stamp.parts).filter((name) => !open.includes(name) && !isOutputsPart(name));
  const compared = run.compared?.find((each) => each.expected === expected.hash);
  return [
    ...(compared?.differences ?? ['The runner has not compared the two']),
    ...(inputs.length ? [`Changed inputs: ${listSome(inputs, 8)}`] : []),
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
    return {
      ...ledger,
      run: { ...run, rollout: step.id },
      rollout: { ...step, run: { number: run.number, guardrails: holdsIn(run.plan) } },
    };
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
