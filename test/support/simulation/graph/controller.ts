// The controller's loop and the client for several objects, with the real decisions, views and rollouts, and no I/O.

import { fail } from 'node:assert/strict';
import { keyOf } from '../../../../src/model/objects.ts';
import { ownLedger, pendingRun } from '../../../../src/model/records/ledger.ts';
import { withApprover } from '../../../../src/plan/approval/approval.ts';
import { aheadOfDependency } from '../../../../src/plan/conflicts/graph.ts';
import { decide } from '../../../../src/plan/decide.ts';
import { openStep } from '../../../../src/plan/downstream/rollout.ts';
import { withClaim, withRefusal } from '../../../../src/plan/ledger/claim.ts';
import { withNotes } from '../../../../src/plan/ledger/notes.ts';
import { record } from '../../../../src/plan/ledger/record.ts';
import { statusOf } from '../../../../src/plan/status/status.ts';
import { observeDependencies } from '../../../../src/reconcile/graph/dependencies.ts';
import { changingIn } from '../../../../src/reconcile/graph/upstream.ts';
import { viewOf } from '../../../../src/reconcile/graph/view.ts';
import { stampFor, unknown } from './estate.ts';

const home = { objects: { manages: () => true } };
const nodeNamed = ({ nodes }, { name }) => nodes[Number(name.slice(1))];

function downstreamOf(estate, node, { fact, basis, unsettled, upstream }) {
  if (basis === undefined) return {};
  if (unsettled) return { downstream: { basis, state: 'planning' } };
  const changing = changingIn(upstream);
  const inputs = node.above.map((index) => {
    const entry = changing.get(keyOf(estate.nodes[index].object));
    return entry ? estate.blobs.get(entry.outputs?.blob.hash) : estate.nodes[index].output;
  });
  if (fact.blocked.failing || inputs.includes(undefined))
    return { downstream: { basis, state: 'deferred', reason: '' } };
  const { ledger } = node;
  const stamp = stampFor(node, inputs);
  if (stamp.fingerprint === ledger.baseline?.stamp.fingerprint && !ledger.disturbed && !pendingRun(ledger))
    return { downstream: { basis, state: 'unaffected' } };
  const open = inputs.flatMap((input, index) => (input === unknown ? `variable ${index}` : []));
  const request = { pull: 0, commit: '', key: `${stamp.fingerprint} ${node.serial}`, open };
  return { downstream: { basis, state: 'wanted', request, stamp }, planned: inputs };
}

/** The facts of the objects up to and with this one. Each depends only on earlier ones. */
async function observeUpTo(estate, last) {
  const seen = new Map();
  for (const node of estate.nodes.slice(0, estate.nodes.indexOf(last) + 1)) {
    const { object, ledger, approval, job } = node;
    const dependencies = await observeDependencies(object, {
      get: async (name) => nodeNamed(estate, name).object,
      view: async (dependency) => seen.get(nodeNamed(estate, dependency)).view,
    });
    const current = node.above.map((index) => estate.nodes[index].output);
    const { downstream, planned } = downstreamOf(estate, node, dependencies);
    const facts = {
      ...{ object, ledger, approval, downstream },
      job:
        job && (job.result ? { state: 'ended', result: job.result } : { state: 'running', cancelled: job.cancelled }),
      inputs: { state: 'ready', stamp: stampFor(node, current) },
      dependencies: dependencies.fact,
      conflicts: aheadOfDependency(ledger, dependencies.fact),
      outputs: { state: 'unwanted' },
      planStored: true,
      demand: { timers: false, apply: true, previewAfter: 0, retryAfter: node.retryAfter },
    };
    seen.set(node, { facts, current, planned, view: await viewOf(home, facts, dependencies) });
  }
  return seen;
}

/** Makes one decision for one object, and carries it out. It returns whether there was anything to do. */
export async function control(estate, node, onApply) {
  const { facts, current, planned } = (await observeUpTo(estate, node)).get(node);
  const { ledger, job } = node;
  const action = decide(facts, estate.now);
  if (action.type === 'apply') onApply(facts, action);
  if (['plan', 'apply', 'preview'].includes(action.type)) {
    const compareWith = [openStep(ledger)?.preview?.expected ?? []].flat();
    node.job = { action, code: node.code, inputs: action.type === 'preview' ? planned : current, compareWith };
    node.ledger = withClaim(facts, action, `job-${ledger.jobs}`, estate.now);
  } else if (action.type === 'record')
    Object.assign(node, { ledger: record(ledger, ledger.claim, job.result).ledger, job: undefined });
  else if (action.type === 'cancel') job.cancelled = true;
  else if (action.type === 'answer') node.ledger = withRefusal(facts, action.message);
  else if (action.type === 'note') node.ledger = withNotes(facts, estate.now);
  else if (action.type === 'count') node.ledger = withApprover(ledger, facts.approval, estate.now);
  else if (action.type !== 'wait') fail(`Nothing in the simulation calls for "${action.type}".`);
  return action.type !== 'wait';
}

/** It sees the estate as it is at this moment. */
export async function clientOf(estate, by) {
  const all = [...(await observeUpTo(estate, estate.nodes.at(-1))).values()].map(({ facts }) => ({
    ...facts,
    ledger: ownLedger(facts.ledger),
    resource: { metadata: facts.object, spec: facts.object.spec, status: statusOf(facts, estate.now) },
  }));
  return {
    list: async () => all.map(({ resource }) => resource),
    get: async ({ name }) => all.find(({ object }) => object.name === name),
    attended: async () => false,
    changedSince: async () => [],
    async approve(object, approval) {
      const node = nodeNamed(estate, object);
      node.ledger = withApprover(node.ledger, node.approval, estate.now);
      node.approval = { ...approval, by, at: estate.now };
      return node.approval;
    },
  };
}
