import { describe, expect, test } from 'vitest';
import {
  applied,
  approvalBy,
  blob,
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
  settled,
  stampOf,
  verified,
  waiting,
  webhooks,
} from '../../../test/support/facts.ts';
import { fieldsOf } from '../../../test/support/fields.ts';
import type { Judgement } from '../../model/guardrails.ts';
import type { Reason } from '../../model/problem.ts';
import type { Conflict } from '../../model/records/ledger.ts';
import { type Condition, readyOf } from '../../model/status.ts';
import { statusOf } from './status.ts';

/** The other reasons belong to other conditions. */
type ReadyReason = Exclude<
  Reason,
  'ForceUnlock' | 'HealthChecksSucceed' | 'TerraformAppliedFail' | 'TerraformOutputsAvailable'
>;

/** The case, its facts, the status of the Ready condition, and a part of its message. */
type Row = [name: string, given: Given, status: Condition['status'], message: string];

const message = 'It went wrong.';
const ofJob = (reason: Reason): Row => ['a job fails', { ledger: failed({ reason }) }, 'False', message];
const ofInputs = (reason: Reason): Row => [
  'the inputs cannot be read',
  { ledger: applied(), inputs: { state: 'failed', reason, message } },
  'False',
  message,
];
const ofObject = (reason: Reason): Row => [
  'the object cannot be acted on',
  { ledger: applied(), object: { problem: { reason, message } } },
  'False',
  message,
];
const ofRunner = (reason: Reason): Row => [
  'a job cannot start',
  { ledger: applied({ claim: claimOf('plan') }), job: { state: 'running', obstacle: { reason, message } } },
  'False',
  message,
];

const { revision } = current;
const auto = { approvePlan: 'auto' };
const drift = { cause: { kind: 'drift' as const, changed: [] } };
const judged = (guardrails: Partial<Judgement>) => ({
  plan: savedPlan({ guardrails: { key: 'key', verdicts: [], ...guardrails } }),
});
const verdict = (action: 'deny' | 'hold' | 'warn') => ({ name: 'rule', action, message });
const inConflict = (kind: Conflict['kind']) => ({ conflicts: [{ kind, message }] });
const applying = { ledger: waiting({ result: 'applying' }, { claim: claimOf('apply') }), job: running };
const outputs = { blob: blob('outputs'), names: ['url'] };
const destroy = stampOf('destroy', { destroy: true });
const deleted = (dependants: string[] = []) => ({ deletion: { dependants, hadResources: true } });

