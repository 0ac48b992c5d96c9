import type { ObjectName } from '../model/objects.ts';
import { conflictOf, pendingRun, type RecordedFailure } from '../model/records/ledger.ts';
import type { Cause, PartialScope, Stamp } from '../model/records/plan.ts';
import type { Approval } from '../model/records/run.ts';
import { isPartialToken, scopeIn } from '../model/schema/partial-request.ts';
import type { RunnerCommand } from '../model/schema/state-command.ts';
import { retryDelayMs } from '../model/spec.ts';
import { verdictOn, withApprover } from './approval/approval.ts';
import { asArgument } from './describe.ts';
import { nextPreviewAt, wantedPreview } from './downstream/preview.ts';
import { stepExpiresAt } from './downstream/rollout.ts';
import type { Facts, WantedPreview } from './facts.ts';
import { causeOf } from './fingerprint.ts';
import { withHidden } from './ledger/hidden-outputs.ts';
import { withNotes } from './ledger/notes.ts';
import { type OpenCommand, openCommand, takesRunner } from './ledger/state-commands.ts';
import { isOutdated, nextPreview, withoutPreviews } from './previews.ts';
import {
  endedJob,
  hotfixSituation,
  mayRelease,
  type Pending,
  type Situation,
  situationOf,
  usablePlan,
} from './situation.ts';
import { leftSharedState } from './state/state-check.ts';
import { hasNewCredentials, retriesAtOnce, retryAt } from './timing/retry.ts';
import { isDue, nextCheckAt } from './timing/schedule.ts';
import { outstanding, type RequiredCheck, type VerificationKind } from './verification.ts';

/** What a person waits for goes first, then changed inputs, then what only a timer asks for. */
export const urgencies = ['asked', 'changed', 'routine'] as const;
export type Urgency = (typeof urgencies)[number];

export type Action =
  /** Move an ended job's result into the ledger. */
  | { type: 'record' }
  | { type: 'plan'; stamp: Stamp; cause: Cause; urgency: Urgency; emptied?: string[]; partial?: PartialScope }
  | ({ type: 'preview' } & WantedPreview)
  | { type: 'apply'; approval: Approval; spends?: string }
  /** Have a runner list, move or restore state. */
  | { type: 'state'; stamp: Stamp; token: string; command: RunnerCommand }
  /** Answer a state command without a job. */
  | { type: 'command'; open: OpenCommand }
  /** Take over the records of an object that this one is the renamed form of. */
  | { type: 'rename'; token: string; from: ObjectName }
  /** Copy observed conflicts and guardrails into the ledger. */
  | { type: 'note' }
  /** Copy a given approval into the ledger. */
  | { type: 'count' }
  /** Note in the ledger the outputs that have turned sensitive. */
  | { type: 'hide' }
  /** Interrupt the running job. */
  | { type: 'cancel' }
  | { type: 'publish' }
  | { type: 'verify'; check: RequiredCheck }
  /** Remove the finalizer of a deleted object. */
  | { type: 'release' }
  /** Answer the open requests without a job. */
  | { type: 'answer'; message: string }
  /** `busy`: something under way will call for another decision. */
  | { type: 'wait'; busy: boolean; until?: number };

/** Nothing, for an action that needs no runner. */
export function urgencyOf(action: Action): Urgency | undefined {
  if (action.type === 'plan') return action.urgency;
  if (action.type === 'preview') return 'changed';
  return action.type === 'apply' || action.type === 'state' ? 'asked' : undefined;
}

const busy: Action = { type: 'wait', busy: true };
const idle = (until?: number): Action => ({ type: 'wait', busy: false, until });

/** Makes sure that an idle object is reconciled again no later than `time`. */
const wakingAt = (time: number | undefined, action: Action): Action =>
  action.type === 'wait' && !action.busy && time ? idle(Math.min(time, action.until ?? time)) : action;

/** The next thing to do for an object. */
export function decide(facts: Facts, now: number): Action {
  const own = ownWork(facts, now);
  const canWait = own.type === 'wait' ? !own.busy : urgencyOf(own) === 'routine';
  const preview = canWait && (wantedPreview(facts, now) ?? nextPreview(facts));
  if (preview) return { type: 'preview', ...preview };
  const next = facts.demand.timers ? (stepExpiresAt(facts.ledger) ?? nextPreviewAt(facts)) : undefined;
  return wakingAt(next, own);
}

