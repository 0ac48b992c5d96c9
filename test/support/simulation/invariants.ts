// The rules that must hold whatever happens. They judge by the spec and by what the test remembers, not by the ledger.
import { deepEqual, equal, ok } from 'node:assert/strict';
import { type Ledger, pendingRun, previewOf } from '../../../src/model/records/ledger.ts';
import type { PlannedRun } from '../../../src/model/records/run.ts';
import { readyOf } from '../../../src/model/status.ts';
import { type Action, urgencyOf } from '../../../src/plan/decide.ts';
import type { Facts } from '../../../src/plan/facts.ts';
import { withResult } from '../../../src/plan/ledger/record.ts';
import { upstreamPlanId } from '../../../src/plan/plan-id.ts';
import { statusOf } from '../../../src/plan/status/status.ts';
import { sha256 } from '../../../src/support/hash.ts';
import { nothing, observe, planFileOf, type World, wantedIn } from './world.ts';

const awaitsReplan = ({ object: { requests }, ledger }: World) => requests.replan !== ledger.answer?.token;
const awaitsCommand = ({ object: { requests }, answered }: World) =>
  requests.order !== undefined && !answered.has(sha256(requests.order));

/** Before an action is carried out. */
export function checkAction(world: World, facts: Facts, action: Action): void {
  const { object, job, cases } = world;
  cases.add(action.type);
  const urgency = urgencyOf(action);
  if (urgency) {
    const awaited = action.type === 'apply' || awaitsReplan(world) || awaitsCommand(world);
    equal(urgency === 'asked', awaited, 'what a person waits for goes first');
    ok(!object.spec.suspend || action.type === 'state', 'a suspended object runs only state commands');
  }
  if (job?.action.type === 'preview' && !job.result && !job.cancelled && awaitsReplan(world))
    ok(action.type !== 'wait', 'a preview gives way to a request');

  if (action.type === 'apply') checkApply(world);
  if (action.type === 'preview') ok(!object.deletion, 'a deleted object has no previews');
  if (action.type === 'state') {
    ok(!world.carriedOut.has(action.token), 'a state command is carried out once');
    world.carriedOut.add(action.token);
  }
  if (action.type === 'release') checkRelease(world);
  if (action.type === 'wait' && !action.busy && !object.spec.suspend && !object.deletion && facts.closed?.until) {
    cases.add('closed window');
    ok(action.until && action.until <= facts.closed.until, 'it wakes when the window opens');
  }
}

function checkApply(world: World): void {
  const { object, cases } = world;
  const run = pendingRun(world.ledger);
  const file = planFileOf(world, run);
  ok(run && file, 'only a stored plan is applied');
  equal(file.to, wantedIn(world), 'the plan is for the current inputs');
  ok(!world.restored, 'no plan from before a restore is applied');

  const { approvePlan, guardrails = {} } = object.spec;
  const people = world.approvers.get(run.number)?.size ?? 0;
  const byId = people > 0 || approvePlan === run.plan.id;
  ok(approvePlan !== 'disable', 'nothing is applied under "disable"');
  ok(byId || approvePlan === 'auto' || approvedByRevision(world, run), 'an apply is approved');

  ok(!(guardrails.protect && file.destructive), 'a denied plan is never applied');
  ok(byId || !(guardrails.holdDestructive && file.destructive), 'a held plan needs approval by its ID');
  ok(byId || !file.partial, 'a partial plan needs approval by its ID');
  ok(byId || !(guardrails.holdDrift && file.drift), 'under holdDrift, a repair needs approval by its ID');
  ok(people >= (guardrails.approvals ?? 0), 'n approvals need n people');
  const time = new Date(world.now).toISOString().slice(11, 16);
  ok(guardrails.windows?.some(({ start, end }) => start <= time && time < end) ?? true, 'no apply outside a window');

  if (object.deletion) {
    ok(object.spec.destroyResourcesOnDeletion, 'a deleted object is destroyed only if its spec says so');
    ok(!object.deletion.dependants.length, 'a destroy waits for dependants');
    cases.add(approvePlan === 'auto' ? 'destroy under auto' : 'approved destroy');
  }
  if (guardrails.holdDestructive && file.destructive) cases.add('held plan applied');
  if (file.partial) cases.add('partial plan applied');
  if (guardrails.holdDrift && file.drift) cases.add('held repair applied');
  if (guardrails.approvals === 2) cases.add('applied by two people');
  if (guardrails.windows) cases.add('applied in a window');
}

