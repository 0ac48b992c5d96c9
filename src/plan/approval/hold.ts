// Why a plan needs a person's approval even under `auto`.

import { type Claim, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { SavedPlan, Stamp } from '../../model/records/plan.ts';
import type { Run } from '../../model/records/run.ts';
import { hasVanished, setNameOf } from '../../model/sets.ts';
import { asArgument, listSome } from '../describe.ts';
import type { Facts } from '../facts.ts';

export const destroys = ({ summary: { counts } }: Pick<SavedPlan, 'summary'>): boolean =>
  Boolean(counts.delete || counts.replace);

/** It has never matched its code, nor begun an apply. */
export const isNew = ({ baseline, disturbed }: Ledger): boolean => !baseline && !disturbed;

type Check = (ledger: Ledger, claim: Claim, plan: SavedPlan) => string | undefined;

const stateMissing: Check = ({ baseline, lastApply, inherited, disturbed }, _claim, plan) => {
  // An apply without a baseline was tofu-controller's, or its records are gone.
  const appliedBefore = lastApply ? !lastApply.destroy : inherited && !disturbed;
  if (baseline || !appliedBefore || !plan.state.empty) return undefined;
  return 'It was applied before, but its state is empty, so this may create things twice.';
};

const restoredBehind: Check = (ledger) =>
  ledger.restoredBehind
    ? 'State was restored from a snapshot that is older than the state last seen, so this may create things twice.'
    : undefined;

const inputVanished: Check = ({ baseline }, { stamp }, plan) => {
  const vanished = stamp.absent.filter((name) => baseline && !baseline.stamp.absent.includes(name));
  if (!vanished.length || !destroys(plan) || stamp.destroy) return undefined;
  return `It destroys resources now that ${vanished.join(' and ')} is gone.`;
};

const variableUnset: Check = ({ baseline }, { stamp }, plan) => {
  const isSet = (name: string) =>
    `environment variable ${name}` in stamp.parts || `variable ${name.slice('TF_VAR_'.length)}` in stamp.parts;
  const unset = (baseline?.stamp.passed ?? []).filter((name) => !isSet(name));
  if (!unset.length || stamp.destroy || !(destroys(plan) || plan.summary.counts.update)) return undefined;
  return `It was made without ${listSome(unset, 5)}, which --pass-env gave before. Run the command in a shell that sets it.`;
};

const fileEmptied: Check = (_ledger, { stamp, emptied = [] }, plan) => {
  const onlyOutputs = Object.keys(plan.summary.counts).join() === 'output';
  if (!emptied.length || stamp.destroy || !(destroys(plan) || onlyOutputs)) return undefined;
  const effect = onlyOutputs ? 'changes outputs' : 'destroys resources';
  return `It ${effect} now that ${listSome(emptied, 3)} has become empty.`;
};

const isPartial: Check = (_ledger, { partial }) => partial && 'It is a partial plan, which only its ID approves.';

const failedAfterApply: Check = ({ afterApply = [] }) => {
  const failure = afterApply.find(({ action }) => action === 'hold');
  return failure && `The hook ${failure.name} failed after the last apply.`;
};

/** The holds of a new plan: it is partial, or looks like the result of an accident. */
export const holdsFor = (ledger: Ledger, claim: Claim, plan: SavedPlan): string[] =>
  [isPartial, stateMissing, restoredBehind, inputVanished, variableUnset, fileEmptied, failedAfterApply].flatMap(
    (check) => check(ledger, claim, plan) ?? [],
  );

/** A run that has created its data folder makes only first plans, so it does not hold them. */
export type Exemption = Pick<Facts['demand'], 'newDataFolder'>;

/** Why the waiting plan needs a person because nothing yet shows that the object and its state belong together. */
export function firstPlanHold(
  { object, ledger, demand }: Pick<Facts, 'object' | 'ledger'> & { demand?: Exemption },
  run: { stamp: Pick<Stamp, 'destroy' | 'parts'>; plan: Pick<SavedPlan, 'summary'> } | undefined = pendingRun(ledger),
): string | undefined {
  if (run?.stamp.destroy && hasVanished(object))
    return `Its folder is gone from the source. To keep its resources instead, run "nigari delete ${asArgument(object)}".`;
  // A move is only inferred, and a real one changes nothing.
  if (run && ledger.inherited && ledger.renamedFrom && setNameOf(object) !== undefined)
    return `It has taken over the state of ${ledger.renamedFrom}, and has changes. Check that its folder is that one's, moved.`;
  if (!run || !destroys(run.plan)) return undefined;
  // That destroy is planned from the last inputs in force, which are then those of another object.
  if (object.deletion && ledger.inherited) {
    return 'It destroys what an earlier object made, and this one has not matched its code since it was re-created or renamed.';
  }
  if (run.stamp.destroy || demand?.newDataFolder) return undefined;
  const widened = ledger.onlyTargeted && run.stamp.parts.targets !== ledger.baseline?.stamp.parts.targets;
  if (!isNew(ledger) && !ledger.inherited && !widened) return undefined;
  let since = widened ? ' beyond its earlier targets' : '';
  if (ledger.inherited) since = ' since it was re-created or renamed';
  return `Its first plan${since} destroys or replaces what existing state holds. Check its path, variables, backend and workspace.`;
}

/** All that holds the run's plan now, apart from guardrails and a change of state. */
export const holdsOn = (run: Run, { conflicts = [] }: Ledger): string[] => [
  ...conflicts.map(({ message }) => message),
  ...(run.hold ? [run.hold] : []),
];

/** An apply under a conflict was approved by ID, which settles those that need it only once. */
export function acceptedAfter({ accepted = [], conflicts = [] }: Ledger): string[] | undefined {
  const all = [...accepted, ...conflicts.flatMap(({ once, message }) => (once ? message : []))].slice(-10);
  return all.length ? all : undefined;
}
