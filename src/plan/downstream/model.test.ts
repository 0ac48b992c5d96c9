// Drives rollouts through random graphs and random sequences of events. The rules judge by what a person was shown and
// has approved, and not by the ledger.

import { deepEqual, fail, ok } from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clientOf, control } from '../../../test/support/simulation/graph/controller.ts';
import { newEstate, wantedBy, work } from '../../../test/support/simulation/graph/estate.ts';
import { approveRollout, cancelRollout } from '../../client/rollout/approve.ts';
import { readRollouts } from '../../client/rollout/rollout.ts';
import { pendingRun } from '../../model/records/ledger.ts';

const shapes = fc
  .array(fc.record({ picks: fc.uniqueArray(fc.nat(9), { maxLength: 2 }), opaque: fc.boolean() }), {
    minLength: 2,
    maxLength: 5,
  })
  .map((all) =>
    all.map(({ picks, opaque }, index) => ({
      opaque,
      above: index ? [...new Set(picks.map((pick) => pick % index))] : [],
    })),
  );

const weights = {
  control: 6,
  work: 5,
  settle: 6,
  rollout: 5,
  edit: 4,
  outside: 3,
  fail: 2,
  cancel: 1,
  approve: 1,
  replan: 1,
};
const kinds = fc.constantFrom(...Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind)));
const sequences = fc.array(fc.tuple(kinds, fc.nat(9)), { minLength: 15, maxLength: 50, size: 'max' });

function simulate(graph, seen) {
  const estate = newEstate(graph);
  /** By node: the changes that a person has seen and approved, and that have not been applied. */
  const granted = new Map(estate.nodes.map((node) => [node, []]));
  const [rollouts, failed] = [[], new Map()];

  /** An apply is judged when it is claimed, since a cancellation after that comes too late. */
  function checkApply(node, facts, { approval }) {
    const change = estate.blobs.get(pendingRun(node.ledger).plan.text.hash);
    const isShown = ({ shown }) =>
      JSON.stringify(shown.before) === JSON.stringify(change.before) &&
      Object.entries(shown.after).every(([key, value]) => change.after[key] === value);
    const grant = granted
      .get(node)
      .findLast((each) => isShown(each) && Boolean(each.id) === (approval.via === 'rollout'));
    ok(grant, 'nothing is applied that no approved plan or preview has shown');
    granted.set(
      node,
      granted.get(node).filter((each) => each !== grant),
    );
    ok(!grant.id || !facts.dependencies.blocked, 'a rollout applies in order');
    const above = (each) => each.above.flatMap((index) => [estate.nodes[index], ...above(estate.nodes[index])]);
    ok(
      !grant.id || grant.isPlan || !above(node).some((each) => failed.get(each) === grant.id),
      'a failure stops its dependants',
    );
    node.applying = grant.id;
    seen.add(
      grant.id ? `${grant.isPlan ? 'plan' : grant.certainty} applied` : facts.dependencies.blocked ? 'hotfix' : 'by ID',
    );
  }

  const step = (node) => control(estate, node, (facts, action) => checkApply(node, facts, action));
  const finish = (node, fails = false) => work(estate, node, fails, () => fails && failed.set(node, node.applying));

  async function settle() {
    for (let round = 0, busy = true; busy; round++) {
      if (round > 50) fail('it does not come to rest');
      busy = false;
      for (const node of estate.nodes) {
        for (finish(node); await step(node); finish(node)) busy = true;
        seen.add(node.ledger.rollout?.ended);
      }
    }
  }

  async function rollout() {
    const client = await clientOf(estate, 'ann');
    const { whole } = await readRollouts(client, undefined, { timeoutMs: 0 });
    for (const { details, text, run, certainty } of whole.items) {
      const node = estate.nodes.find(({ object }) => object === details.object);
      if (text)
        granted.get(node).push({ id: whole.id, shown: estate.blobs.get(text.hash), isPlan: Boolean(run), certainty });
    }
    await approveRollout(client, whole);
    if (whole.items.length) rollouts.push(whole.id);
  }

  const events = {
    control: step,
    work: finish,
    settle,
    rollout,
    fail: async (node) => {
      for (let round = 0; round < 4 && !node.job; round++) await step(node);
      finish(node, true);
    },
    edit: (node) => Object.assign(node, { code: (node.code + 1) % 3 }),
    outside: (node) => Object.assign(node, { outside: 1 - node.outside }),
    replan: (node) => Object.assign(node.object.requests, { replan: `token ${node.ledger.jobs}` }),
    async cancel() {
      const id = rollouts.at(-1);
      if (!id || !(await cancelRollout(await clientOf(estate, 'ann'), undefined, id).catch(() => undefined))) return;
      for (const [node, grants] of granted)
        granted.set(
          node,
          grants.filter((each) => each.id !== id),
        );
    },
    async approve(node) {
      const run = pendingRun(node.ledger);
      if (!run) return;
      granted.get(node).push({ shown: estate.blobs.get(run.plan.text.hash) });
      await (await clientOf(estate, 'bob')).approve(node.object, {
        run: run.number,
        planId: run.plan.id,
        planHash: run.plan.file.hash,
      });
    },
  };
  return { estate, events };
}

test('in any graph, only what was shown is applied, and one undisturbed rollout applies all of it', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(shapes, sequences, async (graph, sequence) => {
    const { estate, events } = simulate(graph, seen);
    const { nodes } = estate;
    for (const [kind, pick] of sequence) await events[kind](nodes[pick % nodes.length]);

    await events.settle();
    await events.cancel();
    for (const node of nodes) Object.assign(node, { code: 7, retryAfter: node.ledger.jobs });
    await events.settle();
    await events.rollout();
    await events.settle();
    for (const node of nodes)
      deepEqual(
        node.real,
        wantedBy(
          node,
          node.above.map((index) => nodes[index].output),
        ),
      );
  });
  const cases = [
    'plan applied',
    'exact applied',
    'partial applied',
    'by ID',
    'stopped',
    'failed',
    'lapsed',
    'cancelled',
    'superseded',
  ];
  // A rule proves nothing until the cases that it is about have come up, and a rare one may take a further seed.
  const missing = () => cases.filter((name) => !seen.has(name));
  const { seed = 0 } = fc.readConfigureGlobal();
  for (let round = 0; round < 10 && missing().length; round++) await fc.assert(property, { seed: seed + round });
  expect(missing()).toEqual([]);
});