const rows: Record<ReadyReason, Row[]> = {
  TerraformAppliedSucceed: [
    ['after an apply', { ledger: applied() }, 'True', `Applied successfully: ${revision}`],
    [
      'after a destroy',
      { ledger: applied({}, destroy), inputs: { state: 'ready', stamp: destroy } },
      'True',
      'Destroy applied successfully',
    ],
    [
      'while a drift check runs',
      { ledger: applied({ claim: claimOf('plan', drift) }), job: running },
      'True',
      'Applied',
    ],
    [
      'before the result is recorded',
      { ...applying, job: ended({ type: 'applied', lineage: 'lineage', outputs }) },
      'True',
      'Applied',
    ],
    ['while suspended', { ledger: applied(), spec: { suspend: true } }, 'True', 'Applied'],
    ['with targets', { ledger: applied(), spec: { targets: ['random_id.a'] } }, 'True', 'Only a part was checked'],
    [
      'while a preview cannot start',
      {
        ledger: applied({ claim: claimOf('plan', { preview: { pull: 7, commit: 'c', key: 'k' } }) }),
        job: { state: 'running', obstacle: { reason: 'RunnerUnavailable', message } },
      },
      'True',
      'Applied',
    ],
  ],
  TerraformOutputsWritten: [
    [
      'outputs are in their Secret',
      { ledger: applied(), outputs: { state: 'published' } },
      'True',
      `Outputs written: ${revision}`,
    ],
  ],
  TerraformPlannedNoChanges: [['a plan finds nothing', { ledger: settled() }, 'True', `Plan no changes: ${revision}`]],
  NoDrift: [
    [
      'a drift check finds nothing',
      { ledger: settled({ baseline: { stamp: current, at: now, how: 'no-drift', lineage: '' } }) },
      'True',
      `No drift: ${revision}`,
    ],
  ],

  Progressing: [
    ['the first fetch', { inputs: { state: 'fetching' } }, 'Unknown', 'Fetching the source'],
    ['a new object', {}, 'Unknown', `Planning: ${revision}`],
    ['changed inputs', { ledger: applied({}, earlier) }, 'Unknown', 'Planning'],
    ['a failure under earlier inputs', { ledger: failed({ fingerprint: earlier.fingerprint }) }, 'Unknown', 'Planning'],
    ['a plan whose file is gone', { ledger: waiting(), planStored: false }, 'Unknown', 'Planning'],
    ['an apply', applying, 'Unknown', `Applying ${planId}`],
    [
      'a shell in the runner',
      { ledger: applied({ claim: claimOf('plan', { glass: true }) }), job: running },
      'Unknown',
      'Breaking the glass',
    ],
    ['webhooks', { ledger: waiting(), spec: { webhooks } }, 'Unknown', 'Asking webhooks'],
    ['health checks', { ledger: applied(), spec: { healthChecks } }, 'Unknown', 'Running health checks'],
    ['outputs', { ledger: applied(), outputs: { state: 'outdated' } }, 'Unknown', 'Writing outputs'],
  ],
  Suspended: [
    [
      'changed inputs are not planned',
      { ledger: applied({}, earlier), spec: { suspend: true } },
      'Unknown',
      'have not been planned',
    ],
  ],
  TerraformPlannedWithChanges: [
    ['without approval', { ledger: waiting() }, 'Unknown', `set approvePlan: "${planId}" to approve this plan.`],
    [
      'with the ID of another plan',
      { ledger: waiting(), spec: { approvePlan: 'plan-main-ff' } },
      'Unknown',
      'stale or unknown',
    ],
    ['approved', { ledger: waiting(), spec: auto }, 'Unknown', 'Plan generated'],
    ['planOnly', { ledger: waiting(), spec: { planOnly: true } }, 'Unknown', 'plan only mode'],
    ['approvePlan: disable', { ledger: waiting(), spec: { approvePlan: 'disable' } }, 'Unknown', 'nothing is applied'],
    [
      'held',
      { ledger: waiting({ hold: 'Why.' }), spec: auto, object: { namespace: 'team' } },
      'Unknown',
      `Why. To apply the plan all the same, run "nigari approve app ${planId} -n team".`,
    ],
    [
      'held by a guardrail',
      { ledger: waiting(judged({ verdicts: [verdict('hold')] })), spec: auto },
      'Unknown',
      `Held by guardrail rule: ${message}`,
    ],
    [
      'with too few approvals',
      { ledger: waiting(judged({ approvals: 2 })), approval: approvalBy('ann') },
      'Unknown',
      'it has 1 of 2 approvals (ann)',
    ],
    ['without a merge', { ledger: waiting(), spec: { approvePlan: 'merged' } }, 'Unknown', 'No merged pull request'],
    ['outside a window, and not approved', { ledger: waiting(), closed: {} }, 'Unknown', 'to approve this plan'],
    [
      'the destroy of a deleted object',
      { ledger: waiting(), object: deleted(), spec: { destroyResourcesOnDeletion: true } },
      'Unknown',
      'Deletion waits for the destroy',
    ],
  ],
  OutsideWindow: [
    [
      'a window opens later',
      { ledger: waiting(), spec: auto, closed: { until: now + minute } },
      'Unknown',
      'opens at 2026-01-05T12:01:00Z',
    ],
    ['the windows never meet', { ledger: waiting(), spec: auto, closed: {} }, 'Unknown', 'opens never'],
  ],
  StateShared: [
    ['another object has the same state', { ledger: settled(inConflict('shared-state')) }, 'Unknown', message],
  ],

  DriftDetected: [
    ['a drift check finds changes', { ledger: waiting(drift) }, 'False', 'Drift detected: random_id.a (create).'],
    [
      'it comes back after each repair',
      { ledger: waiting({ ...drift, recurs: true }), spec: auto },
      'False',
      'Recurring drift',
    ],
  ],
  GuardrailDenied: [
    [
      'whoever approves',
      { ledger: waiting(judged({ verdicts: [verdict('deny')] })), approval: approvalBy('ann') },
      'False',
      `${planId} cannot be applied.\nDenied by guardrail rule`,
    ],
  ],
  StateChanged: [
    ofJob('StateChanged'),
    [
      'a plan was made against other state',
      { ledger: waiting({}, { strayed: { message, seen: { lineage: 'other', serial: 1, empty: false } } }) },
      'False',
      `${message}\nPlan generated`,
    ],
    ['the state is an old copy from before a rename', { ledger: settled(inConflict('renamed')) }, 'False', message],
  ],
  RetryLimitReached: [
    [
      'after the last retry',
      { ledger: failed({}, { failures: 3 }), spec: { remediation: { retries: 3 } } },
      'False',
      `Gave up after 3 failures: ${message}`,
    ],
  ],
  ResourceLost: [
    ofJob('ResourceLost'),
    [
      'a retry limit does not hide it',
      { ledger: failed({ reason: 'ResourceLost' }), spec: { remediation: { retries: 0 } } },
      'False',
      message,
    ],
  ],
  RunnerLost: [
    ofJob('RunnerLost'),
    [
      'while another runner plans',
      { ledger: failed({ reason: 'RunnerLost' }, { claim: claimOf('plan') }), job: running },
      'False',
      'Another runner is planning it again.',
    ],
  ],
  PostPlanningWebhookFailed: [
    [
      'a webhook refuses',
      verified('webhooks', { passed: false, message }, { ledger: waiting(), spec: { webhooks } }),
      'False',
      message,
    ],
  ],
  HealthChecksFailed: [
    [
      'a check fails',
      verified('health', { passed: false, message }, { ledger: applied(), spec: { healthChecks } }),
      'False',
      message,
    ],
  ],
  OutputsWritingFailed: [
    ['the Secret cannot be written', { ledger: applied(), outputs: { state: 'failed', message } }, 'False', message],
  ],
  DependencyNotReady: [
    [
      'a dependency waits',
      {
        ledger: applied(),
        dependencies: { busy: false, blocked: { reason: 'DependencyNotReady', message, failing: false } },
      },
      'False',
      message,
    ],
  ],
  DeletionBlockedByDependantsReason: [
    [
      'another object depends on it',
      { ledger: applied(), object: deleted(['default/next']) },
      'False',
      'depend on it: default/next',
    ],
  ],

  // These are passed on from where they arise.
  AccessDenied: [ofInputs('AccessDenied')],
  ArtifactFailed: [ofInputs('ArtifactFailed')],
  TemplateGenerationFailed: [ofInputs('TemplateGenerationFailed')],
  VarsGenerationFailed: [ofInputs('VarsGenerationFailed')],
  InvalidManifest: [ofObject('InvalidManifest')],
  ManifestMissing: [ofObject('ManifestMissing')],
  NamespaceTerminating: [ofObject('NamespaceTerminating')],
  ReconciliationFailed: [ofObject('ReconciliationFailed')],
  RunnerQuotaExhausted: [ofRunner('RunnerQuotaExhausted')],
  RunnerUnavailable: [ofRunner('RunnerUnavailable')],
  Cancelled: [ofJob('Cancelled')],
  DriftDetectionFailed: [ofJob('DriftDetectionFailed')],
  LockHeld: [ofJob('LockHeld')],
  SelectWorkspaceFailed: [ofJob('SelectWorkspaceFailed')],
  StateNotSaved: [ofJob('StateNotSaved')],
  TFExecApplyFailed: [ofJob('TFExecApplyFailed')],
  TFExecInitFailed: [ofJob('TFExecInitFailed')],
  TFExecNewFailed: [ofJob('TFExecNewFailed')],
  TFExecOutputFailed: [ofJob('TFExecOutputFailed')],
  TFExecPlanFailed: [ofJob('TFExecPlanFailed')],
  TimedOut: [ofJob('TimedOut')],
};

