// What passes between the controller and a runner.

import type { PlanGuardrails } from './guardrails.ts';
import type { EngineRef, KnownEngine, WantedEngine } from './inputs/engine.ts';
import type { Footprint } from './inputs/module.ts';
import type { PlannedInputs } from './inputs/planned.ts';
import type { UnitInputs } from './inputs/terragrunt.ts';
import type { ObjectName } from './objects.ts';
import type { Problem } from './problem.ts';
import type { BlobRef } from './records/blobs.ts';
import type { HookFailure } from './records/hooks.ts';
import type { SavedPlan, StateVersion, Versions } from './records/plan.ts';
import type { Comparison, Forecast, PreviewPlan } from './records/previews.ts';
import type { DeadRunner, Import, SeenState, StateReport, StateSnapshot, SuspectedLoss } from './records/recovery.ts';
import type { Timings } from './records/run.ts';
import type { Hook } from './schema/hooks.ts';
import type { RunnerCommand } from './schema/state-command.ts';
import type { TerraformSpec } from './schema/terraform.ts';
import type { FailedCheck, InventoryEntry } from './status.ts';

export type Backend =
  /** The module's own, by its type. */
  | { kind: 'module'; type?: string }
  /** A state file in the runner's state folder. */
  | { kind: 'local' }
  /** State files in a local source, by their absolute paths. */
  | { kind: 'local-file'; path: string; workspaces: string }
  | { kind: 'custom'; hcl: string }
  | ({ kind: 'cloud' } & NonNullable<TerraformSpec['cloud']>)
  | {
      kind: 'kubernetes';
      secretSuffix: string;
      inCluster: boolean;
      configPath?: string;
      labels: Record<string, string>;
    };

// Upstream's names: they set the order in which the engine reads these files among the module's own.
export const variablesFile = 'generated.auto.tfvars.json';
export const backendFile = 'backend_override.tf';
export const lockFile = '.terraform.lock.hcl';

/** Everything that the engine is given. It holds secrets. */
export interface JobInputs {
  tree: string;
  /** The module's folder in the tree. */
  dir: string;
  /** Set if it is certain that the module reads no other module's code than what lies here. */
  reach?: Footprint;
  initKey: string;
  engine: EngineRef;
  /** What the spec or a version file asked for. */
  wanted?: WantedEngine;
  /** A JSON object, as text so that large numbers stay whole. */
  variables: string;
  /** The root variables that the engine keeps out of a plan file. */
  ephemeral?: string[];
  env: Record<string, string>;
  /** What `spec.phases` adds to `env` for this kind of job. */
  phaseEnv?: Record<string, string>;
  /** The secrets among those. Unlike `secrets`, they are not remembered for later jobs. */
  phaseSecrets?: string[];
  /** As `spec.rotating`. */
  rotating?: string[];
  backend: Backend;
  workspace: string;
  destroy: boolean;
  targets?: string[];
  /** The resources that a partial plan replaces. */
  replace?: string[];
  /** Paths in the tree. */
  varFiles?: string[];
  /** The environment that gives `sops` its keys. It is present if encrypted `varFiles` are to be decrypted. */
  decryption?: Record<string, string>;
  /** Set by the runner: the content of decrypted `varFiles`, by the absolute paths that stand for them there. */
  decrypted?: Record<string, string>;
  hooks?: Hook[];
  /** The operator's. */
  imposedHooks?: Hook[];
  terragrunt?: UnitInputs;
  /** For the preview of a dependant. */
  planned?: PlannedInputs;
  /** Mapped from Secrets, in base64. A path is relative to the module's folder, or to the home folder. */
  files?: { location: 'home' | 'workspace'; path: string; content: string }[];
  /** What the module's `main.tf.tpl` gave. */
  mainTf?: string;
  cliConfig?: string;
  backendSettings?: Record<string, string>;
  imports?: Import[];
  /** What the controller has noticed about these inputs. Each plan repeats it. */
  warnings?: string[];
  /** Why it cannot be planned. The job only checks that state is empty, and fails with this if it is not. */
  onlyIfEmpty?: string;
  /** Why the engine must not run on this tree. */
  refusal?: string;
  /** Which files the source leaves out, and how to get them back. It is added to an error about a missing file. */
  omissions?: string;
  /** The source lacks what Flux excludes by default, such as images and archives. */
  defaultExclusions?: boolean;
  /** Values to keep out of all that people read. */
  secrets: string[];
}

