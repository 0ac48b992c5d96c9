// The controller's loop, with the real decisions and ledger changes, and no I/O.
import { fail, ok } from 'node:assert/strict';
import { withApprover } from '../../../src/plan/approval/approval.ts';
import { type Action, decide } from '../../../src/plan/decide.ts';
import type { Facts } from '../../../src/plan/facts.ts';
import { withClaim, withRefusal } from '../../../src/plan/ledger/claim.ts';
import { withNotes } from '../../../src/plan/ledger/notes.ts';
import { record } from '../../../src/plan/ledger/record.ts';
import { withCommand } from '../../../src/plan/ledger/state-commands.ts';
import { checkAction, checkCommit, checkRest } from './invariants.ts';
import { work } from './runner.ts';
import { observe, type World, wantedIn } from './world.ts';

/** Makes one decision and carries it out. It returns whether there was anything to do. */
export function control(world: World): boolean {
  if (world.released) return false;
  const facts = observe(world);
  const action = decide(facts, world.now);
  checkAction(world, facts, action);
  act(world, facts, action);
  checkCommit(world, facts.ledger, action);
  return action.type !== 'wait';
}

function act(world: World, facts: Facts, action: Action): void {
  const { ledger, job } = world;
  switch (action.type) {
    case 'plan':
    case 'apply':
    case 'preview':
    case 'state':
      ok(!job, 'one job at a time');
      world.job = { action, facts, wanted: wantedIn(world) };
      world.ledger = withClaim(facts, action, `job-${ledger.jobs}`, world.now);
      return;
    case 'record':
      ok(ledger.claim && job?.result, 'only an ended job is recorded');
      world.ledger = record(ledger, ledger.claim, job.result).ledger;
      world.job = undefined;
      return;
    case 'cancel':
      ok(job, 'only a job is cancelled');
      job.cancelled = true;
      return;
    case 'answer':
      world.ledger = withRefusal(facts, action.message);
      return;
    case 'command':
      world.ledger = withCommand(facts, action.open);
      return;
    case 'rename':
      world.ledger = { ...ledger, renamedBy: action.token };
      return;
    case 'note':
      world.ledger = withNotes(facts, world.now);
      return;
    case 'count':
      world.ledger = withApprover(ledger, facts.approval);
      return;
    case 'release':
      world.released = true;
      return;
    case 'wait':
      return;
    default:
      fail(`Nothing in the simulation calls for "${action.type}".`);
  }
}

/** Lets every job succeed, until there is nothing to do. */
export function settle(world: World): void {
  for (let round = 0; round < 60; round++) {
    work(world, 'succeed');
    if (control(world)) continue;
    if (!world.released) checkRest(world);
    return;
  }
  fail('it does not come to rest');
}
