// What the ledger keeps of the controller's observations, because a later decision or a client needs it.

import { type PlanGuardrails, planGuardrailsOf } from '../../model/guardrails.ts';
import type { Terraform } from '../../model/objects.ts';
import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { canonicalJson } from '../../support/json.ts';
import { firstPlanHold } from '../approval/hold.ts';
import { rolloutApprovals, withoutOutdatedStep } from '../downstream/rollout.ts';
import type { Facts } from '../facts.ts';

/** Guardrails that change while the inputs do not are changed on purpose, and count from then on. */
function guardrailsToKeep({ object, ledger, inputs, refreshing, dependencies }: Facts): Ledger['guardrails'] {
  const planned = inputs.state === 'ready' && ledger.checked?.fingerprint === inputs.stamp.fingerprint;
  // A fetch or a dependency's job may still bring the other half of the edit.
  const inputsMayChange = refreshing || dependencies.busy;
  if (!planned || inputsMayChange || pendingRun(ledger)?.hold) return ledger.guardrails;
  return planGuardrailsOf(object) && { own: object.spec.guardrails, imposed: object.imposed };
}

/** It is decided here and not with the plan, so that the exemption of a new data folder ends with its `run`. */
function withFirstPlanHold(facts: Facts): Ledger {
  const { ledger } = facts;
  const [run, reason] = [ledger.run, firstPlanHold(facts)];
  // A rollout shows this hold with each plan and preview, so its approval covers it.
  if (run && rolloutApprovals(run, ledger).length) return ledger;
  // A run stores its reasons as one text, to which each is added once.
  if (!run || !reason || run.hold?.includes(reason)) return ledger;
  const hold = run.hold ? `${run.hold} ${reason}` : reason;
  return { ...ledger, run: { ...run, hold } };
}

/** It is the same ledger if there is nothing new. */
export function withNotes(facts: Facts, now = 0): Ledger {
  const ledger = withoutOutdatedStep(withFirstPlanHold(facts), facts.dependencies.lapsed, now);
  const notes = {
    conflicts: facts.conflicts?.length ? facts.conflicts : undefined,
    guardrails: guardrailsToKeep({ ...facts, ledger }),
    shared: facts.shared,
    downstream: facts.downstream && ledger.downstream,
  };
  const { conflicts, guardrails, shared, downstream } = ledger;
  const known = { conflicts, guardrails, shared, downstream };
  return canonicalJson(notes) === canonicalJson(known) ? ledger : { ...ledger, ...notes };
}

/** The guardrails before the edit that changed the inputs, if it changed them too. */
export function formerGuardrails(object: Terraform, { guardrails: former }: Ledger): PlanGuardrails | undefined {
  // Leaving out `--guardrails` is no edit.
  const before =
    former && planGuardrailsOf({ spec: { guardrails: former.own }, imposed: object.imposed && former.imposed });
  return before?.key === planGuardrailsOf(object)?.key ? undefined : before;
}