function approvedByRevision({ object, firstPlans, spentApprovals }: World, { plan }: PlannedRun): boolean {
  const value = object.spec.approvePlan ?? '';
  const named = [...firstPlans].some(([revision, id]) => id === plan.id && upstreamPlanId(revision) === value);
  return named && !spentApprovals.has(value);
}

function checkRelease({ object, job, appliedIds, inForce, cases }: World): void {
  ok(object.deletion, 'only a deleted object is released');
  ok(!object.deletion.dependants.length, 'a release waits for dependants');
  ok(job?.action.type !== 'apply' && job?.action.type !== 'state', 'no release while a job may write state');
  if (object.spec.destroyResourcesOnDeletion && appliedIds.size) {
    equal(inForce, nothing, 'a release waits for the destroy');
    cases.add('released after a destroy');
  } else if (appliedIds.size) cases.add('released with its resources');
}

/** After an action has changed the ledger. */
export function checkCommit({ ledger, answered }: World, before: Ledger, action: Action): void {
  if (ledger.reply && ledger.reply !== before.reply) {
    ok(!answered.has(ledger.reply.token), 'a state command is answered once');
    answered.add(ledger.reply.token);
  }
  if (action.type === 'preview' || (action.type === 'record' && before.claim?.preview)) {
    const own = ({ claim, previews, ...rest }: Ledger) => rest;
    deepEqual(own(ledger), own(before), "a preview changes none of the object's own records");
  }
}

/** Once there is nothing to do. */
export function checkRest(world: World): void {
  const { object, ledger } = world;
  ok(!awaitsReplan(world), 'a replan is answered');
  ok(!awaitsCommand(world), 'a state command is answered');
  if (object.spec.suspend || object.deletion) return;
  for (const { request } of observe(world).previews ?? [])
    equal(previewOf(ledger, request.pull)?.key, request.key, 'each open pull request has a current preview');
}

/** After every event. */
export function checkStatus(world: World): void {
  const facts = observe(world);
  const status = statusOf(facts, world.now);
  const ready = readyOf(status);
  const { ledger } = withResult(facts);
  const file = planFileOf(world, ledger.run);
  world.cases.add(ready?.reason ?? '');

  if (ready?.status === 'True') {
    equal(world.inForce, wantedIn(world), 'Ready speaks for the current inputs');
    ok(!world.restored, 'restored state is planned before it is Ready');
  }
  if (ready?.reason === 'DriftDetected') ok(file?.drift, 'drift has unchanged inputs');
  if (ready?.reason === 'TerraformPlannedWithChanges') ok(!file?.drift, 'a new plan is not drift');
  if (status.plan?.pending && ledger.claim?.kind !== 'apply')
    deepEqual([status.plan.pending, file?.to], [ledger.run?.plan?.id, wantedIn(world)], 'status and stored plan agree');
  deepEqual(statusOf(facts, world.now, status), status, 'status can be wiped');

  if (world.job?.action.type !== 'preview') return;
  const alone = { ...facts, previews: [], job: undefined, ledger: { ...facts.ledger, claim: undefined } };
  const stuck: Facts = { ...facts, job: { state: 'running', obstacle: { reason: 'RunnerUnavailable', message: '' } } };
  for (const previewing of [facts, stuck])
    deepEqual(
      statusOf(previewing, world.now),
      statusOf(alone, world.now),
      "a preview does not show in the object's status",
    );
}
