// The index of an object's resources. These are stored formats, and hold no sensitive value.

import type { BlobRef } from './blobs.ts';
import type { ChangeAction, StateVersion } from './plan.ts';

/**
 * `provider` is `namespace/name`, without a registry. An ID or ARN that is sensitive is left empty. A provider or a
 * remote module that the object uses has an entry too: its type is `provider` or `module`, its provider is empty, and
 * its ID is `source@version`. The address of a deposed object ends with `(deposed object KEY)`.
 */
export type IndexedResource = [address: string, type: string, provider: string, id: string, arn?: string];

/** An `index` blob has one line of JSON for each entry, so that a search parses only the lines that match. */
export const toIndexBlob = (entries: IndexedResource[]): Buffer =>
  Buffer.from(entries.map((entry) => JSON.stringify(entry)).join('\n'));

export const fromIndexBlob = (blob: Buffer | undefined): IndexedResource[] =>
  blob?.length
    ? blob
        .toString()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];

export interface IndexRef {
  blob: BlobRef;
  /** A hash of the state's version, of the providers and modules, and of the secrets that are masked in it. */
  of: string;
  state: StateVersion;
  count: number;
  /** A short hash of each resource's identity, one after the other. */
  identities: string;
}

/** A resource that another object of the namespace manages too. */
export interface SharedResource {
  address: string;
  /** The other object's name, and the address that the resource has there. */
  other: string;
  otherAddress: string;
  /** Its ID is unique beyond one account. Otherwise these may be two resources with one name. */
  unique: boolean;
  /** What the waiting plan does to it. */
  action?: ChangeAction;
}

export interface SharedResources {
  /** The first few: those that the waiting plan destroys, then those that it changes. */
  listed: SharedResource[];
  count: number;
}
