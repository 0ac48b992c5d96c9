import type { Footprint } from '../model/inputs/module.ts';
import { isWithin, type SourceView } from '../source/tree.ts';
import type { PlacedHint } from './paths/hinted.ts';
import { checkSymlinks, childOf, type Resolved, resolve } from './symlinks.ts';

/** A footprint while it is being collected. */
export interface Trail {
  view: SourceView;
  folders: Set<string>;
  files: Set<string>;
  /** The folders whose symlinks have been followed. */
  walked: Set<string>;
  unproved?: string;
  /** The first doubt that no knowledge of values can remove. */
  opaque?: string;
  /** The files of code and of variables that cannot be parsed. */
  unparsable: Set<string>;
  /** What only looks like a path. It is added if the footprint stays unproved. */
  mentions: { path: string; mustExist: boolean }[];
  hints: PlacedHint[];
  /** The files that file functions name, wherever they lie. */
  named: Set<string>;
  warnings: Set<string>;
}

export const newTrail = (view: SourceView): Trail => ({
  view,
  folders: new Set(),
  files: new Set(),
  walked: new Set(),
  unparsable: new Set(),
  mentions: [],
  hints: [],
  named: new Set(),
  warnings: new Set(),
});

/** A trail with the same files and no doubts, on which a proof can be tried without changing the original. */
export const withoutDoubts = ({ view, folders, files, walked, unparsable, hints, named, warnings }: Trail): Trail => ({
  view,
  folders: new Set(folders),
  files: new Set(files),
  walked: new Set(walked),
  // This is true whether or not the proof succeeds.
  unparsable,
  mentions: [],
  hints: [...hints],
  named: new Set(named),
  warnings: new Set(warnings),
});

/** Resolves a path and records the symlinks on the way, which must stay inside the source. */
export function follow(trail: Trail, path: string): Resolved {
  const resolved = resolve(trail.view, path);
  if (resolved.ends !== 'inside') checkSymlinks(trail.view, resolved.links);
  for (const link of resolved.links) trail.files.add(link);
  return resolved;
}

/** Adds a resolved folder, and the targets of the symlinks below it. */
export function addFolder(trail: Trail, folder: string): void {
  trail.folders.add(folder);
  const pending = trail.view.kind(folder) === 'folder' ? [folder] : [];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (trail.walked.has(next)) continue;
    trail.walked.add(next);
    for (const name of trail.view.list(next).toSorted()) {
      const path = childOf(next, name);
      const kind = trail.view.kind(path);
      if (kind === 'folder') pending.push(path);
      if (kind !== 'symlink') continue;
      const target = follow(trail, path);
      if (target.ends !== 'inside') continue;
      (target.kind === 'folder' ? trail.folders : trail.files).add(target.path);
      if (target.kind === 'folder') pending.push(target.path);
    }
  }
}

/** Adds what only looks like a path. The whole source counts by then, so a folder is not searched for symlinks. */
function addMention(trail: Trail, path: string, mustExist: boolean): void {
  const target = resolve(trail.view, path);
  if (target.ends !== 'inside' || (mustExist && !target.kind)) return;
  for (const link of target.links) trail.files.add(link);
  (target.kind === 'folder' ? trail.folders : trail.files).add(target.path);
}

/** Sorted, and without what a folder already covers. */
export function footprintOf(trail: Trail): Footprint {
  for (const { path, mustExist } of trail.mentions) addMention(trail, path, mustExist);
  const folders: string[] = [];
  const isCovered = (path: string) => folders.some((folder) => isWithin(path, folder));
  for (const folder of [...trail.folders].sort()) if (!isCovered(folder)) folders.push(folder);
  const files = [...trail.files].filter((file) => !isCovered(file)).sort();
  return trail.unproved === undefined ? { folders, files } : { folders, files, unproved: trail.unproved };
}
