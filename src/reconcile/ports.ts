// What the controller needs from its home. Each port has one adapter per home, and a contract suite for both.

import type { EngineSetting, WantedEngine } from '../model/inputs/engine.ts';
import type { ModuleFacts } from '../model/inputs/module.ts';
import type { Backend, Job, JobState } from '../model/job.ts';
import type { DataKind, DataObject, ObjectName, Terraform } from '../model/objects.ts';
import type { BlobRef } from '../model/records/blobs.ts';
import type { Claim, Ledger } from '../model/records/ledger.ts';
import type { SeenState } from '../model/records/recovery.ts';
import type { GivenApproval, Run } from '../model/records/run.ts';
import type { GitRepositorySpec } from '../model/schema/sources.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';
import type { Member, SetReport, TerraformSet } from '../model/sets.ts';
import type { Status } from '../model/status.ts';
import type { Peer } from '../plan/conflicts/peers.ts';
import type { Facts } from '../plan/facts.ts';
import type { ContentStore } from '../source/content-store.ts';
import type { SourceState } from '../source/snapshot.ts';

export interface Objects {
  /** The objects that this controller runs. */
  list(): ObjectName[];
  manages(name: ObjectName): boolean;
  get(name: ObjectName): Promise<Terraform | undefined>;
  /** The objects of its namespace whose module is this folder of its source. */
  inFolder(
    object: Pick<Terraform, 'namespace' | 'name'> & { spec: Pick<TerraformSpec, 'sourceRef'> },
    dir: string,
  ): Promise<ObjectName[]>;
  /** The objects that name it in `spec.dependsOn`, or read its Secret of outputs. */
  readersOf(object: Terraform): Promise<ObjectName[]>;
  /** Whether the object may refer to ones in other namespaces. */
  mayCrossNamespaces(object: Terraform): boolean;
  /** Whether the operator allows a shell in the object's runner. */
  mayBreakTheGlass(object: Terraform): boolean;
  /** The status as last written. The core reuses only its transition times. */
  status(name: ObjectName): Status | undefined;
  /** Writes only if the status differs, and returns whether it did. */
  writeStatus(facts: Facts, status: Status): Promise<boolean>;
  data(kind: DataKind, name: ObjectName): Promise<DataObject | undefined>;
  writeOutputs(object: Terraform, secretName: string, secret: DataObject): Promise<void>;
  /** Deletes the Secret of an object that has been destroyed. */
  removeOutputs(object: Terraform, secretName: string): Promise<void>;
  /** Sets one key, in a home whose Secrets are not somebody's files. */
  amendSecret?(name: ObjectName, key: string, value: string): Promise<void>;
  /** Why the object may not write its outputs to a Secret that exists. */
  outputsConflict(object: Terraform, existing: DataObject): string | undefined;
}

export interface Stored {
  ledger: Ledger;
  /** Opaque. Undefined until the first commit. */
  version?: string;
  approval?: GivenApproval;
}

export interface Records {
  load(object: Terraform): Promise<Stored>;
  /**
   * Replaces the ledger, unless it is no longer at `version`. `retired` joins the history. Old runs, and blobs that
   * nothing names, are dropped once no job is claimed.
   */
  commit(object: Terraform, version: string | undefined, ledger: Ledger, retired?: Run): Promise<boolean>;
  /** The other objects whose state has this location or this lineage. They may be gone. */
  peersOn(object: ObjectName, state: SeenState): Promise<Peer[]>;
  /** The other objects of its namespace whose index has an identity that its own has. They may be gone. */
  overlapping(object: ObjectName): Promise<Peer[]>;
  /** The records of objects that are gone or are being deleted, and that this one may take over. */
  departed(object: Terraform): Promise<Peer[]>;
  /** As `commit`, and gives the object the history, blobs and local files of a departed one, which is then forgotten. */
  rename(from: Peer, object: Terraform, version: string | undefined, ledger: Ledger): Promise<boolean>;
  /** Where `rename` is no transaction, this does what a failure after its commit has left undone. */
  finishRename?(from: ObjectName, object: Terraform): Promise<void>;
  hasBlob(object: Terraform, ref: BlobRef): Promise<boolean>;
  readBlob(object: ObjectName, ref: BlobRef): Promise<Buffer | undefined>;
}

