// Drives the decision logic against a simulated engine, through random edits, commits, approvals, drift and crashes.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lostResult } from '../model/job.ts';
import { emptyLedger, pendingRun } from '../model/records/ledger.ts';
import { readyOf } from '../model/status.ts';
import { decide, openRequests, urgencyOf } from './decide.ts';
import { continuous } from './facts.ts';
import { fingerprint } from './fingerprint.ts';
import { withClaim, withRefusal } from './ledger/claim.ts';
import { record } from './ledger/record.ts';
import { idKeyFor, planId, upstreamPlanId } from './plan-id.ts';
import { statusOf } from './status/status.ts';

function simulation() {
  const s = {
    now: 0,
    /** What the user controls. The module asks for one thing, named after its code and its variable. */
    code: 'x',
    variable: 'A',
    commit: 1,
    object: { namespace: 'default', name: 'app', uid: 'u', generation: 1, spec: { interval: '10m' }, requests: {} },
    approval: undefined,
    /** The infrastructure and its state. */
    real: undefined,
    serial: 0,
    /** What nigari stores. */
    ledger: emptyLedger,
    blobs: new Map(),
    job: undefined,
    /** What the test remembers in order to judge. */
    inForce: undefined,
    applied: new Set(),
    spent: new Set(),
    meanings: new Map(),
    firstPlans: new Map(),
    seenIds: [],
  };
  const wanted = () => s.code + s.variable;
  const revision = () => `main@sha1:${s.commit.toString(16).padStart(10, '0').padEnd(40, 'f')}`;
  const edit = (spec) => {
    s.object = { ...s.object, generation: s.object.generation + 1, spec: { ...s.object.spec, ...spec } };
  };

  function facts() {
    const fixed = {
      dir: '',
      engine: { name: 'tofu', version: '1' },
      env: {},
      backend: { kind: 'local' },
      workspace: 'default',
      destroy: false,
    };
    const print = fingerprint('key', { ...fixed, files: s.code, variables: { v: s.variable } });
    return {
      object: s.object,
      ledger: s.ledger,
      approval: s.approval,
      job: s.job && (s.job.result ? { state: 'ended', result: s.job.result } : { state: 'running' }),
      inputs: { state: 'ready', stamp: { ...print, revision: revision(), tree: '', destroy: false, absent: [] } },
      dependencies: { busy: false },
      outputs: { state: 'unwanted' },
      planStored: s.blobs.has(pendingRun(s.ledger)?.plan.file.hash),
      demand: continuous,
    };
  }

  function control() {
    const seen = facts();
    const action = decide(seen, s.now);
    if (action.type === 'record') {
      s.ledger = record(s.ledger, s.ledger.claim, s.job.result).ledger;
      s.job = undefined;
    } else if (action.type === 'answer') s.ledger = withRefusal(seen, action.message);
    else if (action.type !== 'wait') {
      expect(s.job, 'one job at a time').toBeUndefined();
      const run = pendingRun(s.ledger);
      if (action.type === 'apply') expectApproved(run);
      const awaited = action.type === 'apply' || Boolean(openRequests(seen).replan);
      expect(urgencyOf(action) === 'asked', 'what a person waits for goes first').toBe(awaited);
      const idKey = idKeyFor('key', seen.inputs.stamp.fingerprint, s.ledger);
      s.job = {
        kind: action.type,
        wanted: wanted(),
        revision: revision(),
        run,
        idKey,
        stale: run?.stale || !seen.planStored,
        by: action,
      };
      s.ledger = withClaim(seen, action, `job-${s.ledger.jobs}`, s.now);
    }
    return action.type;
  }

  function expectApproved({ plan }) {
    const value = s.object.spec.approvePlan ?? '';
    const byRevision = [...s.firstPlans].some(([first, id]) => id === plan.id && upstreamPlanId(first) === value);
    const approved =
      value === 'auto' || value === plan.id || s.approval?.planId === plan.id || (byRevision && !s.spent.has(value));
    expect(approved && value !== 'disable', `${plan.id} is approved`).toBe(true);
    expect(s.blobs.get(plan.file.hash).to, 'the plan is for the current inputs').toBe(wanted());
  }

  const settled = { lineage: 'L', outputs: { blob: { kind: 'outputs', hash: '' }, names: [] } };

  function plan(job) {
    const id = planId('main', job.idKey, `${s.real}>${job.wanted}`, { lineage: 'L', serial: s.serial });
    if (!s.firstPlans.has(job.revision)) s.firstPlans.set(job.revision, id);
    if (s.real === job.wanted) {
      s.inForce = job.wanted;
      return { type: 'no-changes', message: '', ...settled };
    }
    const meaning = JSON.stringify([s.real, job.wanted, s.serial, s.applied.size]);
    expect(s.meanings.get(id) ?? meaning, 'one ID, one plan').toBe(meaning);
    expect(s.meanings.get(meaning) ?? id, 'one plan, one ID').toBe(id);
    s.meanings.set(id, meaning).set(meaning, id);
    s.seenIds.push(id);
    if (id === job.run?.plan.id && !job.stale) return { type: 'same-plan' };
    const file = { kind: 'plan', hash: `file-${s.ledger.jobs}` };
    s.blobs.set(file.hash, { to: job.wanted, serial: s.serial, drift: s.inForce === job.wanted });
    const state = { lineage: 'L', serial: s.serial };
    return {
      type: 'changes',
      plan: { id, file, attachments: file, text: file, state, summary: { counts: {}, changes: [] } },
    };
  }

  function apply({ run, by }, ending) {
    const saved = s.blobs.get(run.plan.file.hash);
    if (saved?.serial !== s.serial) return { type: 'stale', message: 'stale' };
    expect(s.applied.has(run.plan.id), 'no plan is applied twice').toBe(false);
    s.applied.add(run.plan.id);
    if (by.spends) s.spent.add(by.spends);
    // A failed apply may have changed nothing, state included.
    if (ending !== 'fail' || s.applied.size % 3 === 0) {
      s.real = ending === 'fail' ? 'half' : saved.to;
      s.serial += 1;
    }
    s.inForce = ending === 'succeed' ? saved.to : undefined;
    if (ending === 'die late') return lostResult({ reason: 'RunnerLost', message: 'lost' }, true, s.now).outcome;
    return ending === 'fail'
      ? { type: 'failed', reason: 'TFExecApplyFailed', message: 'no', began: true }
      : { type: 'applied', ...settled };
  }

  function work(ending) {
    const { job } = s;
    if (!job || job.result) return;
    const lost = ending === 'die early' || (job.kind === 'plan' && ending !== 'succeed');
    const reason = ending === 'fail' ? 'TFExecPlanFailed' : 'RunnerLost';
    const outcome = lost
      ? { type: 'failed', reason, message: 'no', began: false }
      : job.kind === 'plan'
        ? plan(job)
        : apply(job, ending);
    job.result = { outcome, timings: {}, finishedAt: s.now };
  }

  function settle() {
    for (let round = 0; round < 40; round++) {
      work('succeed');
      if (control() === 'wait') return;
    }
    expect.fail('it does not come to rest');
  }

  const pick = (index) => s.seenIds.at(-1 - (index % Math.min(s.seenIds.length, 3)));
  const steps = {
    control,
    settle,
    work,
    variable: (value) => Object.assign(s, { variable: value }),
    commit: (code) => Object.assign(s, { commit: s.commit + 1, code: code ?? s.code }),
    mode: (approvePlan) => edit({ approvePlan }),
    approveInSpec: (index) => edit({ approvePlan: pick(index) }),
    approveRevision: () => edit({ approvePlan: upstreamPlanId(revision()) }),
    approve() {
      const run = pendingRun(s.ledger);
      if (run) s.approval = { run: run.number, planId: run.plan.id, planHash: run.plan.file.hash, by: 'user' };
    },
    drift: () => Object.assign(s, { real: 'tampered' }),
    touchState: () => Object.assign(s, { serial: s.serial + 1 }),
    losePlan: () => !s.job && s.blobs.clear(),
    wait: () => Object.assign(s, { now: s.now + 600_000 }),
    replan: () => Object.assign(s.object, { requests: { replan: `token-${s.now++}` } }),
  };

  function expectTruthfulStatus() {
    const status = statusOf(facts(), s.now);
    const ready = readyOf(status);
    const ledger = s.job?.result ? record(s.ledger, s.ledger.claim, s.job.result).ledger : s.ledger;
    const saved = s.blobs.get(ledger.run?.plan?.file.hash);
    if (ready.status === 'True') expect(s.inForce, 'Ready speaks for the current inputs').toBe(wanted());
    if (ready.reason === 'DriftDetected') expect(saved.drift, 'drift has unchanged inputs').toBe(true);
    if (ready.reason === 'TerraformPlannedWithChanges') expect(saved.drift, 'a new plan is not drift').toBe(false);
    if (status.plan.pending && ledger.claim?.kind !== 'apply') {
      expect([status.plan.pending, saved?.to], 'status and stored plan agree').toEqual([ledger.run.plan.id, wanted()]);
    }
    expect(statusOf(facts(), s.now, status), 'status can be wiped').toEqual(status);
  }

  return { s, steps, wanted, expectTruthfulStatus };
}

