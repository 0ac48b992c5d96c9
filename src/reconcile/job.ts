// Makes the job for a claim.

import { ignoredDriftOf, planGuardrailsOf } from '../model/guardrails.ts';
import type { Job, JobInputs, PlanJob } from '../model/job.ts';
import { phaseOfCommand } from '../model/phases.ts';
import type { BlobRef } from '../model/records/blobs.ts';
import { type Claim, pendingRun } from '../model/records/ledger.ts';
import type { PartialScope } from '../model/records/plan.ts';
import { downstream } from '../model/records/previews.ts';
import type { PlannedRun } from '../model/records/run.ts';
import { jobOptionsOf, readableCopyOf, webhooksOf } from '../model/spec.ts';
import { hasWaited } from '../plan/approval/waiting.ts';
import { awaitsRealPlan, openStep } from '../plan/downstream/rollout.ts';
import type { Facts } from '../plan/facts.ts';
import type { JobAction } from '../plan/ledger/claim.ts';
import { formerGuardrails } from '../plan/ledger/notes.ts';
import { deadRunnersOf } from '../plan/ledger/state-report.ts';
import { idKeyFor, refOf } from '../plan/plan-id.ts';
import { knownState } from '../plan/state/state-check.ts';
import { keyedHash } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import { withWidened } from './files/module-files.ts';
import { withPhase } from './inputs/environment.ts';
import type { Observed } from './observe.ts';

export function jobFor(
  planKey: string,
  observed: Observed,
  claim: Claim,
  action: JobAction,
  lacksOutputs: boolean,
): Job {
  const { facts } = observed;
  const { id, kind, cause, stamp, requests, glass } = claim;
  const { object, ledger } = facts;
  const run = pendingRun(ledger);
  const partial = kind === 'apply' ? run?.partial : claim.partial;
  const inputs = within(partial, inputsFor(observed, action));
  const { namespace, name, uid } = object;
  const base = {
    id,
    object: { namespace, name, uid, deleting: object.deletion && true },
    options: jobOptionsOf(object.spec),
    salt: keyedHash(planKey, 'salt', uid),
    masks: ledger.masks,
    recovery: {
      known: knownState(ledger),
      doubt: ledger.doubt,
      rescued: ledger.rescued,
      settledRescues: ledger.settledRescues ?? [],
      snapshots: ledger.snapshots ?? [],
      deadRunners: deadRunnersOf(ledger),
      leftCopies: ledger.leftCopies,
      engine: ledger.engine,
      index: ledger.index?.of,
      inputs: ledger.inForce?.inputs,
    },
    inputs,
  };
  const guardrails = planGuardrailsOf(object);
  if (action.type === 'preview') {
    const options = { ...base.options, lockPlan: false, forceUnlock: undefined };
    const own = action.request.pull === downstream || undefined;
    const idKey = own ? idKeyFor(planKey, stamp.fingerprint, ledger) : '';
    const { versions } = ledger;
    return {
      ...base,
      options,
      kind: 'plan',
      preview: true,
      downstream: own,
      ref: '',
      idKey,
      versions,
      guardrails,
      lacksOutputs,
      hiddenOutputs: ledger.hiddenOutputs,
    };
  }
  if (action.type === 'state')
    return { ...base, kind: 'state', order: action.command, earlierInputs: ledger.inForce?.inputs };
  const idKey = idKeyFor(planKey, stamp.fingerprint, ledger, partial);
  const confirmWith = object.spec.refreshBeforeApply || run?.plan.remote?.saved === false ? idKey : undefined;
  if (kind === 'apply' && run) {
    const { plan, apply } = object.spec.phases ?? {};
    const aged = hasWaited(run, claim, facts.approval?.planHash) || canonicalJson(plan) !== canonicalJson(apply);
    return {
      ...base,
      kind,
      confirmWith,
      aged,
      overruled: run.heldBy,
      plan: run.plan,
      inputs: { ...inputs, tree: stamp.tree },
    };
  }
  const patterns = cause.kind === 'drift' ? ignoredDriftOf(object) : [];
  return {
    ...base,
    kind: 'plan',
    copy: readableCopyOf(object.spec),
    ref: refOf(stamp.revision),
    idKey,
    glass,
    guardrails,
    formerGuardrails: formerGuardrails(object, ledger),
    ignoreDrift: patterns.length ? { patterns, versions: ledger.baseline?.versions } : undefined,
    previewed: Boolean(ledger.previews || ledger.downstream),
    lacksOutputs,
    hiddenOutputs: ledger.hiddenOutputs,
    compareWith: expectedBy(facts),
    asked: Boolean(requests.replan),
    versions: ledger.versions,
    payload: webhooksOf(object.spec).length > 0,
    pending: run && waitingFor(run, claim, facts.planStored, awaitsRealPlan(ledger)),
  };
}

function inputsFor({ inputs: own, previews }: Observed, action: JobAction): JobInputs {
  if (action.type === 'preview') {
    const preview = previews?.find(({ request }) => request === action.request);
    if (preview) return withWidened(preview.inputs, preview.widen?.());
  } else if (own)
    return withPhase(own.job, own.phases?.[action.type === 'state' ? phaseOfCommand(action.command) : action.type]);
  throw new Error('A job needs inputs.');
}

function within(partial: PartialScope | undefined, inputs: JobInputs): JobInputs {
  if (!partial) return inputs;
  return { ...inputs, targets: partial.targets.length ? partial.targets : inputs.targets, replace: partial.replace };
}

/** A check keeps a plan in which only planned values would differ, or a module that reads the clock could never be approved. */
function waitingFor(
  { plan, stamp, ...run }: PlannedRun,
  claim: Claim,
  isStored: boolean,
  isCompared: boolean,
): PlanJob['pending'] {
  const stale = Boolean(run.stale) || !isStored;
  const isCheck =
    !isCompared && !claim.requests.replan && !claim.glass && stamp.fingerprint === claim.stamp.fingerprint;
  return {
    id: plan.id,
    stale,
    changes: plan.changes,
    guardrails: plan.guardrails,
    outline: isCheck && !stale ? plan.outline : undefined,
  };
}

/** What the previews have shown that a rollout, or the merge of a pull request, may have approved. */
function expectedBy({ object, ledger }: Facts): BlobRef[] {
  const ofPulls = object.spec.approvePlan === 'merged' ? (ledger.previews ?? []) : [];
  return [openStep(ledger)?.preview, ...ofPulls].flatMap((preview) => preview?.expected ?? []);
}
