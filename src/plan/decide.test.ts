import { describe, expect, test } from 'vitest';
import {
  applied,
  approvalBy,
  claimOf,
  current,
  earlier,
  ended,
  factsOf,
  failed,
  type Given,
  healthChecks,
  minute,
  now,
  planId,
  running,
  savedPlan,
  second,
  settled,
  stampOf,
  verified,
  waiting,
  webhooks,
} from '../../test/support/facts.ts';
import type { GuardrailVerdict } from '../model/guardrails.ts';
import type { Conflict } from '../model/records/ledger.ts';
import { sha256 } from '../support/hash.ts';
import { withApprover } from './approval/approval.ts';
import { type Action, decide } from './decide.ts';
import type { Facts } from './facts.ts';

/** The case, its facts, and the fields that the action has besides its type. */
type Row = [name: string, given: Given, fields?: object];

const auto = { approvePlan: 'auto' };
const once = { timers: false };
const idle = { busy: false };
const busy = { busy: true };
const command = (order: object) => ({ order: JSON.stringify(order) });
const rename = command({ type: 'rename', from: { namespace: 'default', name: 'old' } });

const judged = (action?: GuardrailVerdict['action'], approvals?: number) => ({
  plan: savedPlan({
    guardrails: { key: 'key', verdicts: action ? [{ name: 'rule', action, message: 'No.' }] : [], approvals },
  }),
});
const destructive = savedPlan({ summary: { counts: { delete: 1 }, changes: [] } });
const conflict = (kind: Conflict['kind']) => [{ kind, message: 'Another object has this state.' }];
const inConflict = (kind: Conflict['kind']) => ({
  conflicts: conflict(kind),
  ledger: waiting({}, { conflicts: conflict(kind) }),
});

const pull = { request: { pull: 7, commit: 'c1', key: 'k1' }, stamp: stampOf('pull') };
const previewed = { ...pull.request, fingerprint: '', job: 'job-0', at: now };
const previewing = {
  ledger: settled({ claim: claimOf('plan', { preview: pull.request }) }),
  job: running,
  previews: [pull],
};

const destroy = stampOf('destroy', { destroy: true });
const deleted = (dependants: string[] = [], hadResources = false) => ({ deletion: { dependants, hadResources } });
const destroying: Given = {
  object: deleted(),
  spec: { destroyResourcesOnDeletion: true },
  inputs: { state: 'ready', stamp: destroy },
};

const mocked = { ...current, onMocks: true };
const onMocks = (failing = false): Given => ({
  inputs: { state: 'ready', stamp: mocked },
  dependencies: { busy: false, blocked: { reason: 'DependencyNotReady', message: '', failing } },
});

