// What nigari remembers about an object. These are stored formats: later releases must read what this one writes.
// Nothing here is secret; secrets live in blobs, which records name by hash.

import type { Judgement } from './guardrails.ts';
import type { ObjectName, Problem } from './objects.ts';
import type { MergeVerdict, Preview, PreviewRequest } from './previews.ts';
import type { DeadRunner, Recovery } from './recovery.ts';
import type { Guardrails } from './schema/guardrails.ts';
import type { InventoryEntry } from './status.ts';

export type BlobKind =
  /** The engine's plan file. */
  | 'plan'
  /** What an apply needs besides the plan file: the lock file and files made at plan time. */
  | 'attachments'
  /** The readable plan, redacted. */
  | 'text'
  /** The plan by resource and attribute, redacted. */
  | 'changes'
  /** Copies of a plan for other tools, as `storeReadablePlan` asks. */
  | 'human'
  | 'json'
  /** The plan as JSON, for webhooks. */
  | 'payload'
  | 'outputs'
  /** The resources in state, redacted. */
  | 'addresses'
  /** A copy of state. */
  | 'snapshot'
  /** State that an apply could not save. */
  | 'rescued'
  /** Resources that may exist although state does not hold them. */
  | 'suspects'
  /** A job's inputs, for a destroy after their sources are gone, and for a move to another backend. */
  | 'inputs'
  /** Secret values that state may still hold. */
  | 'masks';

export interface BlobRef {
  kind: BlobKind;
  /** The SHA-256 of the content, checked on every read. */
  hash: string;
  /** Where its parts are, in a home that does not find blobs by hash. */
  at?: string[];
}

/** Identifies the inputs of a plan without revealing them. */
export interface Stamp {
  fingerprint: string;
  /** A short keyed hash for each input, by its name for people. */
  parts: Record<string, string>;
  revision: string;
  /** The digest of the source tree. */
  tree: string;
  destroy: boolean;
  /** Optional Secrets and ConfigMaps that do not exist. */
  absent: string[];
  /** The variables that came from the environment of nigari's own process. */
  passed?: string[];
}

export interface Cause {
  kind: 'first' | 'inputs' | 'drift' | 'retry';
  /** For `inputs`: the names of those that changed. */
  changed: string[];
}

export type ChangeAction =
  'create' | 'update' | 'replace' | 'delete' | 'read' | 'import' | 'move' | 'forget' | 'output';

export interface PlanSummary {
  counts: Partial<Record<ChangeAction, number>>;
  /** The first few changes, destructive ones first. */
  changes: { action: ChangeAction; address: string }[];
}

export interface StateVersion {
  lineage: string;
  serial: number;
}

/** A plan that Terraform Cloud or Enterprise made on its own machines. */
export interface RemoteRun {
  url?: string;
  /** Whether the service keeps the plan. If not, it is made again before the apply, and must have the same ID. */
  saved: boolean;
}

export interface SavedPlan {
  id: string;
  summary: PlanSummary;
  /** `empty`: it held no resources and no outputs. */
  state: StateVersion & { empty?: boolean };
  file: BlobRef;
  attachments: BlobRef;
  text: BlobRef;
  copy?: BlobRef;
  payload?: BlobRef;
  changes?: BlobRef;
  guardrails?: Judgement;
  remote?: RemoteRun;
  /** A hash of the folders whose absolute paths it may hold. */
  folders?: string;
  /** As in a preview. */
  effect?: string;
}

export interface Approval {
  by: string;
  via: 'auto' | 'spec' | 'command' | 'merge';
}

/** An approval given with `nigari approve`. It holds for one run's stored plan only. */
export interface GivenApproval {
  run: number;
  planId: string;
  planHash: string;
  by: string;
}

/** Milliseconds by phase. */
export type Timings = Record<string, number>;

/** Another object or file that an object is at odds with. For as long as it lasts, plans need approval by ID. */
export interface Conflict {
  kind: 'shared-state' | 'left-shared' | 'renamed' | 'replaced' | 'defined-twice';
  message: string;
  other?: ObjectName;
  /** One approval settles it. */
  once?: boolean;
  /** The other object has applied a plan of the same ID through `spec.approvePlan`, which therefore cannot approve this one. */
  approvalUsed?: boolean;
}

/** One plan with changes and what became of it, or one failure to plan. */
export interface Run {
  number: number;
  result: 'pending' | 'applying' | 'applied' | 'failed' | 'superseded';
  cause: Cause;
  stamp: Stamp;
  plan?: SavedPlan;
  /** The revisions for which this was the first plan: an upstream-style ID that names one of them approves it. */
  firstFor: string[];
  /** Plan files with the same ID that this run held before. Their approval carries over. */
  earlierHashes: string[];
  /** The saved plan can no longer be applied, and has to be made again. */
  stale?: boolean;
  /** Why this plan needs a person's approval even under `auto`. */
  hold?: string;
  warnings?: string[];
  /** It is drift that has come back after each repair. */
  recurs?: boolean;
  merge?: MergeVerdict;
  /** Those who have approved it so far, where the guardrails want more than one. */
  approvers?: string[];
  approval?: Approval;
  error?: Problem;
  /** The jobs whose logs belong to this run. */
  jobs: string[];
  startedAt: number;
  finishedAt?: number;
  timings: Timings;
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
  /** The runner waits for a person before it plans. */
  glass?: boolean;
  preview?: PreviewRequest;
  /** The guardrails that its plan is to be judged by. */
  guardrails?: Omit<Judgement, 'verdicts'>;
  /** Source files that had content when the object last matched its code, and now have none. */
  emptied?: string[];
  startedAt: number;
}