export const mappedFiles = ({ files = [] }: JobInputs, location: 'home' | 'workspace') =>
  files
    .filter((file) => file.location === location)
    .map(({ path, content }) => ({ path, content: Buffer.from(content, 'base64') }));

/** How the engine is run. None of this changes what a plan does. */
export interface JobOptions {
  upgrade: boolean;
  parallelism?: number;
  lockPlan: boolean;
  lockTimeout?: string;
  /** The ID of a lock that the user wants broken, or `true` for any. */
  forceUnlock?: string | true;
  inventory: boolean;
  timeoutsMs: { plan?: number; apply?: number };
}

/** Where a paused runner waits for `nigari break-glass`. The runner writes this to its log. */
export interface BreakGlassSession {
  host: string;
  pod: boolean;
  folder: string;
  /** The runner goes on once this file is removed. */
  marker: string;
}

export const breakGlassLine = 'Breaking the glass: ';

/** What a runner has to know of the ledger in order to guard state. */
export interface JobRecovery {
  known?: SeenState;
  doubt?: SuspectedLoss;
  rescued?: BlobRef;
  settledRescues: string[];
  snapshots: StateSnapshot[];
  deadRunners: DeadRunner[];
  leftCopies?: StateVersion[];
  engine?: KnownEngine;
  /** The `of` hash of the index on record. While it is unchanged, no new index is needed. */
  index?: string;
  /** The inputs that the infrastructure was last made from. */
  inputs?: BlobRef;
}

interface JobBase {
  options: JobOptions;
  id: string;
  object: ObjectName & { uid: string; deleting?: boolean };
  /** For blobs that hold secrets. It is the same for all of an object's jobs, so equal content is stored once. */
  salt: string;
  recovery: JobRecovery;
  inputs: JobInputs;
  masks?: BlobRef;
}

export interface PlanJob extends JobBase {
  kind: 'plan';
  /** The branch or tag for the plan's ID. */
  ref: string;
  /** Keys the plan's ID. It is derived for these inputs alone, so a runner never sees the installation's key. */
  idKey: string;
  /**
   * The plan that is waiting. An equal plan takes its ID, and is saved only if that one is `stale`. With `outline`, it
   * is also kept in place of a plan that differs only in planned values.
   */
  pending?: { id: string; stale: boolean } & Pick<SavedPlan, 'outline' | 'changes' | 'guardrails'>;
  copy?: 'human' | 'json';
  /** Whether webhooks will need the plan as JSON. */
  payload?: boolean;
  /** A person asked for this plan. */
  asked?: boolean;
  glass?: boolean;
  guardrails?: PlanGuardrails;
  /** The guardrails before the edit that led to this plan, if it has changed them. */
  formerGuardrails?: PlanGuardrails;
  /** For a check under unchanged inputs, with the versions that were last applied. */
  ignoreDrift?: { patterns: string[]; versions?: Versions };
  /** It is only shown. */
  preview?: boolean;
  /** The preview is of the object's own code, not of a pull request's. */
  downstream?: boolean;
  /** Other objects need its outputs, and none are on record. */
  lacksOutputs?: boolean;
  /** As in the ledger. */
  hiddenOutputs?: string[];
  /** The `expected` blobs of the previews to compare the plan with. */
  compareWith?: BlobRef[];
  /** The object has previews, so their folder is worth keeping. */
  previewed?: boolean;
  /** What the last plan used. */
  versions?: Versions;
}

export interface ApplyJob extends JobBase {
  kind: 'apply';
  plan: SavedPlan;
  /** Plan again first, and apply only if that gives the same ID under this key. */
  confirmWith?: string;
  /** What the plan has read may be of no use any more: it has waited, or was made with other credentials. */
  aged?: boolean;
  /** The hooks whose failure has held this plan before its approval. */
  overruled?: string[];
}

