// What can happen to an object, and how often, by topic.

import fc from 'fast-check';
import type { Terraform } from '../../../src/model/objects.ts';
import { pendingRun } from '../../../src/model/records/ledger.ts';
import type { Guardrails } from '../../../src/model/schema/guardrails.ts';
import { partialToken } from '../../../src/model/schema/partial-request.ts';
import { upstreamPlanId } from '../../../src/plan/plan-id.ts';
import { minute } from '../facts.ts';
import { control, settle } from './controller.ts';
import { type Ending, work } from './runner.ts';
import { revisionOf, type World } from './world.ts';

export interface Event {
  happen(world: World): unknown;
  /** How it reads in a counterexample. */
  toString(): string;
}

/** An event that happens with one of the values. */
function event<Value>(name: string, weight: number, values: Value[], happen: (world: World, value: Value) => unknown) {
  const events = values.map(
    (value): Event => ({
      happen: (world) => happen(world, value),
      toString: () => `${name}(${JSON.stringify(value) ?? ''})`,
    }),
  );
  return { weight, arbitrary: fc.constantFrom(...events) };
}

const plain = (name: string, weight: number, happen: (world: World) => unknown) =>
  event(name, weight, [undefined], happen);

function update(world: World, fields: Partial<Terraform>): void {
  world.object = { ...world.object, ...fields };
}

export const edit = (world: World, spec: Terraform['spec']) =>
  update(world, { generation: world.object.generation + 1, spec: { ...world.object.spec, ...spec } });

const request = (world: World, requests: Terraform['requests']) =>
  update(world, { requests: { ...world.object.requests, ...requests } });

export function approve(world: World, by: string): void {
  const run = pendingRun(world.ledger);
  if (!run) return;
  world.approval = { run: run.number, planId: run.plan.id, planHash: run.plan.file.hash, by };
  world.approvers.set(run.number, new Set(world.approvers.get(run.number)).add(by));
}

export function wait(world: World): void {
  world.now += 10 * minute;
}

export const setDependants = (world: World, dependants: string[]) =>
  update(world, { deletion: { dependants, hadResources: false } });

const push = ({ pulls }: World, pull: number) => pulls.set(pull, (pulls.get(pull) ?? 0) + 1);

let tokens = 0;

const endings: Ending[] = ['succeed', 'succeed', 'succeed', 'fail', 'die early', 'die late'];

const guardrails: Guardrails[] = [
  {},
  { protect: ['*'] },
  { holdDestructive: true },
  { approvals: 1 },
  { approvals: 2 },
  { windows: [{ start: '00:15', end: '00:35' }] },
];

const stateCommands = [
  { type: 'list' },
  { type: 'restore' },
  { type: 'rename', from: { namespace: 'default', name: 'old' } },
  { type: 'import', to: 'random_id.a', id: 'a' },
  { type: 'accept' },
  { type: 'unknown' },
];

export const events = {
  always: [
    plain('control', 8, control),
    event('work', 6, endings, work),
    plain('settle', 3, settle),
    event('variable', 2, ['A', 'B'], (world, variable) => Object.assign(world, { variable })),
    event('commit', 1, [undefined, 'x', 'y'], (world, code = world.code) =>
      Object.assign(world, { code, commit: world.commit + 1 }),
    ),
    event('approvePlan', 1, [undefined, 'auto', 'disable'], (world, approvePlan) => edit(world, { approvePlan })),
    event('approveRecentId', 2, [1, 2, 3], (world, age) =>
      edit(world, { approvePlan: world.planIds.at(-age) ?? world.planIds[0] }),
    ),
    plain('approveRevision', 1, (world) => edit(world, { approvePlan: upstreamPlanId(revisionOf(world)) })),
    event('approve', 2, ['ann', 'bob'], approve),
    plain('drift', 1, (world) => Object.assign(world, { real: 'tampered' })),
    plain('touchState', 1, (world) => world.serial++),
    plain('losePlan', 1, (world) => world.job ?? world.planFiles.clear()),
    plain('wait', 1, wait),
    plain('replan', 1, (world) => request(world, { replan: `token-${tokens++}` })),
  ],
  guardrails: [
    event('guardrails', 1, guardrails, (world, guardrails) => edit(world, { guardrails })),
    event('approveAndSettle', 5, ['ann', 'bob'], (world, by) => {
      approve(world, by);
      settle(world);
    }),
    plain('wait', 1, wait),
  ],
  incidents: [
    plain('partial', 2, (world) =>
      request(world, { replan: partialToken({ targets: ['a.b'], replace: [] }, String(tokens++)) }),
    ),
    event('holdDrift', 1, [true, true, false], (world, holdDrift) => edit(world, { guardrails: { holdDrift } })),
    plain('drift', 1, (world) => Object.assign(world, { real: 'tampered' })),
    plain('approveAndSettle', 2, (world) => {
      approve(world, 'ann');
      settle(world);
    }),
  ],
  previews: [
    event('push', 1, [1, 2], push),
    event('startPreview', 1, [1, 2], (world, pull) => {
      settle(world);
      push(world, pull);
      control(world);
    }),
    event('close', 1, [1, 2], ({ pulls }, pull) => pulls.delete(pull)),
  ],
  stateCommands: [
    event('command', 3, stateCommands, (world, command) =>
      request(world, { order: JSON.stringify({ ...command, token: tokens++ }) }),
    ),
    event('suspend', 1, [true, false, false], (world, suspend) => edit(world, { suspend })),
  ],
  deletion: [
    event('destroyOnDeletion', 1, [true, true, true, false], (world, destroyResourcesOnDeletion) =>
      edit(world, { destroyResourcesOnDeletion }),
    ),
    event('delete', 2, [[], [], ['default/next']], setDependants),
  ],
};

/** The first event of a sequence: an object is applied, and then its code and its spec are changed. */
const appliedThen = (specs: Terraform['spec'][]) =>
  event('appliedThen', 1, specs, (world, spec) => {
    edit(world, { approvePlan: 'auto' });
    settle(world);
    edit(world, spec);
    Object.assign(world, { code: 'y', commit: world.commit + 1 });
  }).arbitrary;

/** Chance alone seldom gets as far as a guardrail that matters, or a destroy, so those sequences have a head start. */
export const starts = {
  fresh: plain('fresh', 1, () => {}).arbitrary,
  guarded: appliedThen(guardrails.map((guardrails) => ({ guardrails }))),
  destroying: appliedThen(
    ['auto', undefined].map((approvePlan) => ({ approvePlan, destroyResourcesOnDeletion: true })),
  ),
};