describe.each(Object.entries(rows))('Ready: %s', (reason, cases) => {
  for (const [name, given, status, part] of cases)
    test(name, () => {
      const ready = readyOf(statusOf(factsOf(given), now));
      expect(ready).toMatchObject({ status, reason, message: expect.stringContaining(part) });
    });
});

const planned = { Plan: 'True TerraformPlannedWithChanges' };
const done = { ...planned, Apply: 'True TerraformAppliedSucceed' };

test.for<[string, Given, object]>([
  ['a new object', {}, {}],
  ['a plan that waits', { ledger: waiting() }, planned],
  ['a plan without changes', { ledger: settled() }, { Plan: 'False TerraformPlannedNoChanges' }],
  [
    'a plan that a webhook refuses',
    verified('webhooks', { passed: false }, { ledger: waiting(), spec: { webhooks } }),
    { Plan: 'False PostPlanningWebhookFailed' },
  ],
  ['a running apply', applying, { ...planned, Apply: 'Unknown Progressing' }],
  ['an apply', { ledger: applied() }, done],
  [
    'a failed apply',
    { ledger: failed({ kind: 'apply' }, { lastAttempt: { planId, at: now, error: message } }) },
    { Apply: 'False TerraformAppliedFail' },
  ],
  ['outputs', { ledger: applied({ outputs }) }, { ...done, Output: 'True TerraformOutputsAvailable' }],
  [
    'written outputs',
    { ledger: applied({ outputs }), outputs: { state: 'published' } },
    { ...done, Output: 'True TerraformOutputsWritten' },
  ],
  [
    'outputs that cannot be written',
    { ledger: applied(), outputs: { state: 'failed', message } },
    { ...done, Output: 'False OutputsWritingFailed' },
  ],
  [
    'passed health checks',
    verified('health', {}, { ledger: applied(), spec: { healthChecks } }),
    { ...done, HealthCheck: 'True HealthChecksSucceed' },
  ],
  ['a held lock', { ledger: failed({ reason: 'LockHeld' }) }, { StateLocked: 'True LockHeld' }],
  ['a broken lock', { ledger: applied({ unlocked: 'lock' }) }, { ...done, StateLocked: 'False ForceUnlock' }],
  [
    'the retry limit',
    { ledger: failed(), spec: { remediation: { retries: 1 } } },
    { Stalled: 'True RetryLimitReached' },
  ],
  ['a failure that only an edit cures', { ledger: failed({ lasting: true }) }, { Stalled: 'True TFExecPlanFailed' }],
])('the other conditions: %s', ([, given, wanted]) => {
  const others = statusOf(factsOf(given), now).conditions?.filter(({ type }) => type !== 'Ready') ?? [];
  expect(Object.fromEntries(others.map(({ type, status, reason }) => [type, `${status} ${reason}`]))).toEqual(wanted);
});

