// What nigari remembers about an object. These are stored formats: later releases must read what this one writes.
// Nothing here is secret; secrets live in blobs, which records name by hash.

import type { Judgement } from '../guardrails.ts';
import type { ObjectName } from '../objects.ts';
import type { Problem } from '../problem.ts';
import type { Guardrails } from '../schema/guardrails.ts';
import type { FailedCheck, InventoryEntry } from '../status.ts';
import type { Cancellation, GivenCommand, Streak } from './attribution.ts';
import type { BlobRef } from './blobs.ts';
import type { HookFailure } from './hooks.ts';
import type { Cause, PartialScope, SavedPlan, Stamp, Versions } from './plan.ts';
import type { Preview, PreviewRequest } from './previews.ts';
import { downstream } from './previews.ts';
import type { StateRecords } from './recovery.ts';
import type { SharedResources } from './resources.ts';
import type { RolloutStep } from './rollout.ts';
import type { PlannedRun, Run } from './run.ts';

/** Another object or file that an object is at odds with. For as long as it lasts, plans need approval by ID. */
export interface Conflict {
  kind:
    | 'shared-state'
    | 'left-shared'
    | 'renamed'
    | 'replaced'
    | 'defined-twice'
    | 'dependency'
    | 'dependants'
    | 'removed-output'
    | 'shared-resource';
  message: string;
  other?: ObjectName;
  /** One approval settles it. */
  once?: boolean;
  /** The other object has applied a plan of the same ID through `spec.approvePlan`, which therefore cannot approve this one. */
  approvalUsed?: boolean;
}

/** A job that has been handed to a runner and whose result is not yet in the ledger. */
export interface Claim {
  id: string;
  number: number;
  kind: 'plan' | 'apply' | 'state';
  cause: Cause;
  stamp: Stamp;
  generation: number;
  requests: { replan?: string; reconcile?: string; order?: string };
  /** The `approvePlan` value that this apply uses up. */
  spends?: string;
  /** For break-glass: the runner pauses for a person before it plans. */
  glass?: boolean;
  preview?: PreviewRequest;
  /** A dependency was not ready, so the plan is against outputs that may be about to change. */
  hotfix?: boolean;
  partial?: PartialScope;
  /** An HMAC of the credentials that the job was given. */
  credentials?: string;
  /** The guardrails that its plan is to be judged by. */
  guardrails?: Omit<Judgement, 'verdicts'>;
  holdDrift?: boolean;
  /** Source files that had content when the object last matched its code, and now have none. */
  emptied?: string[];
  /** The `hiddenOutputs` that go by what state says again, if this job leaves state equal to the code. */
  unhides?: string[];
  cancelled?: Cancellation;
  /** For a job that carries out a state command. */
  command?: GivenCommand;
  /** On a cluster: the choice of its runner, and all that this reports, are signed. An older release signed less. */
  signedReports?: boolean;
  startedAt: number;
}

export interface RecordedFailure extends Problem {
  kind: Claim['kind'];
  fingerprint: string;
  credentials?: string;
  generation: number;
  job: number;
  at: number;
  lockId?: string;
  /** Only an edit can fix it. */
  lasting?: boolean;
  /** The source files in which the engine has found syntax errors. */
  unparsable?: string[];
}

/** The result of webhooks or of health checks. */
export interface Verification {
  subject: string;
  passed: boolean;
  message?: string;
  at: number;
  /** How many jobs had been claimed by then. */
  job: number;
}

export interface Answer {
  token: string;
  outcome: 'changes' | 'no-changes' | 'error';
  message: string;
  job?: string;
  plan?: SavedPlan;
  warnings?: string[];
}

/** The work in hand, and how the last job ended. */
interface JobRecords {
  /** How many jobs have been claimed. */
  jobs: number;
  claim?: Claim;
  lastJob?: string;
  lastJobKind?: Claim['kind'];
  /** The last job that planned or applied without an error. */
  checked?: { job: number; at: number; fingerprint: string; generation: number };
  failure?: RecordedFailure;
  /** Failures in a row under the same inputs. */
  failures: number;
}

