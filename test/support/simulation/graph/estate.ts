// Objects that depend on each other, each with one resource and one output, and a runner that works on them.

import { emptyLedger, pendingRun } from '../../../../src/model/records/ledger.ts';
import { beyondPreview } from '../../../../src/plan/downstream/compare.ts';
import { idKeyFor, planId } from '../../../../src/plan/plan-id.ts';
import { sha256 } from '../../../../src/support/hash.ts';
import { blob, resultOf, savedPlan, stampOf } from '../../facts.ts';

/** Stands for a value that is not known until an apply. */
export const unknown = '?';

/** `shapes` has, for each object, the earlier ones that it depends on, and whether its output is known only after an apply. */
export function newEstate(shapes) {
  const nodes = shapes.map(({ above, opaque }, index) => ({
    object: {
      namespace: 'ns',
      name: `o${index}`,
      uid: `o${index}`,
      generation: 1,
      requests: {},
      spec: { dependsOn: above.map((each) => ({ name: `o${each}` })) },
    },
    above,
    opaque,
    code: 0,
    /** What a data source reads. It is no input. */
    outside: 0,
    /** The resource, and the output, as the last apply has left them. */
    real: null,
    output: null,
    serial: 0,
    ledger: emptyLedger,
  }));
  return { nodes, blobs: new Map(), now: Date.now() };
}

export function store(estate, kind, content) {
  const ref = blob(kind, sha256(JSON.stringify(content)));
  estate.blobs.set(ref.hash, content);
  return ref;
}

export const stampFor = (node, inputs) =>
  stampOf(JSON.stringify([node.code, inputs]), {
    parts: {
      code: String(node.code),
      ...Object.fromEntries(inputs.map((input, index) => [`variable ${index}`, String(input)])),
    },
  });

export const wantedBy = ({ code, outside }, inputs) => ({ code, outside, ...inputs });

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The change as the engine would give it. Its output follows from the resource, or is drawn anew. */
function changeOf(node, inputs) {
  const wanted = wantedBy(node, inputs);
  if (isSame(wanted, node.real)) return undefined;
  const entries = Object.entries(wanted);
  return {
    address: 'thing.a',
    actions: ['update'],
    before: node.real,
    after: Object.fromEntries(entries.filter(([, value]) => value !== unknown)),
    unknown: Object.fromEntries(entries.flatMap(([key, value]) => (value === unknown ? [[key, true]] : []))),
    output: node.opaque || inputs.includes(unknown) ? unknown : sha256(JSON.stringify(wanted)).slice(0, 4),
  };
}

const settled = { lineage: 'L', outputs: { blob: blob('outputs'), names: [] } };
const summary = { counts: { update: 1 }, changes: [] };

/** Ends the node's job. `onApply` is told of each change that reaches the infrastructure. */
export function work(estate, node, fails, onApply) {
  const { job } = node;
  if (!job || job.result) return;
  const end = (outcome, more = {}) =>
    Object.assign(job, { result: resultOf(outcome, { finishedAt: estate.now, ...more }) });
  if (job.cancelled) return end({ type: 'failed', reason: 'Cancelled', message: '', began: false });
  if (job.action.type === 'apply') {
    const { plan } = node.ledger.run;
    if (plan.state.serial !== node.serial) return end({ type: 'stale', message: '' });
    const change = estate.blobs.get(plan.text.hash);
    onApply(change);
    node.serial += 1;
    if (fails) return end({ type: 'failed', reason: 'TFExecApplyFailed', message: '', began: true });
    node.real = wantedBy(
      change.after,
      node.above.map((_, index) => change.after[index]),
    );
    node.output = change.output === unknown ? `drawn ${node.serial}` : change.output;
    return end({ type: 'applied', ...settled });
  }
  if (fails) return end({ type: 'failed', reason: 'TFExecPlanFailed', message: '', began: false });
  const change = changeOf({ ...node, code: job.code }, job.inputs);
  const state = { lineage: 'L', serial: node.serial };
  const id = planId(
    'main',
    idKeyFor('key', job.action.stamp.fingerprint, node.ledger),
    JSON.stringify(change) ?? '',
    state,
  );
  const text = change && store(estate, 'text', change);
  const outputs = change && { blob: store(estate, 'planned', change.output) };
  if (job.action.type === 'preview') {
    const certainty = job.inputs.includes(unknown) ? 'partial' : 'exact';
    const expected = store(estate, 'expected', change ? [change] : []);
    return end({ type: 'previewed', plan: change && { summary, text, effect: id }, certainty, id, expected, outputs });
  }
  if (!change) return end({ type: 'no-changes', message: '', ...settled });
  const compared = job.compareWith.map(({ hash }) => ({
    expected: hash,
    differences: beyondPreview([change], estate.blobs.get(hash)),
  }));
  const pending = pendingRun(node.ledger);
  if (id === pending?.plan.id && !pending.stale) return end({ type: 'same-plan' }, { compared });
  end(
    {
      type: 'changes',
      plan: savedPlan({ id, state, summary, text, outputs, file: blob('plan', `${id} ${node.ledger.jobs}`) }),
    },
    { compared },
  );
}