function ownWork(facts: Facts, now: number): Action {
  if (mayRelease(facts)) return { type: 'release' };
  // A terminating namespace refuses new records, and that error would replace the status that says what to do.
  if (facts.object.problem?.reason === 'NamespaceTerminating' && !facts.ledger.claim) return idle();
  if (endedJob(facts)) return { type: 'record' };
  if (withHidden(facts.ledger, facts.sensitiveOutputs) !== facts.ledger) return { type: 'hide' };
  if (withApprover(facts.ledger, facts.approval) !== facts.ledger) return { type: 'count' };
  if (facts.ledger.claim) return mustCancel(facts, now) ? { type: 'cancel' } : busy;
  if (withNotes(facts, now) !== facts.ledger) return { type: 'note' };
  // Before suspension, since state is often repaired while an object is suspended.
  const open = openCommand(facts);
  if (open) return runCommand(facts, open);
  if (facts.object.spec.suspend)
    return refuse(facts, `It is suspended. Run: nigari resume ${asArgument(facts.object)}`);

  const situation = situationOf(facts);
  if (situation.type === 'fetching' || facts.refreshing || facts.dependencies.busy) return busy;
  if (situation.type === 'blocked') return planOnMocks(facts) ?? hotfix(facts, situation.problem.message, now);
  return actOrAwaitWindow(facts, situation, now);
}

/** A unit that only waits for its dependencies' first apply is planned once with its mocks, for people to read. */
function planOnMocks(facts: Facts): Action | undefined {
  const { object, inputs, ledger, dependencies, demand } = facts;
  if (object.problem || dependencies.blocked?.failing !== false || demand.exhausted) return undefined;
  if (inputs.state !== 'ready' || !inputs.stamp.onMocks) return undefined;
  if (openRequests(facts).replan) return plan(facts, inputs.stamp, 'asked');
  const isPlanned = (ledger.failure ?? ledger.checked)?.fingerprint === inputs.stamp.fingerprint;
  return isPlanned ? undefined : plan(facts, inputs.stamp);
}

/** While a dependency is not ready, a person may still ask for a plan, and approve it by its ID. Nothing else starts. */
function hotfix(facts: Facts, obstacle: string, now: number): Action {
  const situation = hotfixSituation(facts);
  if (situation && facts.outputs.state === 'outdated') return { type: 'publish' };
  if (situation?.type === 'fetching') return busy;
  if (situation?.type === 'blocked') return refuse(facts, `${obstacle}. ${situation.problem.message}`);
  if (!situation) return refuse(facts, obstacle);
  const { object, ledger, approval } = facts;
  const run = pendingRun(ledger);
  // The conflict with the dependency leaves no other way of approving.
  const isApproved =
    run?.stamp.fingerprint === situation.stamp.fingerprint &&
    conflictOf(ledger, 'dependency') &&
    verdictOn(run, object.spec, ledger, approval).type === 'approved';
  if (isApproved || openRequests(facts).replan) return actOrAwaitWindow(facts, situation, now);
  const refusal = refuse(facts, obstacle);
  return situation.type === 'pending' ? afterVerifying('webhooks', facts, now, refusal) : refusal;
}

function mustCancel(facts: Facts, now: number): boolean {
  const { object, ledger, job, demand } = facts;
  if (job?.state !== 'running' || job.cancelled) return false;
  if (!ledger.claim?.preview) return object.requests.cancel === ledger.claim?.id;
  // Work that only a timer asks for can wait, or a long preview might never end.
  const own = ownWork({ ...withoutPreviews(facts), demand: { ...demand, timers: false } }, now);
  return own.type !== 'wait' || isOutdated(facts) || Boolean(object.spec.suspend);
}

function runCommand({ inputs, refreshing, ledger, dependencies }: Facts, open: OpenCommand): Action {
  const { token, command } = open;
  if (!takesRunner(command) || (command.type === 'migrate' && leftSharedState(ledger)))
    return { type: 'command', open };
  if (inputs.state === 'fetching' || refreshing) return busy;
  if (inputs.state !== 'ready') return { type: 'command', open };
  // Terragrunt cannot open a unit's state without the outputs of its dependencies, which may be moving too.
  if (command.type === 'rename' && dependencies.busy) return busy;
  if (command.type === 'rename' && ledger.renamedBy !== token) return { type: 'rename', token, from: command.from };
  return { type: 'state', stamp: inputs.stamp, token, command };
}

type WithInputs = Extract<Situation, { stamp: Stamp }>;

/** An object that is left idle is woken when its next window for applies opens. */
const actOrAwaitWindow = (facts: Facts, situation: WithInputs, now: number): Action =>
  wakingAt(facts.demand.timers ? facts.closed?.until : undefined, act(facts, situation, now));

