// Blobs that hold secrets. Records name a blob by its hash, and more people may read records than blobs, so each holds
// a salt: without it, the hash could be used to test guesses at a password.

import type { Bytes } from '../../support/large/bytes.ts';

export const toPrivateBlob = (salt: string, value: unknown): Buffer => Buffer.from(JSON.stringify({ salt, value }));

export const fromPrivateBlob = <T>(blob: Buffer): T => JSON.parse(blob.toString()).value;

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
  /** The outputs as a plan or a preview will leave them. */
  | 'planned'
  /** A preview's changes in full, which the real plan is compared with. */
  | 'expected'
  /** The resources in state with their IDs, for `nigari search` and for telling who manages what. */
  | 'index'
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

/** Where one object's blobs are kept. A read gives nothing if the blob is gone or does not match its hash. */
export interface Blobs {
  put(kind: BlobKind, content: Bytes, planId?: string): Promise<BlobRef>;
  get(ref: BlobRef): Promise<Buffer | undefined>;
}
