// Builders of facts, for tests of the pure decisions. Each gives the plainest case, and a test names only what differs.
import type { JobResult, JobState, Outcome } from '../../src/model/job.ts';
import type { Terraform } from '../../src/model/objects.ts';
import type { BlobKind, BlobRef } from '../../src/model/records/blobs.ts';
import {
  type Claim,
  emptyLedger,
  type Ledger,
  type RecordedFailure,
  type Verification,
} from '../../src/model/records/ledger.ts';
import type { SavedPlan, Stamp } from '../../src/model/records/plan.ts';
import type { GivenApproval, PlannedRun } from '../../src/model/records/run.ts';
import { continuous, type Facts } from '../../src/plan/facts.ts';
import { required, resultFields, type VerificationKind } from '../../src/plan/verification.ts';

export const now = Date.UTC(2026, 0, 5, 12);
export const second = 1000;
export const minute = 60 * second;

export const blob = (kind: BlobKind, hash = `${kind}-hash`): BlobRef => ({ kind, hash });

/** The inputs of an object whose only variable has this value. */
export const stampOf = (value: string, more: Partial<Stamp> = {}): Stamp => ({
  fingerprint: `fingerprint-${value}`,
  parts: { 'variable v': value },
  revision: 'main@sha1:0123456789abcdef0123456789abcdef01234567',
  tree: 'tree',
  destroy: false,
  absent: [],
  ...more,
});

/** The inputs that an object has, unless a test gives others. */
export const current = stampOf('current');
export const earlier = stampOf('earlier');

export const planId = 'plan-main-00000000000000aa';

export const savedPlan = (more: Partial<SavedPlan> = {}): SavedPlan => ({
  id: planId,
  summary: { counts: { create: 1 }, changes: [{ action: 'create', address: 'random_id.a' }] },
  state: { lineage: 'lineage', serial: 1 },
  file: blob('plan'),
  attachments: blob('attachments'),
  text: blob('text'),
  ...more,
});

export const plannedRun = (more: Partial<PlannedRun> = {}): PlannedRun => ({
  number: 1,
  result: 'pending',
  cause: { kind: 'first', changed: [] },
  stamp: current,
  plan: savedPlan(),
  firstFor: [current.revision],
  earlierHashes: [],
  jobs: ['job-1'],
  startedAt: now - minute,
  timings: {},
  ...more,
});

export const approvalBy = (by: string): GivenApproval => ({ run: 1, planId, planHash: blob('plan').hash, by });

const checked = ({ fingerprint }: Stamp, at: number) => ({ job: 1, at, fingerprint, generation: 1 });

/** A ledger after a plan without changes. */
export const settled = (more: Partial<Ledger> = {}, stamp = current, at = now - minute): Ledger => ({
  ...emptyLedger,
  jobs: 1,
  checked: checked(stamp, at),
  baseline: { stamp, at, how: 'no-changes', lineage: 'lineage' },
  ...more,
});

/** A ledger after an apply. */
export const applied = (more: Partial<Ledger> = {}, stamp = current, at = now - minute): Ledger => ({
  ...settled({}, stamp, at),
  baseline: { stamp, at, how: 'applied', lineage: 'lineage' },
  run: plannedRun({ stamp, result: 'applied', finishedAt: at }),
  lastAttempt: { planId, at },
  lastApply: { planId, at, revision: stamp.revision, destroy: stamp.destroy },
  ...more,
});

/** A ledger with a plan that waits. */
export const waiting = (run: Partial<PlannedRun> = {}, more: Partial<Ledger> = {}): Ledger => ({
  ...emptyLedger,
  jobs: 1,
  checked: checked(run.stamp ?? current, now - minute),
  run: plannedRun(run),
  ...more,
});

/** A ledger whose last job failed a second ago. */
export const failed = (failure: Partial<RecordedFailure> = {}, more: Partial<Ledger> = {}): Ledger => ({
  ...emptyLedger,
  jobs: 1,
  failures: 1,
  failure: {
    reason: 'TFExecPlanFailed',
    message: 'It went wrong.',
    kind: 'plan',
    fingerprint: current.fingerprint,
    generation: 1,
    job: 1,
    at: now - second,
    ...failure,
  },
  ...more,
});

export const claimOf = (kind: Claim['kind'], more: Partial<Claim> = {}): Claim => ({
  id: 'job-2',
  number: 2,
  kind,
  cause: { kind: 'first', changed: [] },
  stamp: current,
  generation: 1,
  requests: {},
  startedAt: now - second,
  ...more,
});

export const resultOf = (outcome: Outcome, more: Partial<JobResult> = {}): JobResult => ({
  outcome,
  timings: {},
  finishedAt: now,
  ...more,
});

export const running: JobState = { state: 'running' };
export const ended = (outcome: Outcome): JobState => ({ state: 'ended', result: resultOf(outcome) });

export interface Given extends Partial<Omit<Facts, 'object' | 'demand'>> {
  spec?: Terraform['spec'];
  requests?: Terraform['requests'];
  object?: Partial<Terraform>;
  demand?: Partial<Facts['demand']>;
}

/** A new object under a running controller, with inputs that are ready and nothing in its way. */
export const factsOf = ({ spec = {}, requests = {}, object, demand, ...more }: Given = {}): Facts => ({
  object: { namespace: 'default', name: 'app', uid: 'uid', generation: 1, spec, requests, ...object },
  ledger: emptyLedger,
  inputs: { state: 'ready', stamp: current },
  dependencies: { busy: false },
  outputs: { state: 'unwanted' },
  planStored: true,
  demand: { ...continuous, ...demand },
  ...more,
});

/** The facts with the result of the object's webhooks or health checks on record. */
export function verified(kind: VerificationKind, result: Partial<Verification>, given: Given): Given {
  const { object, ledger } = factsOf(given);
  const subject = required(kind, { object, ledger })?.subject ?? '';
  const verification = { subject, passed: true, at: now - second, job: ledger.jobs, ...result };
  return { ...given, ledger: { ...ledger, [resultFields[kind]]: verification } };
}

export const webhooks: Terraform['spec']['webhooks'] = [{ stage: 'post-planning', url: 'http://policy.example' }];
export const healthChecks: Terraform['spec']['healthChecks'] = [{ name: 'db', type: 'tcp', address: 'db.example:1' }];

/** The least that a fingerprint is made from. */
export const plainInputs = {
  files: 'files',
  dir: 'app',
  engine: { name: 'tofu', version: '1.11.0' },
  backend: { kind: 'local' },
  workspace: 'default',
  destroy: false,
  variables: {},
  env: {},
};