test.for<[string, Given, object]>([
  [
    'a plan that waits',
    { ledger: waiting() },
    {
      plan: { pending: planId, counts: { create: 1 }, changes: '1 to add' },
      lastAttemptedRevision: revision,
      lastAppliedRevision: undefined,
    },
  ],
  ['a plan that is being applied', applying, { plan: { pending: planId } }],
  [
    'a plan that waits while the inputs cannot be read',
    { ledger: waiting(), inputs: { state: 'fetching' } },
    { plan: { pending: planId } },
  ],
  [
    'a plan for earlier inputs',
    { ledger: waiting({ stamp: earlier }) },
    { plan: { pending: undefined, counts: undefined, changes: undefined } },
  ],
  ['a plan that webhooks have not seen', { ledger: waiting(), spec: { webhooks } }, { plan: { pending: undefined } }],
  [
    'a plan under approvePlan: disable',
    { ledger: waiting(), spec: { approvePlan: 'disable' } },
    { plan: { pending: undefined } },
  ],
  [
    'drift',
    { ledger: waiting(drift, { lastDriftAt: now }) },
    { plan: { isDriftDetectionPlan: true }, lastDriftDetectedAt: '2026-01-05T12:00:00Z' },
  ],
  [
    'a destroy',
    { ledger: waiting({ stamp: destroy }), inputs: { state: 'ready', stamp: destroy } },
    { plan: { isDestroyPlan: true } },
  ],
  [
    'an apply',
    { ledger: applied({ outputs }) },
    { plan: { pending: undefined, lastApplied: planId }, lastAppliedRevision: revision, availableOutputs: ['url'] },
  ],
  ['holds', { ledger: waiting({ hold: 'Why.' }, inConflict('shared-state')) }, { holds: [message, 'Why.'] }],
  [
    'guardrails',
    { ledger: waiting(judged({ verdicts: [verdict('warn')], approvals: 2 })), approval: approvalBy('ann') },
    { guardrails: [verdict('warn')], approvals: { required: 2, by: ['ann'] } },
  ],
  [
    'a held lock',
    { ledger: failed({ reason: 'LockHeld', lockId: 'lock' }) },
    { lock: { pending: 'lock' }, reconciliationFailures: 1 },
  ],
  [
    'lost resources',
    {
      ledger: failed(
        {},
        { doubt: { suspects: blob('suspects'), job: 'job-1', forgotten: [], lost: ['random_id.a'], count: 1 } },
      ),
    },
    { lostResources: ['random_id.a'] },
  ],
  ['an inventory that is no longer asked for', { ledger: applied({ inventory: [] }) }, { inventory: undefined }],
  [
    'a handled request',
    { ledger: applied({ handledReconcile: 'token' }), object: { generation: 4 } },
    { lastHandledReconcileAt: 'token', observedGeneration: 4 },
  ],
])('the fields: %s', ([, given, wanted]) => {
  expect(fieldsOf(statusOf(factsOf(given), now), wanted)).toEqual(wanted);
});

test.for([
  ['waits for an approval too', { dependants: ['default/app'] }, undefined],
  ['waits only for its dependants', { dependants: ['default/app'], approval: approvalBy('ann') }, true],
])('a destroy that %s says whether it is approved', ([, given, isApproved]) => {
  expect(statusOf(factsOf({ ledger: waiting(), ...given }), now).plan).toMatchObject({
    waitsForDependants: ['default/app'],
    isApproved,
  });
});

test('a condition keeps its transition time until its status changes', () => {
  const before = statusOf(factsOf(), now);
  const since = (given: Given) => readyOf(statusOf(factsOf(given), now + minute, before))?.lastTransitionTime;
  expect([since({ ledger: waiting() }), since({ ledger: applied() })]).toEqual([
    '2026-01-05T12:00:00Z',
    '2026-01-05T12:01:00Z',
  ]);
});

test('a long message is cut to what a condition may hold', () => {
  const facts = factsOf({ ledger: failed({ message: 'x'.repeat(50_000) }) });
  expect(readyOf(statusOf(facts, now))?.message).toHaveLength(20_000);
});
