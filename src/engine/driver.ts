// All that a job asks of an engine. A driver serves one module in one working folder, for the length of one job.
// Its methods throw an EngineError, whose text may hold secrets.

import type { JobInputs, JobOptions } from '../model/job.ts';
import type { ObjectName } from '../model/objects.ts';
import type { RemoteRun, SavedPlan, Versions } from '../model/records/plan.ts';
import type { Bytes } from '../support/large/bytes.ts';
import type { EngineSession } from './cli/process.ts';
import type { State } from './formats/state.ts';
import type { BackendInUse } from './stored/location.ts';

export interface Driver {
  files: EngineFiles;
  /**
   * Writes the files that give the engine its variables and its backend. The source's files are in place already.
   * `beforeInit` is called once the module's folder is complete. `files` is final only afterwards.
   */
  prepare(beforeInit?: () => Promise<void>): Promise<void>;
  /** Gets the folder ready for the other methods. It returns false if there was nothing to do. */
  init(options: InitOptions): Promise<boolean>;
  /** The providers and modules that `init` has chosen. */
  installed(): Installed;
  plan(request: PlanRequest): Promise<EnginePlan>;
  /** The last plan of this driver, in the format of `show -json`. */
  show(): Promise<Bytes>;
  /** Applies the plan in `files.plan`, which another driver may have made. If it is stale, nothing is changed. */
  apply(plan: PlanToApply, watch: ApplyWatch): Promise<void>;
  state: StateAccess;
  /** Ends the processes that the driver has left waiting. */
  close?(): Promise<void>;
}

/** Absolute paths. */
export interface EngineFiles {
  /** The root module, where the engine runs. */
  module: string;
  /** The remote modules that `init` has downloaded. */
  downloadedModules: string;
  plan: string;
  /** Where the engine writes state that the backend has refused. */
  unsavedState: string;
  /** Where the engine keeps state if the module has no backend. */
  defaultState: string;
  /** The state file, if nigari keeps it in its own folder. */
  ownState?: string;
}

export interface InitOptions {
  /** The lock file to start from. */
  lock?: string;
  /** For an apply: the folder must end up with that very lock file, and nothing is upgraded. */
  exact?: boolean;
  force?: boolean;
  /** A hash of the code that has been generated in the folder, which `init` depends on too. */
  generated?: string;
  /** For a plan: resolve unpinned versions again if a person asked, if they are not `versions`, or if they are old. */
  refresh?: { asked?: boolean; versions?: Versions };
}

export interface Installed {
  /** The text of the dependency lock file. */
  lock?: string;
  /** Of providers and remote modules. */
  versions: Versions;
  modules: Versions;
}

export type PlanRequest =
  /** It may be applied later. `replacesStale`: the plan that waits can no longer be applied, even if this one is equal. */
  | { purpose: 'approval'; idKey: string; replacesStale: boolean }
  /** It is only shown. */
  | { purpose: 'preview' }
  /** It is compared with the approved plan just before the apply, and takes its place if it is equal. */
  | { purpose: 'confirmation' };

export interface EnginePlan {
  changes: boolean;
  /** The readable plan. */
  text: Bytes;
  /** What `apply` needs in `files.plan`. */
  file: Buffer;
  /** The state that it was made against. */
  state: State;
  /** By the file system's clock. The files that have changed since then were written by the plan. */
  startedAt: number;
  remote?: RemoteRun;
  /** Why it must never be applied: it was made with Terragrunt's `mock_outputs`. */
  mocked?: string;
  /** For a preview with planned inputs: those that were unknown, or partly so, such as `var.subnet`. */
  unknownInputs?: string[];
}

export type PlanToApply = Pick<SavedPlan, 'id' | 'state' | 'remote'>;

export interface ApplyWatch {
  onLine(line: string): void;
  /** Called when the engine turns to a resource. From then on, infrastructure may have changed. */
  onChange(): void;
  /** Called if the apply has succeeded, and a hook of Terragrunt then fails. */
  onLateFailure?(message: string): void;
  /** A file that keeps the engine's output if the runner is killed. */
  journal?: string;
}

export interface CurrentState extends State {
  /** Not encrypted. It can be read until the job ends. */
  text: Bytes;
  /** As the backend stores it, where that is known. */
  stored?: Buffer;
}

export interface StateAccess {
  /** The backend as `init` has set it up. */
  backend(): BackendInUse;
  /** It works after the job was interrupted too, so that what the engine has saved can be recorded. */
  read(): Promise<CurrentState>;
  /** State as the engine prints it. Unlike `read`, it can be interrupted. */
  pull(): Promise<string>;
  /** The bytes in the backend, which name the engine that wrote them. Nothing, if nigari cannot read this backend. */
  readStored(): Promise<string | undefined>;
  /** Without `force`, state of another lineage or with a higher serial is not replaced. */
  write(text: string | Buffer, force?: boolean): Promise<void>;
  remove(addresses: string[]): Promise<void>;
  unlock(id: string): Promise<void>;
  /** A copy of the state that is encrypted if the backend's is. */
  encrypt(state: CurrentState): Promise<Bytes>;
  decrypt(content: Buffer): Promise<string>;
}

export type OpenDriver = (setup: DriverSetup) => Driver;

/** What a runner gives a driver. */
export interface DriverSetup {
  object: ObjectName;
  inputs: JobInputs;
  options: JobOptions;
  /** The engine's command that the job is for. */
  command: 'plan' | 'apply' | 'state';
  /** A person has asked for this plan. */
  asked?: boolean;
  /** The working folder is lost with the runner. */
  isPod?: boolean;
  /** For a pull request, which must not take the state's lock. */
  preview: boolean;
  folders: { workDir: string; privateDir: string; stateDir: string; providersDir: string };
  /** The kubeconfig that the kubernetes backend uses on a runner outside the cluster. */
  kubeconfig?: { paths: string[]; context: string };
  processSettings: Omit<EngineSession, 'binary' | 'cwd' | 'scratchDir'>;
  /** Redacts the line first. */
  log(line: string): void;
  addSecrets(secrets: string[]): void;
  timed<T>(phase: string, work: () => Promise<T>): Promise<T>;
  /** Writes a private file that is removed when the job ends. */
  place(file: string, content: string | Buffer): void;
  /** Opens the driver that runs the engine. Under Terragrunt it is called for each command, with that one's folder. */
  wrap?(setup: DriverSetup, open: OpenDriver): Driver;
}
