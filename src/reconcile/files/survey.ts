// Which files of a tree a runner may get, and which are large enough to be worth leaving out.

import type { ModuleFacts } from '../../model/inputs/module.ts';
import { isState } from '../../model/inputs/module.ts';
import { staysInside } from '../../module/symlinks.ts';
import type { ContentStore } from '../../source/content-store.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { type Entry, isInFootprint, type Tree } from '../../source/tree.ts';
import { type Gap, gapsIn } from './gaps.ts';

/** What is learnt of a tree once, for all its modules. `safe` is what a runner may get, and `digest` is its digest. */
export interface Survey {
  gaps: Gap[];
  /** Images, archives and Git LFS files, if there is much of them. */
  media: Set<string>;
  /** Those and all other large files, if there is much of them together. */
  bulk: Set<string>;
  safe: Tree;
  digest?: string;
}

/** Up to this much costs too little to be worth leaving out. */
const littleBulk = 16 * 2 ** 20;
const largeFile = 2 ** 20;

function bulkIn(tree: Tree, sizeOf: (path: string, entry: Entry) => number | undefined): Set<string> {
  const sizes = [...tree].map(([path, entry]) => ({ path, size: sizeOf(path, entry) ?? 0 })).filter(({ size }) => size);
  return new Set(sizes.reduce((sum, { size }) => sum + size, 0) > littleBulk ? sizes.map(({ path }) => path) : []);
}

/** The tree without those of the given files that the module does not read. */
export const withoutBulk = (tree: Tree, bulk: Set<string>, { needs, footprint }: ModuleFacts): Tree =>
  new Map([...tree].filter(([file]) => !bulk.has(file) || isInFootprint(file, needs ?? footprint)));

/** A Git LFS pointer, or a symlink that leaves the source, does not stop other modules, but it never reaches a runner. */
export function surveyTree(tree: Tree, store: ContentStore, snapshot: Snapshot): Survey {
  const gaps = gapsIn(tree, store, snapshot);
  const safe = new Map([...tree].filter(([path, { kind }]) => kind !== 'symlink' || staysInside(snapshot.view, path)));
  for (const { path, isFolder } of gaps) if (!isFolder) safe.delete(path);
  const ifLarge = (size: number) => (size > largeFile ? size : 0);
  const media = bulkIn(safe, (_path, entry) => entry.bulk);
  const bulk = bulkIn(safe, (path, entry) => entry.bulk ?? (isState(path) ? 0 : ifLarge(store.size(entry.hash))));
  return { gaps, media, bulk, safe };
}
