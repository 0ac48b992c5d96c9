// Drives the decision logic against a simulated engine, through random sequences of events. The rules that must hold
// are in test/support/simulation/invariants.ts.
import { equal, ok } from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settle } from '../../test/support/simulation/controller.ts';
import { approve, edit, events, setDependants, starts, wait } from '../../test/support/simulation/events.ts';
import { checkStatus } from '../../test/support/simulation/invariants.ts';
import { newWorld, type World, wantedIn } from '../../test/support/simulation/world.ts';

/** Takes away all that forbids an apply, and gives the approvals that `auto` cannot give. */
function checkEnd(world: World): void {
  const { approvals } = world.object.spec.guardrails ?? {};
  edit(world, { approvePlan: 'auto', suspend: false, guardrails: { approvals } });
  if (world.object.deletion) setDependants(world, []);
  for (let round = 0; round < 3; round++) {
    wait(world);
    settle(world);
    const { recurs, hold } = world.ledger.run ?? {};
    for (const person of ['ann', 'bob'].slice(0, approvals ?? (recurs || hold ? 1 : 0))) {
      approve(world, person);
      settle(world);
    }
  }
  if (world.object.deletion) ok(world.released, 'a deleted object is released in the end');
  else equal(world.real, wantedIn(world), 'it converges');
}

const { always, guardrails, incidents, previews, stateCommands, deletion } = events;

test.for([
  { topic: 'drift, approval and records', more: [], cases: ['apply', 'DriftDetected', 'NoDrift', 'RunnerLost'] },
  {
    topic: 'guardrails',
    start: starts.guarded,
    more: guardrails,
    cases: [
      'GuardrailDenied',
      'held plan applied',
      'count',
      'applied by two people',
      'closed window',
      'applied in a window',
    ],
  },
  {
    topic: 'incidents',
    start: starts.guarded,
    more: incidents,
    cases: ['partial plan applied', 'held repair applied'],
  },
  { topic: 'previews', more: previews, cases: ['preview', 'cancel'] },
  { topic: 'state commands', more: stateCommands, cases: ['state', 'command', 'rename', 'answer'] },
  {
    topic: 'deletion',
    start: starts.destroying,
    more: deletion,
    cases: [
      'approved destroy',
      'destroy under auto',
      'released after a destroy',
      'released with its resources',
      'DeletionBlockedByDependantsReason',
    ],
  },
  {
    topic: 'all of these together',
    start: fc.oneof(...Object.values(starts)),
    more: [...guardrails, ...incidents, ...previews, ...stateCommands, ...deletion],
    cases: ['apply', 'preview', 'state', 'release'],
  },
])('no sequence of events breaks the rules on $topic', ({ start = starts.fresh, more, cases }) => {
  const seen = new Set<string>();
  const sequences = fc.array(fc.oneof(...always, ...more), { minLength: 20, maxLength: 80, size: 'max' });
  const property = fc.property(start, sequences, (first, rest) => {
    const world = newWorld();
    for (const event of [first, ...rest]) {
      if (world.released) break;
      event.happen(world);
      checkStatus(world);
    }
    for (const name of world.cases) seen.add(name);
    checkEnd(world);
  });

  // A rule proves nothing until the cases that it is about have come up, and a rare one may take a further seed.
  const missing = () => cases.filter((name) => !seen.has(name));
  const { seed = 0 } = fc.readConfigureGlobal();
  for (let round = 0; round < 5 && missing().length; round++) fc.assert(property, { seed: seed + round });
  expect(missing()).toEqual([]);
});