const step = (name, argument = fc.constant(undefined), weight = 1) => ({
  arbitrary: fc.tuple(fc.constant(name), argument),
  weight,
});
const anyStep = fc.oneof(
  step('control', undefined, 8),
  step('work', fc.constantFrom('succeed', 'succeed', 'succeed', 'fail', 'die early', 'die late'), 6),
  step('settle', undefined, 3),
  step('variable', fc.constantFrom('A', 'B'), 2),
  step('commit', fc.constantFrom(undefined, 'x', 'y')),
  step('mode', fc.constantFrom(undefined, 'auto', 'disable')),
  step('approveInSpec', fc.nat(2), 2),
  step('approve', undefined, 2),
  ...['approveRevision', 'drift', 'touchState', 'losePlan', 'wait', 'replan'].map((name) => step(name)),
);

test('no sequence of events breaks the rules on drift, approval and records', () => {
  let applies = 0;
  fc.assert(
    fc.property(fc.array(anyStep, { minLength: 20, maxLength: 80, size: 'max' }), (sequence) => {
      const { s, steps, wanted, expectTruthfulStatus } = simulation();
      for (const [name, argument] of sequence) {
        steps[name](argument);
        expectTruthfulStatus();
      }
      applies += s.applied.size;

      steps.mode('auto');
      for (let round = 0; round < 3; round++) {
        steps.wait();
        steps.settle();
        if (s.ledger.run?.recurs) steps.approve();
      }
      expect(s.real, 'it converges').toBe(wanted());
      expect(s.ledger.answer?.token, 'requests are answered').toBe(s.object.requests.replan);
    }),
    { numRuns: 200 },
  );
  expect(applies).toBeGreaterThan(100);
});
