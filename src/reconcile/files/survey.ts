// Which files of a tree a runner may get, and which are large enough to be worth leaving out.

import type { ModuleFacts } from '../../model/module.ts';
import { isState } from '../../model/module.ts';
import { staysInside } from '../../module/symlinks.ts';
import type { ContentStore } from '../../source/content-store.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { isInFootprint, type Tree } from '../../source/tree.ts';
import { type Gap, gapsIn } from './gaps.ts';

/** What is learnt of a tree once, for all its modules. `safe` is what a runner may get, and `digest` is its digest. */
export interface Survey {
  gaps: Gap[];
  /** The files that a module gets only if it may read them. */
  bulk: Set<string>;
  safe: Tree;
  digest?: string;
}

/** Up to this much of images, archives, Git LFS files and other large files costs too little to be worth leaving out. */
const littleBulk = 16 * 2 ** 20;
const largeFile = 2 ** 20;

function bulkIn(tree: Tree, store: ContentStore): Set<string> {
  const sizes = [...tree].flatMap(([path, { hash, bulk }]) => {
    const size = bulk ?? store.size(hash);
    return bulk || (size > largeFile && !isState(path)) ? { path, size } : [];
  });
  return new Set(sizes.reduce((sum, { size }) => sum + size, 0) > littleBulk ? sizes.map(({ path }) => path) : []);
}

export const withoutBulk = ({ safe, bulk }: Survey, { needs, footprint }: ModuleFacts): Tree =>
  new Map([...safe].filter(([file]) => !bulk.has(file) || isInFootprint(file, needs ?? footprint)));

/** A Git LFS pointer, or a symlink that leaves the source, does not stop other modules, but it never reaches a runner. */
export function surveyTree(tree: Tree, store: ContentStore, snapshot: Snapshot): Survey {
  const gaps = gapsIn(tree, store, snapshot);
  const safe = new Map([...tree].filter(([path, { kind }]) => kind !== 'symlink' || staysInside(snapshot.view, path)));
  for (const { path, isFolder } of gaps) if (!isFolder) safe.delete(path);
  return { gaps, bulk: bulkIn(safe, store), safe };
}