const rows: Record<Action['type'], Row[]> = {
  plan: [
    ['a unit with mocks for a dependency that has yet to apply', onMocks(), { stamp: mocked }],
    ['a new object', {}, { stamp: current, cause: { kind: 'first' }, urgency: 'changed' }],
    ['changed inputs', { ledger: applied({}, earlier) }, { cause: { kind: 'inputs', changed: ['variable v'] } }],
    [
      'a drift check that is due',
      { ledger: applied({}, current, now - 10 * minute) },
      { cause: { kind: 'drift' }, urgency: 'routine' },
    ],
    ['a last check that lies in the future', { ledger: applied({}, current, now + minute) }, { urgency: 'routine' }],
    ['a replan request', { ledger: settled(), requests: { replan: 't' } }, { urgency: 'asked' }],
    ['a replan request, before an approved apply', { ledger: waiting(), spec: auto, requests: { replan: 't' } }],
    ['a reconcile request', { ledger: settled(), requests: { reconcile: 't' } }, { urgency: 'changed' }],
    ['the one check of `nigari run`', { ledger: settled(), demand: { ...once, checkAfter: 1 } }],
    ['an approved plan for earlier inputs', { ledger: waiting({ stamp: earlier }), approval: approvalBy('ann') }],
    ['an approved plan whose file is gone', { ledger: waiting(), spec: auto, planStored: false }],
    ['an approved plan that is stale', { ledger: waiting({ stale: true }), spec: auto }],
    ['stored outputs that are gone', { ledger: settled(), outputs: { state: 'lost' } }],
    ['an inventory that has just been asked for', { ledger: settled(), spec: { enableInventory: true } }],
    [
      'an edit that sets breakTheGlass',
      { ledger: settled(), spec: { breakTheGlass: true }, object: { generation: 2 } },
    ],
    ['a failure whose retry is due', { ledger: failed({ at: now - 15 * second }) }, { urgency: 'routine' }],
    ['a failure under earlier inputs', { ledger: failed({ fingerprint: earlier.fingerprint }) }],
    ['a failure under an earlier spec', { ledger: failed(), object: { generation: 2 } }],
    ['a failure from before this `nigari run`', { ledger: failed(), demand: { ...once, retryAfter: 1 } }],
    ['the first lost runner', { ledger: failed({ reason: 'RunnerLost' }) }],
    [
      'what a failed apply left undone',
      { ledger: failed({ kind: 'apply' }, { disturbed: true }), requests: { reconcile: 't' } },
      { cause: { kind: 'retry' } },
    ],
    ['a deleted object with resources to destroy', { ...destroying, ledger: applied() }, { stamp: destroy }],
    ['a deleted object that had resources, and has lost its records', { ...destroying, object: deleted([], true) }],
    [
      'its own changed inputs, before a preview',
      { ledger: settled({}, earlier), previews: [pull] },
      { stamp: current },
    ],
  ],

  apply: [
    ['approvePlan: auto', { ledger: waiting(), spec: auto }, { approval: { by: 'auto', via: 'auto' } }],
    ['force', { ledger: waiting(), spec: { force: true } }, { approval: { by: 'spec.force', via: 'auto' } }],
    [
      "the plan's ID in the spec",
      { ledger: waiting(), spec: { approvePlan: planId } },
      { approval: { via: 'spec' }, spends: planId },
    ],
    [
      "tofu-controller's ID for the revision",
      { ledger: waiting(), spec: { approvePlan: 'plan-main-0123456789' } },
      { spends: 'plan-main-0123456789' },
    ],
    [
      '`nigari approve`',
      { ledger: waiting(), approval: approvalBy('ann') },
      { approval: { by: 'ann', via: 'command' } },
    ],
    [
      'the merge of a pull request that showed it',
      { ledger: waiting({ merge: { pull: 7, by: 'ann' } }), spec: { approvePlan: 'merged' } },
      { approval: { via: 'merge' } },
    ],
    [
      'two of two approvals',
      { ledger: waiting({ ...judged(undefined, 2), approvers: ['ann', 'bob'] }) },
      { approval: { by: 'ann, bob' } },
    ],
    ['a held plan that a person has approved', { ledger: waiting(judged('hold')), approval: approvalBy('ann') }],
    ['a warning from a guardrail', { ledger: waiting(judged('warn')), spec: auto }],
    [
      'webhooks that have passed the plan',
      verified('webhooks', {}, { ledger: waiting(), spec: { ...auto, webhooks } }),
    ],
    [
      'the retry of an apply that never began',
      { ledger: failed({ kind: 'apply', at: now - minute }, { run: waiting().run }), spec: auto },
    ],
    [
      'an approved destroy of a deleted object',
      { ...destroying, ledger: applied(waiting({ stamp: destroy })), approval: approvalBy('ann') },
    ],
  ],

  wait: [
    ['the next drift check', { ledger: applied() }, { ...idle, until: now + 9 * minute }],
    ['nothing, without timers', { ledger: applied({}, current, 0), demand: once }, { ...idle, until: undefined }],
    [
      'nothing, without drift detection',
      { ledger: applied({}, current, 0), spec: { disableDriftDetection: true } },
      { ...idle, until: undefined },
    ],
    [
      'a request that has its answer',
      { ledger: settled({ handledReconcile: 't' }), requests: { reconcile: 't' } },
      idle,
    ],
    ['a running job', { ledger: settled({ claim: claimOf('plan') }), job: running, requests: { replan: 't' } }, busy],
    [
      'a job that has been told to stop',
      {
        ledger: settled({ claim: claimOf('plan') }),
        job: { state: 'running', cancelled: true },
        requests: { cancel: 'job-2' },
      },
      busy,
    ],
    [
      'a job other than the cancelled one',
      { ledger: settled({ claim: claimOf('plan') }), job: running, requests: { cancel: 'job-1' } },
      busy,
    ],
    ['the first fetch', { inputs: { state: 'fetching' } }, busy],
    ['a fetch that may replace the inputs', { ledger: waiting(), spec: auto, refreshing: true }, busy],
    ['a dependency at work', { dependencies: { busy: true } }, busy],
    [
      'a dependency that is not ready',
      { dependencies: { busy: false, blocked: { reason: 'DependencyNotReady', message: '', failing: false } } },
      idle,
    ],
    ['a dependency, once the plan on mocks is made', { ...onMocks(), ledger: waiting(), spec: auto }, idle],
    ['a dependency that fails, even with mocks', onMocks(true), idle],
    [
      'a person, after a hook has held the apply',
      { ledger: waiting({ hold: 'No.', heldBy: ['check'] }), spec: { approvePlan: planId } },
      idle,
    ],
    [
      'the destroy of its dependants, even with an approval',
      {
        ledger: waiting(),
        approval: approvalBy('ann'),
        dependants: ['default/app'],
      },
      idle,
    ],
    ['its dependencies, before a rename', { requests: rename, dependencies: busy }, busy],
    ['an invalid manifest', { object: { problem: { reason: 'InvalidManifest', message: '' } } }, idle],
    ['a suspended object, even with an approved plan', { ledger: waiting(), spec: { ...auto, suspend: true } }, idle],
    ['inputs that change as fast as they are planned', { demand: { exhausted: true } }, idle],

    ['a plan without approval', { ledger: waiting() }, idle],
    ['the ID of another plan', { ledger: waiting(), spec: { approvePlan: 'plan-main-00000000000000bb' } }, idle],
    ['an approval of another run', { ledger: waiting({ number: 2 }), approval: approvalBy('ann') }, idle],
    [
      'an approval of another plan file',
      { ledger: waiting(), approval: { ...approvalBy('ann'), planHash: 'other' } },
      idle,
    ],
    [
      "tofu-controller's ID, used once already",
      {
        ledger: waiting({}, { spentApprovals: ['plan-main-0123456789'] }),
        spec: { approvePlan: 'plan-main-0123456789' },
      },
      idle,
    ],
    [
      'a merge that showed other changes',
      { ledger: waiting({ merge: { pull: 7 } }), spec: { approvePlan: 'merged' } },
      idle,
    ],
    ['planOnly', { ledger: waiting(), spec: { ...auto, planOnly: true } }, idle],
    [
      'approvePlan: disable',
      { ledger: waiting(), spec: { approvePlan: 'disable' }, approval: approvalBy('ann') },
      idle,
    ],
    ['a command that applies nothing', { ledger: waiting(), spec: auto, demand: { apply: false } }, idle],
    [
      'a denied plan, whoever approves',
      { ledger: waiting(judged('deny')), spec: auto, approval: approvalBy('ann') },
      idle,
    ],
    ['a plan that a guardrail holds, under auto', { ledger: waiting(judged('hold')), spec: auto }, idle],
    ['a plan that looks like an accident, under auto', { ledger: waiting({ hold: 'Why.' }), spec: auto }, idle],
    ['shared state, under auto', { ...inConflict('shared-state'), spec: auto }, idle],
    ['recurring drift, under auto', { ledger: waiting({ recurs: true }), spec: auto }, idle],
    [
      'one person who approves twice',
      { ledger: waiting({ ...judged(undefined, 2), approvers: ['ann'] }), approval: approvalBy('ann') },
      idle,
    ],
    [
      'an ID in the spec, where a person has to approve',
      { ledger: waiting(judged(undefined, 1)), spec: { approvePlan: planId } },
      idle,
    ],
    [
      'the next window',
      { ledger: waiting(), spec: auto, closed: { until: now + second } },
      { ...idle, until: now + second },
    ],
    [
      'the next try of a webhook that refused',
      verified('webhooks', { passed: false }, { ledger: waiting(), spec: { ...auto, webhooks } }),
      { until: now + 14 * second },
    ],

    ['the first retry', { ledger: failed() }, { until: now + 14 * second }],
    ['the third retry, four times as long', { ledger: failed({}, { failures: 3 }) }, { until: now + 59 * second }],
    [
      'a second lost runner',
      { ledger: failed({ reason: 'RunnerLost' }, { failures: 2 }) },
      { until: now + 29 * second },
    ],
    [
      'an interval, after a lost resource',
      { ledger: failed({ reason: 'ResourceLost' }) },
      { until: now - second + 10 * minute },
    ],
    [
      'nothing, at the retry limit',
      { ledger: failed({ at: 0 }), spec: { remediation: { retries: 1 } } },
      { until: undefined },
    ],
    [
      'nothing, after a failure that only an edit cures',
      { ledger: failed({ at: 0, lasting: true }) },
      { until: undefined },
    ],
    [
      'nothing, after a cancelled apply',
      { ledger: failed({ at: 0, reason: 'Cancelled', kind: 'apply' }) },
      { until: undefined },
    ],

    ['the inputs of a state command', { requests: command({ type: 'list' }), inputs: { state: 'fetching' } }, busy],
    ['a pull request that has its preview', { ledger: settled({ previews: [previewed] }), previews: [pull] }, idle],
    ['a pull request of a suspended object', { ledger: settled(), previews: [pull], spec: { suspend: true } }, idle],
    [
      'a preview, although a drift check is due',
      { ...previewing, ledger: settled({ claim: previewing.ledger.claim }, current, 0) },
      busy,
    ],
    ['the dependants of a deleted object', { object: deleted(['default/next']) }, idle],
    [
      'the apply of a deleted object',
      { object: deleted(), ledger: waiting({ result: 'applying' }, { claim: claimOf('apply') }), job: running },
      busy,
    ],
    [
      'approval of the destroy of a deleted object',
      { ...destroying, ledger: applied(waiting({ stamp: destroy })) },
      idle,
    ],
  ],

  record: [
    ['an ended job', { ledger: waiting({}, { claim: claimOf('plan') }), job: ended({ type: 'same-plan' }) }],
    [
      'an ended job of a suspended object',
      { ledger: waiting({}, { claim: claimOf('plan') }), job: ended({ type: 'same-plan' }), spec: { suspend: true } },
    ],
  ],

  cancel: [
    [
      'a request that names the job',
      { ledger: settled({ claim: claimOf('apply') }), job: running, requests: { cancel: 'job-2' } },
    ],
    ['a preview, when the object has work of its own', { ...previewing, requests: { replan: 't' } }],
    [
      'a preview of a commit that has been replaced',
      { ...previewing, previews: [{ ...pull, request: { ...pull.request, key: 'k2' } }] },
    ],
    ['a preview of a closed pull request', { ...previewing, previews: [] }],
    ['a preview of a suspended object', { ...previewing, spec: { suspend: true } }],
  ],

  preview: [
    ['a pull request of an idle object', { ledger: settled(), previews: [pull] }, pull],
    ['a pull request, while a plan waits for approval', { ledger: waiting(), previews: [pull] }],
    ['a pull request, before a drift check', { ledger: settled({}, current, 0), previews: [pull] }],
    [
      'a pull request with a new commit',
      { ledger: settled({ previews: [{ ...previewed, key: 'k0' }] }), previews: [pull] },
    ],
    [
      'a pull request whose runner was lost',
      { ledger: settled({ previews: [{ ...previewed, again: true }] }), previews: [pull] },
    ],
  ],

  count: [
    ['the only approval that is needed', { ledger: waiting(), approval: approvalBy('ann') }],
    [
      'an approval during a check',
      { ledger: waiting({}, { claim: claimOf('plan') }), job: running, approval: approvalBy('ann') },
    ],
    ['the first of two approvals', { ledger: waiting(judged(undefined, 2)), approval: approvalBy('ann') }],
    [
      'the second of two approvals',
      { ledger: waiting({ ...judged(undefined, 2), approvers: ['ann'] }), approval: approvalBy('bob') },
    ],
  ],

  note: [
    [
      'changes to the state of a folder that seems to have moved, before an apply',
      {
        ledger: waiting({}, { inherited: true, renamedFrom: 'default/s-old' }),
        spec: auto,
        object: { annotations: { 'nigari.dev/set': 's' } },
      },
    ],
    [
      'the destroy of a vanished folder, before an apply',
      {
        ledger: waiting({ stamp: destroy, plan: destructive }),
        spec: auto,
        inputs: { state: 'ready', stamp: destroy },
        object: { annotations: { 'nigari.dev/vanished': 'true' } },
      },
    ],
    ['a new conflict, before an apply', { ledger: waiting(), spec: auto, conflicts: conflict('shared-state') }],
    ['a conflict that has ended', { ledger: settled({ conflicts: conflict('shared-state') }) }],
    ['a first plan that destroys, before an apply', { ledger: waiting({ plan: destructive }), spec: auto }],
    [
      'guardrails that change while the inputs do not',
      { ledger: settled(), spec: { guardrails: { holdDestructive: true } } },
    ],
  ],

  state: [
    ['list', { requests: command({ type: 'list' }) }, { stamp: current, command: { type: 'list' } }],
    ['migrate', { requests: command({ type: 'migrate' }) }, { command: { type: 'migrate' } }],
    [
      'restore, on a suspended object',
      { requests: command({ type: 'restore', snapshot: 2 }), spec: { suspend: true } },
      { command: { snapshot: 2 } },
    ],
    [
      'rename, once the records have moved',
      { requests: rename, ledger: settled({ renamedBy: sha256(rename.order) }) },
      { command: { type: 'rename' } },
    ],
  ],

  command: [
    [
      'import',
      { requests: command({ type: 'import', to: 'random_id.a', id: 'x' }) },
      { open: { command: { type: 'import' } } },
    ],
    ['forget', { requests: command({ type: 'forget', addresses: 'all' }) }, { open: { command: { type: 'forget' } } }],
    ['accept, before an approved apply', { requests: command({ type: 'accept' }), ledger: waiting(), spec: auto }],
    [
      'a command that cannot be read',
      { requests: command({ type: 'from-a-later-release' }) },
      { open: { command: undefined } },
    ],
    [
      'a command for a runner, without inputs',
      { requests: command({ type: 'list' }), inputs: { state: 'failed', reason: 'ArtifactFailed', message: '' } },
    ],
    ['migrate, away from shared state', { requests: command({ type: 'migrate' }), ...inConflict('left-shared') }],
  ],

  rename: [['a rename command', { requests: rename }, { from: { namespace: 'default', name: 'old' } }]],

  publish: [
    ['outputs that their Secret lacks', { ledger: applied(), outputs: { state: 'outdated' } }],
    ['such outputs, before a new plan', { ledger: applied({}, earlier), outputs: { state: 'outdated' } }],
  ],

  verify: [
    ['webhooks, before an apply', { ledger: waiting(), spec: { ...auto, webhooks } }, { check: { kind: 'webhooks' } }],
    ['health checks, after an apply', { ledger: applied(), spec: { healthChecks } }, { check: { kind: 'health' } }],
    [
      'a failed check, at the retry interval',
      verified('health', { passed: false, at: now - 15 * second }, { ledger: applied(), spec: { healthChecks } }),
    ],
    [
      'a failed check, after another job',
      verified('health', { passed: false, job: 0 }, { ledger: applied(), spec: { healthChecks } }),
    ],
  ],

  answer: [
    [
      'a request to a suspended object',
      { spec: { suspend: true }, requests: { replan: 't' } },
      { message: 'It is suspended. Run: nigari resume app' },
    ],
    [
      'a request without inputs',
      { inputs: { state: 'failed', reason: 'ArtifactFailed', message: 'No such branch.' }, requests: { replan: 't' } },
      { message: 'No such branch.' },
    ],
    [
      'a reconcile request without drift detection',
      { ledger: settled(), spec: { disableDriftDetection: true }, requests: { reconcile: 't' } },
      { message: 'Drift detection is off.' },
    ],
  ],

  release: [
    ['a deleted object that leaves its resources', { object: deleted(), ledger: applied() }],
    [
      'a deleted object whose plan still runs',
      { object: deleted(), ledger: applied({ claim: claimOf('plan') }), job: running },
    ],
    [
      "a set's object, even if someone has set destroyResourcesOnDeletion",
      { ...destroying, ledger: applied(), object: { ...deleted(), annotations: { 'nigari.dev/set': 's' } } },
    ],
    ['a deleted object that never applied', { ...destroying, ledger: waiting() }],
    [
      'a deleted object that only watched',
      { ...destroying, ledger: settled(), spec: { ...destroying.spec, planOnly: true } },
    ],
    ['a deleted object whose destroy is applied', { ...destroying, ledger: applied({}, destroy) }],
  ],
};

/** An approval is copied into the ledger before anything else is decided. */
const counted = (facts: Facts): Facts => ({ ...facts, ledger: withApprover(facts.ledger, facts.approval) });

describe.each(Object.entries(rows))('%s', (type, cases) => {
  for (const [name, given, fields] of cases)
    test(name, () =>
      expect(decide(type === 'count' ? factsOf(given) : counted(factsOf(given)), now)).toMatchObject({
        type,
        ...fields,
      }),
    );
});
