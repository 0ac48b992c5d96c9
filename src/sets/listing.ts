// The folders that a set takes from a source.

import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import { isCode } from '../model/inputs/module.ts';
import type { SetSpec } from '../model/schema/set.ts';
import { folderFiles, normalFolder } from '../model/sets.ts';
import type { Discovery, Root } from '../module/discovery/discover.ts';
import { discover } from '../module/discovery/discover.ts';
import { hasCodeFile } from '../module/discovery/walk.ts';
import { readFile } from '../module/folder.ts';
import { childOf, resolve as resolveInSource } from '../module/symlinks.ts';
import type { Snapshot } from '../source/snapshot.ts';
import { isWithin } from '../source/tree.ts';
import { sha256 } from '../support/hash.ts';
import { namesOn } from './names.ts';

export interface Listing extends Discovery {
  snapshot: Snapshot;
  /** Where the set's patterns and paths start. */
  base: string;
}

const matchers = new LRUCache<string, (path: string) => boolean>({
  max: 1000,
  memoMethod(pattern) {
    const matches = picomatch(normalFolder(pattern) || '.', { dot: true, noextglob: true });
    return (path) => (path ? matches(path) : /^(\*\*)?$/.test(normalFolder(pattern)));
  },
});

/** A unit of a stack matches with or without `.terragrunt-stack` in its path. */
export const matches = (pattern: string, path: string): boolean =>
  [path, namesOn(path).join('/')].some(matchers.memo(pattern));

export const pathFrom = (base: string, dir: string): string => posix.relative(`/${base}`, `/${dir}`);

function isTaken({ include, exclude = [] }: SetSpec, path: string): boolean {
  const above = path.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/'));
  if (exclude.some((pattern) => above.some((folder) => matches(pattern, folder)))) return false;
  return !include || include.some((pattern) => matches(pattern, path));
}

export async function listFolders(spec: SetSpec, snapshot: Snapshot, base = ''): Promise<Listing> {
  const found = await discover(snapshot, base, new Set(spec.include?.flatMap((pattern) => pattern.split('/'))));
  return {
    ...found,
    snapshot,
    base,
    roots: found.roots.filter(({ dir }) => isTaken(spec, pathFrom(base, dir))),
    passedOver: found.passedOver
      .map(({ path, reason }) => ({ path: pathFrom(base, path), reason }))
      .filter(({ path }) => isTaken(spec, path))
      .map(({ path, reason }) => ({ path: path || '.', reason })),
  };
}

/** Whether the source certainly has no code there any more. A folder that is only passed over is not gone. */
export function isGone({ present, incomplete, snapshot: { view } }: Listing, dir: string): boolean {
  if (present.has(dir) || incomplete.some((stack) => isWithin(dir, stack))) return false;
  const target = resolveInSource(view, dir);
  return !(target.ends === 'inside' && target.kind === 'folder' && view.list(target.path).some(hasCodeFile));
}

/**
 * Hashes that a move leaves as they are: of the folder's code apart from how far its paths climb, and of its backend. The
 * files that a unit reads count as its code, since the units of two environments often differ in nothing else.
 */
export function signaturesOf({ snapshot: { view } }: Listing, { dir, place, uses, pathInStack = '' }: Root): string {
  const names = view.kind(dir) === 'folder' ? view.list(dir) : [];
  const own = names.filter((name) => isCode(name) || hasCodeFile(name) || folderFiles.includes(name));
  const files = [...new Set([...own.map((name) => childOf(dir, name)), ...uses])]
    .flatMap((path) => readFile(view, path))
    .map(({ path, content }) => `${posix.basename(path)} ${sha256(content.toString().replace(/(\.\.\/)+/g, '../'))}`);
  return [files.length && sha256(files.sort().join() + pathInStack).slice(0, 16), place].filter(Boolean).join(' ');
}