function act(facts: Facts, situation: WithInputs, now: number): Action {
  if (facts.outputs.state === 'outdated') return { type: 'publish' };
  const { spec, generation } = facts.object;
  // `spec.breakTheGlass` asks for one paused plan after each edit of the spec.
  const breakGlassIsNew =
    spec.breakTheGlass && situation.type !== 'failed' && facts.ledger.checked?.generation !== generation;
  const { replan } = openRequests(facts);
  const obstacle = isPartialToken(replan) && partialObstacle(facts, replan);
  if (obstacle) return refuse(facts, obstacle);
  if (replan) return plan(facts, situation.stamp, 'asked');
  if (breakGlassIsNew) return plan(facts, situation.stamp);
  switch (situation.type) {
    case 'unplanned':
      return facts.demand.exhausted ? idle() : plan(facts, situation.stamp);
    case 'failed':
      return retry(facts, situation.stamp, situation.failure, now);
    case 'pending':
      return afterVerifying('webhooks', facts, now, apply(facts, situation) ?? check(facts, situation.stamp, now));
    case 'settled':
      return afterVerifying('health', facts, now, check(facts, situation.stamp, now));
  }
}

export function openRequests({ object: { requests }, ledger }: Pick<Facts, 'object' | 'ledger'>) {
  return {
    replan: requests.replan === ledger.answer?.token ? undefined : requests.replan,
    reconcile: requests.reconcile === ledger.handledReconcile ? undefined : requests.reconcile,
  };
}

function refuse(facts: Facts, message: string): Action {
  const { replan, reconcile } = openRequests(facts);
  return replan || reconcile ? { type: 'answer', message } : idle();
}

function plan(facts: Facts, stamp: Stamp, urgency: Urgency = 'changed'): Action {
  const cause = causeOf(facts.ledger, stamp);
  const partial = partialScope(facts, stamp);
  if (!partial) return { type: 'plan', stamp, cause, urgency };
  return { type: 'plan', stamp, cause: { ...cause, kind: 'partial' }, urgency, partial };
}

function partialObstacle({ object, ledger }: Facts, token: string): string | undefined {
  if (!scopeIn(token)) return 'The addresses of the request cannot be read.';
  if (!ledger.doubt) return undefined;
  return `The last apply may have lost a resource, which only a whole plan can show. First run: nigari replan ${asArgument(object)}`;
}

/** While a partial plan waits, checks have its scope, or they would supersede it. An edit or a replan ends that. */
function partialScope(facts: Facts, stamp: Stamp): PartialScope | undefined {
  const { replan } = openRequests(facts);
  const run = pendingRun(facts.ledger);
  if (replan) return scopeIn(replan);
  return run?.stamp.fingerprint === stamp.fingerprint ? run.partial : undefined;
}

/** A check that has failed is made again after each job, and at the retry interval. */
function afterVerifying(kind: VerificationKind, facts: Facts, now: number, next: Action): Action {
  const check = outstanding(kind, facts);
  if (!check || (next.type === 'plan' && check.result)) return next;
  const { result } = check;
  const due = (result?.at ?? 0) + retryDelayMs(facts.object.spec, 1);
  if (!result || result.job < facts.ledger.jobs || (facts.demand.timers && isDue(result.at, due, now)))
    return { type: 'verify', check };
  return wakingAt(facts.demand.timers ? due : undefined, next);
}

function apply(facts: Facts, pending: Pending | undefined): Action | undefined {
  if (!facts.demand.apply || facts.closed || pending?.verdict.type !== 'approved' || outstanding('webhooks', facts))
    return undefined;
  if (facts.dependants || (pending.run.hotfix && !facts.dependencies.blocked)) return undefined;
  return { type: 'apply', approval: pending.verdict.approval, spends: pending.verdict.spends };
}

function check(facts: Facts, stamp: Stamp, now: number): Action {
  const { object, ledger, demand } = facts;
  if (object.spec.disableDriftDetection && !object.spec.force) return refuse(facts, 'Drift detection is off.');
  if (openRequests(facts).reconcile) return plan(facts, stamp);
  if (demand.checkAfter !== undefined && (ledger.checked?.job ?? 0) <= demand.checkAfter) return plan(facts, stamp);
  if (!demand.timers) return idle();
  const due = nextCheckAt(facts, now);
  return isDue(ledger.checked?.at ?? 0, due, now) ? plan(facts, stamp, 'routine') : idle(due);
}

function retry(facts: Facts, stamp: Stamp, failure: RecordedFailure, now: number): Action {
  const { object, ledger, demand } = facts;
  const again = (urgency?: Urgency) => apply(facts, usablePlan(facts, stamp)) ?? plan(facts, stamp, urgency);
  const asked = openRequests(facts).reconcile || failure.generation !== object.generation;
  if (asked || (demand.retryAfter !== undefined && failure.job <= demand.retryAfter)) return again();
  if (retriesAtOnce(ledger, failure) || hasNewCredentials(facts, failure)) return again();
  const due = demand.timers ? retryAt(object.spec, ledger, failure) : undefined;
  return due !== undefined && isDue(failure.at, due, now) ? again('routine') : idle(due);
}
