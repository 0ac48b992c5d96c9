// What an object's Ready condition means, and the commands to run next.

import type { ObjectName, Terraform } from '../model/objects.ts';
import { conflictOf, type Ledger, pendingRun } from '../model/records/ledger.ts';
import type { Cause } from '../model/records/plan.ts';
import { proposedIn } from '../model/sets.ts';
import { dependenciesOf } from '../model/spec.ts';
import { readyOf } from '../model/status.ts';
import { verdictOn } from '../plan/approval/approval.ts';
import { holdsOn } from '../plan/approval/hold.ts';
import { oldName } from '../plan/conflicts/renames.ts';
import { isElsewhere, knownState, leftSharedState } from '../plan/state/state-check.ts';
import { retryAt } from '../plan/timing/retry.ts';
import type { Details } from './client.ts';

export interface Step {
  verb: string;
  /** Another object than the one explained. */
  target?: ObjectName;
  args?: string[];
}

interface Advice {
  why: string;
  steps: Step[];
}

const causes: Record<Cause['kind'], string> = {
  first: 'This is its first plan.',
  inputs: 'Its inputs changed.',
  drift: 'Its inputs are unchanged, so something outside nigari changed the infrastructure.',
  retry: 'An apply failed part of the way, and this is what is left.',
  partial: 'A person asked for a partial plan.',
  rest: 'A partial plan was applied, and this is what it left out.',
};

const matched = ({ spec }: Terraform): string =>
  spec.targets?.length
    ? 'Its targets matched the code when they were last checked. The rest of the module was not checked.'
    : 'The infrastructure matched the code when it was last checked.';

/** What settles a conflict with another object, or at least shows its other side. */
const conflictSteps = ({ object, ledger }: Pick<Details, 'object' | 'ledger'>): Step[] =>
  (ledger.conflicts ?? []).flatMap(({ kind, other }) => {
    if (!other) return [];
    if (kind !== 'renamed') return { verb: 'explain', target: other };
    return { verb: 'rename', target: { ...object, name: oldName(other, object) }, args: [object.name] };
  });

