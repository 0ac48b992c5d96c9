// A fetcher's cache files. They only save work, so a missing or damaged one counts as empty.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { canonicalJson } from '../../support/json.ts';
import type { ContentStore } from '../content-store.ts';
import { type Tree, treeFormat } from '../tree.ts';

export function readCacheFile<T>(cacheDir: string, name: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(join(cacheDir, name), 'utf8')));
  } catch {
    return undefined;
  }
}

export function writeCacheFile(cacheDir: string, name: string, value: unknown): void {
  mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
  const partial = join(cacheDir, `partial-${randomUUID()}`);
  writeFileSync(partial, JSON.stringify(value), { mode: 0o600 });
  renameSync(partial, join(cacheDir, name));
}

const treeFile = 'tree.json';
const lastTree = z.object({ key: z.string(), digest: z.string() });

/** The last tree if it was made from the same inputs and the store still has all of it, or else a new one. */
export async function cachedTree(
  { cacheDir, store }: { cacheDir: string; store: ContentStore },
  inputs: unknown,
  make: () => Promise<Tree>,
): Promise<Tree> {
  const key = canonicalJson([treeFormat, inputs]);
  const last = readCacheFile(cacheDir, treeFile, lastTree);
  const kept = last?.key === key && intactTree(store, last.digest);
  if (kept) return kept;
  const tree = await make();
  writeCacheFile(cacheDir, treeFile, { key, digest: store.putTree(tree) });
  return tree;
}

/** A stored tree, unless the store has lost a part of it. */
export function intactTree(store: ContentStore, digest: string): Tree | undefined {
  try {
    const tree = store.readTree(digest);
    return store.has(digest) && [...tree.values()].every(({ hash }) => store.has(hash)) ? tree : undefined;
  } catch {
    return undefined;
  }
}