/** The last plan, with or without changes. */
interface PlanRecords {
  /** The newest run. Older ones are history. */
  run?: Run;
  lastPlan?: { at: number; revision: string; generation: number };
  versions?: Versions;
  warnings?: string[];
  /** `since`: when the last of them began to fail. */
  failing?: { checks: FailedCheck[]; since: number };
  /** A hash of the root module's code, whichever folder it is in. */
  code?: string;
  /** The earlier secret values that output is still masked for. */
  masks?: BlobRef;
  /** Those of pull requests. */
  previews?: Preview[];
  /** The preview of what follows from the waiting plans of its dependencies. */
  downstream?: Preview;
}

/** What decides whether a plan may be applied. */
interface ApprovalRecords {
  /** The revisions that have had their first plan, which alone a tofu-controller plan ID can approve. */
  plannedRevisions: string[];
  /** The `approvePlan` values that have approved an apply, and cannot approve another. */
  spentApprovals: string[];
  /** What a plan store says has come before. Until the next apply, it goes into plan IDs in place of `lastAttempt`. */
  precededBy?: string;
  conflicts?: Conflict[];
  shared?: SharedResources;
  /** Its part in the last rollout that it had one in. */
  rollout?: RolloutStep;
  /** The messages of conflicts that a person's approval has settled. */
  accepted?: string[];
  /** The guardrails as they were before the inputs last changed. */
  guardrails?: { own?: Guardrails; imposed?: Guardrails[] };
  /** The webhooks' verdict on the waiting plan. */
  review?: Verification;
}

/** The infrastructure as the last apply, or the last plan without changes, left it. */
interface ApplyRecords {
  /** The last time that infrastructure matched the code. A change under the same fingerprint is drift. */
  baseline?: {
    stamp: Stamp;
    at: number;
    how: 'applied' | 'no-changes' | 'no-drift';
    lineage: string;
    versions?: Versions;
  };
  /** It has matched its code only under `targets`. */
  onlyTargeted?: boolean;
  /** The inputs that the infrastructure was last made from. */
  inForce?: { inputs: BlobRef; stamp: Stamp };
  /** The last apply that began, however it ended. Its plan's ID goes into the next plan's. */
  lastAttempt?: { planId: string; at: number; error?: string };
  /** The last apply that succeeded. */
  lastApply?: { planId: string; revision: string; destroy: boolean; at: number; partial?: boolean };
  /** An apply has failed since the baseline, so changes are what it left undone, and not drift. */
  disturbed?: boolean;
  /** The same after a partial apply. */
  incomplete?: boolean;
  /** The hooks that failed after the last apply. */
  afterApply?: HookFailure[];
  streak?: Streak;
  outputs?: { blob: BlobRef; names: string[] };
  /** The outputs that count as sensitive, whatever is stored. It may hold `everyOutput`. */
  hiddenOutputs?: string[];
  inventory?: InventoryEntry[];
  /** The addresses in state at the baseline, redacted, as a JSON list. */
  resources?: BlobRef;
  health?: Verification;
}

interface DriftRecords {
  lastDriftAt?: number;
  lastDriftRepairAt?: number;
  /** Repairs of one and the same drift, with no check between them that found none. */
  repairs?: { drift: string; count: number };
}

/** The requests that have been answered, and the notifications that have been sent. */
interface ReplyRecords {
  /** The answer to the last replan. */
  answer?: Answer;
  handledReconcile?: string;
  /** The reply to the last state command. */
  reply?: CommandReply;
  /** The last commands that changed state or what is known of it, newest first. */
  commands?: (GivenCommand & { done: boolean; message: string })[];
  /** The last lock that the user had broken. */
  unlocked?: string;
  /** The ID of the last notification, by receiver and event. */
  notified?: Record<string, string>;
}

