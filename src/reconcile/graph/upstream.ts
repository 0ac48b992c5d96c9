// The objects above a dependant whose outputs are about to change.

import { keyOf, type Terraform } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { sha256 } from '../../support/hash.ts';

export interface Changing {
  object: Terraform;
  /** Where its state is. */
  location?: string;
  /** Its planned outputs. Absent if they are not known. */
  outputs?: BlobRef;
  /** Its plan destroys it, and its Secret of outputs with it. */
  destroys?: boolean;
}

/** It links to what lies further up, since a copy for each object of a chain would take the square of its length. */
export interface Upstream {
  /** Changes with any of it. */
  key: string;
  own?: Changing;
  above: Upstream[];
}

export function upstreamOf(own: Changing | undefined, all: (Upstream | undefined)[]): Upstream | undefined {
  const above = [...new Set(all.filter((each) => each !== undefined))];
  if (!own && above.length <= 1) return above[0];
  const parts = [own && keyOf(own.object), own?.object.generation, own?.location, own?.outputs?.hash, own?.destroys];
  return { key: sha256([...parts, ...above.map(({ key }) => key)].join()), own, above };
}

/** By `namespace/name`, the nearest first. */
export function changingIn(upstream: Upstream | undefined): Map<string, Changing> {
  const found = new Map<string, Changing>();
  // A set's iterator also visits what is added on the way, each once.
  const pending = new Set(upstream ? [upstream] : []);
  for (const { own, above } of pending) {
    if (own && !found.has(keyOf(own.object))) found.set(keyOf(own.object), own);
    for (const next of above) pending.add(next);
  }
  return found;
}