export interface Sources {
  store: ContentStore;
  cacheDir: string;
  /** Whether sources may use this machine's files and credentials. */
  trustHost: boolean;
  /** Brings a tree that an earlier job of the object had back into a store that does not outlast a restart. */
  recall?(object: ObjectName, digest: string): Promise<unknown>;
  gitNames(): ObjectName[];
  gitSpec(name: ObjectName): GitRepositorySpec | undefined;
  /** Has a GitRepository fetched now, by whoever fetches it. */
  poke(name: ObjectName): Promise<void>;
  /** The object's source, the module's path in it, and the folder where the spec's other paths start if not the root. New `tokens` ask for a fetch. `onRead` is told of other objects that it needs. */
  resolve(
    object: Terraform,
    tokens: string[],
    onRead: (id: string) => void,
  ): Promise<SourceState & { path: string; base?: string }>;
}

export interface PreparedJob {
  /** What the home needs to know of the job later, and has to keep where no runner can write. */
  forClaim?: Pick<Claim, 'signedReports'>;
  start(): Promise<void>;
  discard(): Promise<void>;
  /** Frees the runner that was set aside for it, after a commit that has thrown. It writes nothing. */
  release?(): void;
}

export interface Runners {
  /** The engine that would run the object, and what the home adds to its inputs. */
  setting(object: Terraform, wanted: WantedEngine): Promise<EngineSetting>;
  /** Where state goes when the object does not say. */
  defaultBackend(object: Terraform, module: ModuleFacts): Backend;
  /** Stores a job without letting it run. Then the claim is committed, and the job is started or discarded. */
  prepare(object: Terraform, job: Job): Promise<PreparedJob>;
  /** Follows a claimed job. One whose runner is provably gone has ended, and can no longer begin an apply. */
  inspect(object: Terraform, claim: Claim): Promise<JobState>;
  /** Tells a job to stop. Its engine is interrupted once, however often this is called. */
  cancel(object: Terraform, claim: Claim): Promise<void>;
}

/** For a home in which objects are deleted. */
export interface Lifecycle {
  /** Makes sure that the object, and those that it depends on, cannot vanish unnoticed. */
  addFinalizers(object: Terraform, ledger: Ledger): Promise<void>;
  /** Puts what the ledger knows of state where a backup that leaves out status will have it. */
  backUp(object: Terraform, ledger: Ledger): Promise<void>;
  /** The younger objects of its namespace that have the same spec, and are not being deleted. */
  youngerTwins(object: Terraform): Peer[];
  /** Lets a deleted object go. Its state stays, and what a later object of the name has to know. */
  release(object: Terraform): Promise<void>;
}

/** Where runs wait for the archive. It outlasts their objects and this process. */
export interface ArchiveQueue {
  /** Copies a run whose apply has ended, with its plan and logs. It can be repeated, and does not wait for the archive. */
  add(object: ObjectName, run: Run): Promise<void>;
}

/** A Terraform object in a set's namespace. */
export interface Neighbour {
  object: Terraform;
  /** Its folder, if it has the set's source. */
  dir?: string;
  /** `own`: this set keeps it. `other`: another set does. `missing`: only its records are left. */
  standing: 'own' | 'other' | 'explicit' | 'missing';
}

export interface Sets {
  list(): ObjectName[];
  /** Nothing, also if another controller looks after it. */
  get(name: ObjectName): TerraformSet | undefined;
  /** `base` is the folder in the source where the set's patterns and paths start. */
  source(set: TerraformSet, onRead: (id: string) => void): Promise<SourceState & { base?: string }>;
  neighbours(set: TerraformSet): Promise<Neighbour[]>;
  /** Changes when an object comes, goes or gets another spec. It takes no request. */
  versionOf(name: ObjectName): string | undefined;
  /** Creates or updates an object. What commands such as `suspend` have set stays. */
  write(set: TerraformSet, member: Member): Promise<void>;
  /** Notes that its folder is gone, or has returned. */
  setVanished(name: ObjectName, vanished: boolean): Promise<void>;
  /** Gives an object up, and leaves its resources and state. */
  release(name: ObjectName, why: string): Promise<void>;
  report(set: TerraformSet, report: SetReport): Promise<void>;
}

export interface Home {
  planKey: string;
  objects: Objects;
  records: Records;
  sources: Sources;
  runners: Runners;
  sets: Sets;
  lifecycle?: Lifecycle;
  archive?: ArchiveQueue;
  /** Calls back with `Kind/namespace/name` when an object changes. For a Terraform, its records and jobs count too. */
  subscribe(listener: (id: string) => void): void;
}