/** Where the records came from, if they were first written for another object. */
interface OriginRecords {
  /** They were taken over from an object of another name or uid, and this one has not matched its code yet. */
  inherited?: boolean;
  /** The records of an earlier object of this name have been taken over. */
  restored?: boolean;
  /** The rename command that has moved the records here, and has yet to move state. */
  renamedBy?: string;
  /** The namespace and name of the object whose records were carried over. */
  renamedFrom?: string;
}

/**
 * All that a decision needs from the past. One write replaces it, so its parts cannot disagree. It is stored as one
 * flat object: the groups exist only in this type.
 */
export interface Ledger
  extends JobRecords,
    PlanRecords,
    ApprovalRecords,
    ApplyRecords,
    DriftRecords,
    ReplyRecords,
    OriginRecords,
    StateRecords {
  format: 1;
}

export const emptyLedger: Ledger = { format: 1, jobs: 0, failures: 0, plannedRevisions: [], spentApprovals: [] };

/** The run whose plan is waiting, if there is one. */
export function pendingRun({ run }: Ledger): PlannedRun | undefined {
  return run?.result === 'pending' && run.plan ? { ...run, plan: run.plan } : undefined;
}

export const conflictOf = ({ conflicts }: Ledger, kind: Conflict['kind']): Conflict | undefined =>
  conflicts?.find((conflict) => conflict.kind === kind);

/** The blobs and job logs that records still name. Anything else of the object's can go. */
export function inUse(ledger: Ledger, history: Run[]): { blobs: BlobRef[]; jobs: string[] } {
  const runs = ledger.run ? [ledger.run, ...history] : history;
  const live = ledger.run?.result === 'pending' || ledger.run?.result === 'applying' ? ledger.run.plan : undefined;
  const blobs = [
    live?.file,
    live?.attachments,
    live?.payload,
    live?.outputs?.blob,
    ledger.index?.blob,
    ledger.rollout?.preview?.expected,
    ledger.outputs?.blob,
    ledger.stateOutputs?.blob,
    ledger.masks,
    ledger.resources,
    ledger.inForce?.inputs,
    ledger.run?.plan?.copy,
    ledger.doubt?.suspects,
    ledger.rescued,
    ...[ledger.downstream, ...(ledger.previews ?? [])].flatMap((preview) => [
      preview?.plan?.text,
      preview?.plan?.changes,
      preview?.expected,
      preview?.outputs?.blob,
    ]),
    ledger.reply?.listing,
    ...(ledger.snapshots ?? []).map(({ blob }) => blob),
    ...runs.flatMap(({ plan }) => [plan?.text, plan?.changes]),
  ];
  const jobs = [ledger.claim?.id, ledger.lastJob, ledger.answer?.job, ...runs.flatMap((run) => run.jobs)];
  return { blobs: blobs.filter((blob) => blob !== undefined), jobs: jobs.filter((job) => job !== undefined) };
}

/** The source trees that a job may still need, or that a later one is compared with. */
export const treesInUse = ({ claim, run, baseline, inForce }: Ledger): string[] =>
  [claim, run, baseline, inForce].flatMap((holder) => holder?.stamp.tree ?? []);

export const previewOf = (ledger: Ledger, pull: number): Preview | undefined =>
  pull === downstream ? ledger.downstream : ledger.previews?.find((preview) => preview.pull === pull);

/** The ledger for status and clients, in which a running preview does not show as the object's job. */
export const ownLedger = (ledger: Ledger): Ledger => (ledger.claim?.preview ? { ...ledger, claim: undefined } : ledger);

export function withPreview(ledger: Ledger, pull: number, preview: Preview | undefined): Ledger {
  if (pull === downstream) return { ...ledger, downstream: preview };
  const previews = [...(ledger.previews ?? []).filter((other) => other.pull !== pull), ...(preview ? [preview] : [])];
  return { ...ledger, previews: previews.length ? previews : undefined };
}

/** The reply to a command such as `forget` or `state restore`. */
export interface CommandReply {
  /** The hash of the command. */
  token: string;
  done: boolean;
  message: string;
  listing?: BlobRef;
}
