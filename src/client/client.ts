// What the command line and the console need from a home.
import type { ObjectName, Terraform } from '../model/objects.ts';
import type { BlobRef } from '../model/records/blobs.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { GivenApproval, Run } from '../model/records/run.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';
import type { Status } from '../model/status.ts';

/** A Terraform object as `kubectl get -o json` would print it. */
export interface Resource {
  apiVersion: string;
  kind: 'Terraform';
  metadata: ObjectName & {
    generation: number;
    creationTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  spec: TerraformSpec;
  status?: Status;
}

export interface Details {
  resource: Resource;
  object: Terraform;
  ledger: Ledger;
  approval?: GivenApproval;
  /** A run that a job's result has replaced, and that no controller has moved into the history yet. */
  retired?: Run;
}

export interface ObjectHistory {
  object: ObjectName;
  /** With the ledger's own, newest first. */
  runs: Run[];
  /** Whether it has ever begun an apply. */
  hasApplied: boolean;
}

/** Writes a command about an object, as its reader can paste it. */
export type CommandWriter = (verb: string, object: ObjectName, ...args: string[]) => string;

export type RequestKind = keyof Terraform['requests'];

export interface Client {
  /** The namespace of a name given without one. */
  defaultNamespace: string;
  /** Without a namespace, all objects. */
  list(namespace?: string): Promise<Resource[]>;
  /** Takes in edits of the manifest files, in a home that has those. */
  readManifests?(): Promise<void>;
  get(name: ObjectName): Promise<Details | undefined>;
  /** The runs before the ledger's own, newest first. */
  history(object: Terraform): Promise<Run[]>;
  /** The runs of all objects that match, also of deleted ones whose records the home still has. */
  histories(within: Partial<ObjectName>): Promise<ObjectHistory[]>;
  readBlob(object: ObjectName, ref: BlobRef): Promise<Buffer | undefined>;
  /** A job's log from an offset in characters. */
  readLog(object: ObjectName, job: string, offset: number): Promise<string>;
  /** The inputs that have changed since the run was planned, where status cannot be relied on to know. */
  changedSince(object: Terraform, run: Run): Promise<string[]>;
  /** The caller's name, if the home can tell it. */
  user(): Promise<string | undefined>;
  /** Records an approval in the caller's name. */
  approve(object: Terraform, approval: Omit<GivenApproval, 'by' | 'at'>): Promise<GivenApproval>;
  /** Throws unless the caller has the right to approve the object's plans. */
  requireApprover?(object: ObjectName): Promise<void>;
  /** The index of each object's resources, one at a time. */
  indexes(namespace?: string): AsyncIterable<{ object: ObjectName; lines: string }>;
  setSuspended(name: ObjectName, suspended: boolean): Promise<void>;
  /** Has the next job break the state's lock, if it has this ID. */
  forceUnlock(object: Terraform, lockId: string): Promise<void>;
  /** Deletes the object, and says what becomes of its resources and state. */
  remove(object: Terraform): Promise<string>;
  /** Records a request, and makes sure that a controller will handle it. One to cancel is in the caller's name. */
  request(name: ObjectName, kind: RequestKind, token: string): Promise<void>;
  /** Whether a running controller manages the object. */
  attended(name: ObjectName): Promise<boolean>;
  /** Resolves when something about the object may have changed. */
  nextChange(): Promise<void>;
  close(): Promise<void>;
}