export interface StateJob extends JobBase {
  kind: 'state';
  order: RunnerCommand;
  /** The inputs that state was last used with. */
  earlierInputs?: BlobRef;
}

export type Job = PlanJob | ApplyJob | StateJob;

export const isPreview = (job: Job): boolean => job.kind === 'plan' && Boolean(job.preview);

/** One output. Value and type are JSON text. */
export interface Output {
  value: string;
  type: string;
  sensitive: boolean;
}

export type Outputs = Record<string, Output>;

/** In a list of the names of outputs, it stands for all. */
export const everyOutput = '*';

/** State as a job left it. */
export interface Settled {
  lineage: string;
  outputs: { blob: BlobRef; names: string[] };
  inventory?: InventoryEntry[];
  resources?: BlobRef;
}

export type Outcome =
  /** `differences`: how its changes differ from those of the plan that waited. */
  | { type: 'changes'; plan: SavedPlan; differences?: string[] }
  /** `similar`: the fresh plan had other planned values. */
  | { type: 'same-plan'; similar?: boolean }
  | ({ type: 'previewed'; plan?: PreviewPlan } & Forecast)
  | ({ type: 'no-changes'; message: string } & Settled)
  | ({ type: 'applied'; afterApply?: HookFailure[] } & Settled)
  /** These hooks have failed, and want a person's approval. Nothing was changed. */
  | { type: 'held'; message: string; hooks: string[] }
  | { type: 'obeyed'; message: string; listing?: BlobRef }
  /** The saved plan cannot be applied, and nothing was changed. */
  | { type: 'stale'; message: string }
  /** `began` says that an apply may have changed something. */
  | ({ type: 'failed'; began: boolean; lockId?: string; lasting?: boolean; unparsable?: string[] } & Problem);

/** One stretch of a phase. Times are the runner's, in milliseconds since 1970. */
export interface PhaseTime {
  name: string;
  startedAt: number;
  finishedAt: number;
  failed?: boolean;
}

/** How many stretches a timeline holds. Later ones count only in `timings`. */
export const timelineLimit = 32;

/** When a runner took a job up, and when it did what. */
export interface Timeline {
  startedAt: number;
  phases: PhaseTime[];
}

export interface JobResult extends StateReport {
  outcome: Outcome;
  /** What is wrong with the state that the job found. */
  strayed?: string;
  /** What its reader should know about the plan, with or without changes. */
  warnings?: string[];
  /** Why the plan needs a person's approval even under `auto`. */
  holds?: string[];
  /** Absent if the job has not evaluated the module's `check` blocks. */
  failedChecks?: FailedCheck[];
  compared?: Comparison[];
  /** For `lacksOutputs`, with a plan that has changes or with a preview: the outputs that state holds now. */
  outputs?: Settled['outputs'];
  /** It has held the state's lock, so no earlier job's lock is left. */
  hadLock?: boolean;
  masks?: BlobRef;
  inputs?: BlobRef;
  versions?: Versions;
  /** The lock that the user had broken. */
  unlocked?: string;
  /** The name of a pod that is known to have died with this job. */
  diedOn?: string;
  timings: Timings;
  /** Absent if the runner was lost, or is of an older release. */
  timeline?: Timeline;
  finishedAt: number;
}

export type JobState =
  /**
   * `obstacle` says what keeps the job from starting. `cancelled`: it has been told to stop. `stalled`: its engine has
   * ended, and the result cannot be written yet.
   */
  | { state: 'running'; obstacle?: Problem; cancelled?: boolean; stalled?: boolean }
  | { state: 'ended'; result: JobResult };

export const cancelled: Problem = { reason: 'Cancelled', message: 'Cancelled on request.' };

/** The result of a job whose runner is gone without reporting one. */
export function lostResult(problem: Problem, began: boolean, now: number, report?: StateReport): JobResult {
  const warning = ' The apply had begun, so some of its changes may have been made.';
  const message = began ? problem.message + warning : problem.message;
  const outcome: Outcome = { type: 'failed', reason: problem.reason, message, began };
  // State that it saw may have been the wrong one, or may have changed since.
  return { ...report, state: undefined, outcome, timings: {}, finishedAt: now };
}
