// A runner and its engine: they end the claimed job, in one of the ways in which a job can end.
import { equal, ok } from 'node:assert/strict';
import { type GuardrailVerdict, type Judgement, planGuardrailsOf } from '../../../src/model/guardrails.ts';
import { cancelled, lostResult, type Outcome } from '../../../src/model/job.ts';
import { pendingRun } from '../../../src/model/records/ledger.ts';
import type { ChangeAction, PartialScope, Stamp } from '../../../src/model/records/plan.ts';
import { idKeyFor, planId } from '../../../src/plan/plan-id.ts';
import { blob, resultOf, savedPlan } from '../facts.ts';
import { nothing, partOf, planFileOf, type SimulatedJob, type World } from './world.ts';

/** A runner that dies early has changed nothing. One that dies late has finished an apply, and not reported it. */
export type Ending = 'succeed' | 'fail' | 'die early' | 'die late';

const settled = { lineage: 'L', outputs: { blob: blob('outputs'), names: [] } };
const lost = { reason: 'RunnerLost', message: 'lost' } as const;

export function work(world: World, ending: Ending): void {
  const { job } = world;
  if (!job || job.result) return;
  const outcome = outcomeOf(world, job, ending);
  job.result = resultOf(outcome, { finishedAt: world.now });
  if (job.action.type === 'state' && job.action.command.type === 'restore' && outcome.type !== 'failed') {
    world.serial += 1;
    world.restored = true;
    job.result.state = { lineage: 'L', serial: world.serial, empty: false };
  }
}

function outcomeOf(world: World, job: SimulatedJob, ending: Ending): Outcome {
  const { action } = job;
  if (job.cancelled) return { type: 'failed', ...cancelled, began: false };
  if (action.type === 'apply' && ending !== 'die early') return apply(world, job, action.spends, ending);
  if (ending === 'fail') return { type: 'failed', reason: 'TFExecPlanFailed', message: 'no', began: false };
  if (ending !== 'succeed') return { type: 'failed', ...lost, began: false };
  if (action.type === 'plan') return plan(world, job, action);
  if (action.type === 'state') return { type: 'obeyed', message: 'done' };
  return { type: 'previewed', plan: { summary: savedPlan().summary, text: blob('text'), effect: 'effect' } };
}

/** Other code replaces the resource, and another variable updates it. */
function changeOf(from: string, to: string): ChangeAction {
  if (from === nothing) return 'create';
  if (to === nothing) return 'delete';
  return from[0] === to[0] ? 'update' : 'replace';
}

function judge({ facts }: SimulatedJob, destructive: boolean): Judgement | undefined {
  const guardrails = planGuardrailsOf(facts.object);
  if (!guardrails) return undefined;
  const verdicts: GuardrailVerdict[] = [];
  if (destructive && guardrails.protect?.length) verdicts.push({ name: 'protect', action: 'deny', message: '' });
  if (destructive && guardrails.holdDestructive)
    verdicts.push({ name: 'holdDestructive', action: 'hold', message: '' });
  return { key: guardrails.key, verdicts, approvals: guardrails.approvals || undefined };
}

function plan(world: World, job: SimulatedJob, { stamp, partial }: { stamp: Stamp; partial?: PartialScope }): Outcome {
  const { real, serial, meanings } = world;
  const { wanted, facts } = job;
  const state = { lineage: 'L', serial };
  const id = planId('main', idKeyFor('key', stamp.fingerprint, facts.ledger, partial), `${real}>${wanted}`, state);
  if (!world.firstPlans.has(stamp.revision)) world.firstPlans.set(stamp.revision, id);
  if (partial && (real === wanted || real === partOf(wanted))) return { type: 'no-changes', message: '', ...settled };
  world.restored = false;
  if (real === wanted) {
    world.inForce = wanted;
    return { type: 'no-changes', message: '', ...settled };
  }

  const meaning = JSON.stringify([real, wanted, serial, world.appliedIds.size, partial]);
  equal(meanings.get(id) ?? meaning, meaning, 'one ID, one plan');
  equal(meanings.get(meaning) ?? id, id, 'one plan, one ID');
  meanings.set(id, meaning).set(meaning, id);
  world.planIds.push(id);

  const pending = pendingRun(facts.ledger);
  if (id === pending?.plan.id && !pending.stale && facts.planStored) return { type: 'same-plan' };
  const change = changeOf(real, wanted);
  const destructive = change === 'delete' || change === 'replace';
  const file = blob('plan', `file-${world.ledger.jobs}`);
  world.planFiles.set(file.hash, {
    to: wanted,
    serial,
    drift: !partial && world.inForce === wanted,
    destructive,
    partial: Boolean(partial),
  });
  const summary = { counts: { [change]: 1 }, changes: [] };
  return { type: 'changes', plan: savedPlan({ id, file, state, summary, guardrails: judge(job, destructive) }) };
}

function apply(world: World, job: SimulatedJob, spends: string | undefined, ending: Ending): Outcome {
  const run = pendingRun(job.facts.ledger);
  const file = planFileOf(world, run);
  if (!run || file?.serial !== world.serial) return { type: 'stale', message: 'stale' };
  ok(!world.appliedIds.has(run.plan.id), 'no plan is applied twice');
  world.appliedIds.add(run.plan.id);
  if (spends) world.spentApprovals.add(spends);
  // A failed apply may have changed nothing, state included.
  if (ending !== 'fail' || world.appliedIds.size % 3 === 0) {
    world.real = ending === 'fail' ? 'half' : file.partial ? partOf(file.to) : file.to;
    world.serial += 1;
  }
  world.inForce = ending === 'succeed' && !file.partial ? file.to : undefined;
  if (ending === 'die late') return lostResult(lost, true, world.now).outcome;
  if (ending === 'fail') return { type: 'failed', reason: 'TFExecApplyFailed', message: 'no', began: true };
  return { type: 'applied', ...settled };
}
