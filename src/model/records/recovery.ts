// What nigari remembers in order not to lose state or a resource. These are stored formats, like the ledger's.

import type { KnownEngine } from '../inputs/engine.ts';
import type { BlobRef } from './blobs.ts';
import type { StateVersion } from './plan.ts';
import type { IndexRef } from './resources.ts';

/** State as a job found it. */
export interface SeenState extends StateVersion {
  /** It holds no resources and no outputs. */
  empty: boolean;
  /** An HMAC of the backend's settings and the workspace. */
  place?: string;
  /** A hash of the settings that name the state in its backend. Unlike `place`, it is equal for all objects that use it. */
  location?: string;
  /** A hash of the backend's address, as far as its settings give it. */
  server?: string;
}

export interface NewSnapshot extends StateVersion {
  blob: BlobRef;
  takenAt: number;
  /** Unknown if only the engine can read it. */
  resources?: number;
  note: string;
}

export type StateSnapshot = NewSnapshot & { number: number };

export const snapshotLimit = 5;

/** Resources that may exist although state does not hold them. Nothing is applied until each is accounted for. */
export interface SuspectedLoss {
  /** Their addresses may hold secrets. After a runner's death this is the plan's attachments, which list its creates. */
  suspects: BlobRef;
  /** The apply that raised it. */
  job: string;
  forgotten: string[];
  /** The first of those that state was found to lack, redacted. Empty until state has been read. */
  lost: string[];
  count: number;
}

/** When and where an engine of ours, now ended, may have taken the state's lock. */
export interface DeadRunner {
  host: string;
  from: number;
  to: number;
}

export interface Import {
  to: string;
  id: string;
}

/** The outputs in a state that may not match the code, as after a failed apply. Without a blob, it has none. */
export interface StateOutputs {
  blob?: BlobRef;
}

/** The part of the ledger that guards state. */
export interface StateRecords {
  /** The newest state that the object is known to have had. */
  state?: SeenState;
  /** The last plan found other state than that. */
  strayed?: { message: string; seen: SeenState };
  engine?: KnownEngine;
  /** The resources in that state. */
  index?: IndexRef;
  /** When state was last read and found to be as the index has it. */
  indexedAt?: number;
  /** What people are shown in place of `outputs`, until a job settles. Other objects go on reading `outputs`. */
  stateOutputs?: StateOutputs;
  doubt?: SuspectedLoss;
  /** Given with `nigari import`, and not applied yet. */
  imports?: Import[];
  /** Newest first. */
  snapshots?: StateSnapshot[];
  /** State that an apply could not save, and that the backend does not have yet. */
  rescued?: BlobRef;
  /** The hashes of such states that have been dealt with. A runner may still have their files. */
  settledRescues?: string[];
  /** The copies that moves to another backend have left behind. Some backends give the moved state a new lineage. */
  leftCopies?: StateVersion[];
  /** State was restored from a snapshot, and a later version of it, which nobody has any more, was known. */
  restoredBehind?: boolean;
  deadRunners?: DeadRunner[];
  /** Read, and no longer written: see `deadRunners`. */
  deadRunner?: DeadRunner;
}

/** What a job has learnt about state. A runner records it as it goes, so that it outlasts the runner. */
export interface StateReport {
  state?: SeenState;
  /** The engine that the state belongs to from now on. */
  engine?: KnownEngine;
  /** A hash of the root module's code. */
  code?: string;
  index?: IndexRef;
  indexedAt?: number;
  stateOutputs?: StateOutputs;
  /** The outputs that its plan has found to be sensitive. */
  sensitiveOutputs?: string[];
  /** `null`: none is left. */
  doubt?: SuspectedLoss | null;
  snapshots?: NewSnapshot[];
  rescued?: BlobRef;
  settledRescue?: string;
  leftCopy?: StateVersion;
  restoredBehind?: boolean;
  leftLock?: DeadRunner;
}