export function adviceFor(details: Details, attended: boolean): Advice {
  const { object, ledger, resource } = details;
  const ready = readyOf(resource.status);
  const follow: Step = { verb: 'logs', args: ['--follow'] };
  const reconcile: Step = { verb: 'reconcile' };
  if (object.spec.suspend) return { why: 'It is suspended, so no new work starts.', steps: [{ verb: 'resume' }] };
  if (ready?.status === 'True') return { why: matched(object), steps: [reconcile] };

  switch (ready?.reason) {
    case undefined:
    case 'Progressing':
      if (ledger.claim?.glass) return { why: 'Its plan is paused for a person.', steps: [{ verb: 'break-glass' }] };
      if (ledger.claim || attended) return { why: 'Work is under way, or waiting for its turn.', steps: [follow] };
      return { why: 'There is work to do, and no controller is running.', steps: [reconcile] };
    case 'TerraformPlannedWithChanges':
    case 'DriftDetected':
    case 'GuardrailDenied':
      return planAdvice(details, attended ? follow : reconcile);
    case 'OutsideWindow':
      return { why: 'Its plan is approved, and is applied when a window opens.', steps: [{ verb: 'show plan' }] };
    case 'ResourceLost':
      return {
        why: 'A provider may have created something that state does not hold. Creating it again could make it twice.',
        steps: (ledger.doubt?.lost ?? []).slice(0, 10).flatMap((address) => [
          { verb: 'import', args: [address, 'ID'] },
          { verb: 'forget', args: [address] },
        ]),
      };
    case 'StateChanged':
      if (conflictOf(ledger, 'renamed'))
        return { why: "It has found an outdated copy of another object's state.", steps: conflictSteps(details) };
      if (leftSharedState(ledger))
        return {
          why: 'It has left a state that another object uses.',
          steps: [{ verb: 'show plan' }, { verb: 'state accept' }],
        };
      return {
        why: 'The backend does not hold the state that it had, so nothing is applied.',
        steps: ['snapshots', backendHasChanged(ledger) ? 'migrate' : 'restore', 'accept'].map((verb) => ({
          verb: `state ${verb}`,
        })),
      };
    case 'StateShared':
      return {
        why: 'Another object uses the same state, so the plans of both need approval by ID.',
        steps: conflictSteps(details),
      };
    case 'StateNotSaved':
      return {
        why: 'Nothing is planned until the backend has the state of the last apply.',
        steps: [reconcile, { verb: 'state snapshots' }],
      };
    case 'LockHeld':
      return {
        why: 'Somebody else holds the lock on its state. It is tried again until the lock is free.',
        steps: [ledger.failure?.lockId ? { verb: 'force-unlock' } : reconcile],
      };
    case 'Cancelled':
      return {
        why: `Its last job was cancelled.${object.spec.approvePlan === 'auto' ? ' Under auto, a controller applies its next plan at once.' : ''}`,
        steps: [{ verb: 'logs' }, { verb: 'replan' }],
      };
    case 'Proposed':
      return {
        why: 'Its folder exists only in a pull request.',
        steps: [{ verb: 'show plan', args: ['--pull', proposedIn(object) ?? ''] }],
      };
    case 'HookFailed':
      return {
        why: 'A hook has failed.',
        steps: [{ verb: 'logs' }, { verb: ledger.failure ? 'reconcile' : 'replan' }],
      };
    case 'DependencyNotReady':
      if (!object.spec.dependsOn?.length)
        return {
          why: 'A unit that it depends on has no outputs yet.',
          steps: [{ verb: 'show plan' }, { verb: 'replan' }],
        };
      return {
        why: resource.status?.dependencyFailed
          ? 'An object in spec.dependsOn is missing, is in a cycle or has failed. Check the names there, and those objects.'
          : 'It waits until everything in spec.dependsOn is ready.',
        steps: [
          ...dependenciesOf(object).map((target) => ({ verb: 'explain', target })),
          ...(resource.status?.dependencyFailed ? [] : [{ verb: 'rollout show' }]),
        ],
      };
    case 'NamespaceTerminating':
      return { why: 'Nothing can run in a namespace that is being deleted. The message has the way out.', steps: [] };
    case 'ManifestMissing':
      return {
        why: 'Nothing is done for it until its manifest is back. If it is gone for good, delete its records.',
        steps: [{ verb: 'history' }, { verb: 'delete' }],
      };
    default:
      if (!ledger.failure || ![ledger.failure.reason, 'RetryLimitReached'].includes(ready?.reason ?? '')) {
        return { why: 'It cannot go on until this is corrected.', steps: [reconcile] };
      }
      return {
        why: `The ${ledger.failure.kind} failed. It is tried again ${retryAt(object.spec, ledger, ledger.failure) === undefined ? '' : 'after spec.retryInterval, or '}when an input changes.`,
        steps: [{ verb: 'logs' }, { verb: 'replan' }],
      };
  }
}

/** If no plan got as far as other state, it was `init` that found the backend changed. */
const backendHasChanged = (ledger: Ledger): boolean =>
  !ledger.strayed || isElsewhere(knownState(ledger), ledger.strayed.seen);

function planAdvice({ object, ledger, approval, resource }: Details, proceed: Step): Advice {
  const run = pendingRun(ledger);
  const show: Step = { verb: 'show plan' };
  if (!run) return { why: 'Its plan has just been dealt with.', steps: [proceed] };
  const cause = causes[run.cause.kind];
  const verdict = verdictOn(run, object.spec, ledger, approval);
  switch (verdict.type) {
    case 'approved':
      if (resource.status?.plan?.waitsForDependants)
        return {
          why: `${cause} The plan is approved, and is applied once its dependants are destroyed.`,
          steps: [{ verb: 'rollout show' }],
        };
      return { why: `${cause} The plan is approved (${verdict.approval.by}) and is applied next.`, steps: [proceed] };
    case 'waiting': {
      const mayBeAccident = holdsOn(run, ledger).length > 0 && !run.partial;
      const waits = mayBeAccident ? 'may be an accident, so only its ID approves it' : 'waits for approval';
      const steps = [show, ...conflictSteps({ object, ledger }), { verb: 'approve', args: [run.plan.id] }];
      return { why: `${cause} The plan ${waits}.`, steps };
    }
    case 'denied': {
      const then = object.spec.approvePlan === 'auto' ? ' Once none forbids it, auto may apply it at once.' : '';
      const why = `${cause} A guardrail forbids applying it: change the code, or the guardrail.${then}`;
      return { why, steps: [show] };
    }
    case 'never':
      return { why: `${cause} The spec forbids applying it.`, steps: [show] };
  }
}