export interface RecordedFailure extends Problem {
  kind: Claim['kind'];
  fingerprint: string;
  generation: number;
  job: number;
  at: number;
  lockId?: string;
  /** Only an edit can cure it. */
  lasting?: boolean;
}

/** The versions of providers and remote modules, by their names for people. */
export type Versions = Record<string, string>;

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
}

/** All that a decision needs from the past. One write replaces it, so its parts cannot disagree. */
export interface Ledger extends Recovery {
  format: 1;
  /** How many jobs have been claimed. */
  jobs: number;
  claim?: Claim;
  /** The newest run. Older ones are history. */
  run?: Run;
  /** The last job that planned or applied without an error. */
  checked?: { job: number; at: number; fingerprint: string; generation: number };
  lastJob?: string;
  lastPlan?: { at: number; revision: string; generation: number };
  /** The last time that infrastructure matched the code. A change under the same fingerprint is drift. */
  baseline?: {
    stamp: Stamp;
    at: number;
    how: 'applied' | 'no-changes' | 'no-drift';
    lineage: string;
    versions?: Versions;
  };
  /** The last apply that began, whatever its end. Its plan's ID goes into the next plan's. */
  lastAttempt?: { planId: string; at: number; error?: string };
  /** An apply has failed since the baseline, so changes are its leftovers and not drift. */
  disturbed?: boolean;
  lastApply?: { planId: string; revision: string; destroy: boolean; at: number };
  lastDriftAt?: number;
  lastDriftRepairAt?: number;
  failure?: RecordedFailure;
  /** Failures in a row under the same inputs. */
  failures: number;
  outputs?: { blob: BlobRef; names: string[] };
  masks?: BlobRef;
  /** The inputs that the infrastructure was last made from. */
  inForce?: { inputs: BlobRef; stamp: Stamp };
  /** Read, and no longer written: see `deadRunners`. */
  deadRunner?: DeadRunner;
  /** What the last plan used. */
  versions?: Versions;
  /** Those of the last plan, with or without changes. */
  warnings?: string[];
  inventory?: InventoryEntry[];
  /** The addresses in state at the baseline, redacted, as a JSON list. */
  resources?: BlobRef;
  /** Repairs of one and the same drift, with no check between them that found none. */
  repairs?: { drift: string; count: number };
  /** The ID of the last notification, by receiver and event. */
  notified?: Record<string, string>;
  review?: Verification;
  health?: Verification;
  /** The last lock that the user had broken. */
  unlocked?: string;
  answer?: Answer;
  previews?: Preview[];
  handledReconcile?: string;
  conflicts?: Conflict[];
  /** The guardrails as they were before the inputs last changed. */
  guardrails?: { own?: Guardrails; imposed?: Guardrails[] };
  /** A hash of the root module's code at the last plan, whichever folder it is in. */
  code?: string;
  /** It was taken over from an object of another name or uid, and this one has not matched its code yet. */
  inherited?: boolean;
  /** It has matched its code only under `targets`. */
  onlyTargeted?: boolean;
  /** The messages of conflicts that a person's approval has settled. */
  accepted?: string[];
  /** The records of an earlier object of this name have been taken over. */
  restored?: boolean;
  /** The order to rename that has moved the records here, and has yet to move state. */
  renamedBy?: string;
  /** The namespace and name of the object whose records were carried over. */
  renamedFrom?: string;
  plannedRevisions: string[];
  spentApprovals: string[];
}

export const emptyLedger: Ledger = { format: 1, jobs: 0, failures: 0, plannedRevisions: [], spentApprovals: [] };

/** How many runs are kept for each object. */
export const historyLimit = 20;

/** The run whose plan is waiting, if there is one. */
export function pendingRun({ run }: Ledger): (Run & { plan: SavedPlan }) | undefined {
  return run?.result === 'pending' && run.plan ? { ...run, plan: run.plan } : undefined;
}

/** The blobs and job logs that records still name. Anything else of the object's can go. */
export function inUse(ledger: Ledger, history: Run[]): { blobs: BlobRef[]; jobs: string[] } {
  const runs = ledger.run ? [ledger.run, ...history] : history;
  const live = ledger.run?.result === 'pending' || ledger.run?.result === 'applying' ? ledger.run.plan : undefined;
  const blobs = [
    live?.file,
    live?.attachments,
    live?.payload,
    ledger.outputs?.blob,
    ledger.masks,
    ledger.resources,
    ledger.inForce?.inputs,
    ledger.run?.plan?.copy,
    ledger.doubt?.suspects,
    ledger.rescued,
    ...(ledger.previews ?? []).flatMap(({ plan }) => [plan?.text, plan?.changes]),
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
