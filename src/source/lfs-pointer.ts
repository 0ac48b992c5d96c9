// The small text that Git holds in place of a file that is kept in Git LFS.

import { LRUCache } from 'lru-cache';
import { atMost } from '../support/cache.ts';
import type { ContentStore } from './content-store.ts';

export interface Pointer {
  /** The SHA-256 of the file. */
  oid: string;
  bytes: number;
}

/** Git LFS takes no file of this size or more for a pointer. */
const sizeLimit = 1024;

const form =
  /^version (?:https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1|http:\/\/git-media\.io\/v\/2)\s+(?:ext-\d.*\s+)*oid sha256:([\da-f]{64})\s+size (\d+)$/;

export function parsePointer(content: Uint8Array): Pointer | undefined {
  const [, oid, size] = (content.length < sizeLimit && form.exec(new TextDecoder().decode(content).trim())) || [];
  return oid ? { oid, bytes: Number(size) } : undefined;
}

const known = new LRUCache<string, Pointer | false>(atMost(200_000));

/** The pointer that a stored file is, if it is one. Large files are not read. */
export function storedPointer(store: ContentStore, hash: string): Pointer | undefined {
  const pointer = known.get(hash) ?? ((store.size(hash) < sizeLimit && parsePointer(store.read(hash))) || false);
  known.set(hash, pointer);
  return pointer || undefined;
}
