// What passes between the controller and a runner.
import type { ObjectName, Problem } from './objects.ts';
import type { BlobKind, BlobRef, DeadRunner, SavedPlan, Timings } from './records.ts';

export interface EngineRef {
  name: 'tofu' | 'terraform';
  /** Changes when the engine does. */
  version: string;
  /** The binary, where the controller can see it. */
  path?: string;
}

export type Backend =
  /** The module's own, by its type. */
  | { kind: 'module'; type?: string }
  /** A state file in the runner's state folder. */
  | { kind: 'local' }
  | { kind: 'custom'; hcl: string }
  | {
      kind: 'kubernetes';
      secretSuffix: string;
      inCluster: boolean;
      configPath?: string;
      labels: Record<string, string>;
    };

/** Everything that the engine is given. It holds secrets. */
export interface JobInputs {
  tree: string;
  /** The module's folder in the tree. */
  dir: string;
  initKey: string;
  engine: EngineRef;
  /** A JSON object, as text so that large numbers stay whole. */
  variables: string;
  env: Record<string, string>;
  backend: Backend;
  workspace: string;
  destroy: boolean;
  /** Values to keep out of all that people read. */
  secrets: string[];
}

interface JobBase {
  id: string;
  object: ObjectName & { uid: string; deleting?: boolean };
  /** For blobs that hold secrets. It is the same for all of an object's jobs, so equal content is stored once. */
  salt: string;
  deadRunner?: DeadRunner;
  inputs: JobInputs;
  masks?: BlobRef;
}

export interface PlanJob extends JobBase {
  kind: 'plan';
  /** The branch or tag for the plan's ID. */
  ref: string;
  /** Keys the plan's ID. It is derived for these inputs alone, so a runner never sees the installation's key. */
  idKey: string;
  /** The plan that is waiting. An equal plan takes its ID, and is saved only if that one is `stale`. */
  pending?: { id: string; stale: boolean };
  copy?: 'human' | 'json';
}

export interface ApplyJob extends JobBase {
  kind: 'apply';
  plan: SavedPlan;
}

export type Job = PlanJob | ApplyJob;

/** One output. Value and type are JSON text. */
export interface Output {
  value: string;
  type: string;
  sensitive: boolean;
}

export type Outputs = Record<string, Output>;

/** State as a job left it. */
export interface Settled {
  lineage: string;
  outputs: { blob: BlobRef; names: string[] };
}

export type Outcome =
  | { type: 'changes'; plan: SavedPlan }
  | { type: 'same-plan' }
  | ({ type: 'no-changes'; message: string } & Settled)
  | ({ type: 'applied' } & Settled)
  /** The saved plan cannot be applied, and nothing was changed. */
  | { type: 'stale'; message: string }
  /** `began` says that an apply may have changed something. */
  | ({ type: 'failed'; began: boolean; lockId?: string } & Problem);

export interface JobResult {
  outcome: Outcome;
  masks?: BlobRef;
  inputs?: BlobRef;
  /** The host of a runner that is known to have died with this job. */
  diedOn?: string;
  timings: Timings;
  finishedAt: number;
}

export type JobState =
  /** `obstacle` says what keeps the job from starting. */
  { state: 'running'; obstacle?: Problem } | { state: 'ended'; result: JobResult };

/** The result of a job whose runner is gone without reporting one. */
export function lostResult(problem: Problem, began: boolean, now: number): JobResult {
  const warning = ' The apply had begun, so some of its changes may have been made.';
  const message = began ? problem.message + warning : problem.message;
  return { outcome: { type: 'failed', reason: problem.reason, message, began }, timings: {}, finishedAt: now };
}

/** Where one object's blobs are kept. A read gives nothing if the blob is gone or does not match its hash. */
export interface Blobs {
  put(kind: BlobKind, content: Buffer, planId?: string): Promise<BlobRef>;
  get(ref: BlobRef): Promise<Buffer | undefined>;
}
