// Hints as paths in the source, and the files that they point at.
import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { isWithin, type SourceView } from '../../source/tree.ts';
import { foldersAbove, resolve } from '../symlinks.ts';
import { type Hint, hintsInText } from './hints.ts';
import { type Scope, sourcePath } from './path-text.ts';

/** `listedIn` is the file and line of a `fileset`, or of an argument that packs a folder. */
export type PlacedHint = Pick<Hint, 'path' | 'ending'> & { listedIn?: string };

/** Those that point outside the source are dropped. */
export function placeHints(hints: Hint[], scope: Scope, file = ''): PlacedHint[] {
  return hints.flatMap(({ path, ending, listedAt }): PlacedHint[] => {
    const listedIn = listedAt === undefined ? undefined : `${file}:${listedAt}`;
    if (path === undefined) return [{ ending, listedIn }];
    const placed = posix.join(sourcePath(path, scope) ?? '..', '.').replace(/\/$/, '');
    return isWithin(placed, '..') ? [] : [{ path: placed === '.' ? '' : placed, ending, listedIn }];
  });
}

/** A local folder is inspected for each decision, and a long value has thousands of words. */
const ofLongValues = new LRUCache<string, PlacedHint[]>({
  maxSize: 50_000,
  sizeCalculation: ({ length }) => length + 500,
});

/** For a variable's value, in the root module `root`. */
export function hintsInValue(value: string, root: string): PlacedHint[] {
  const key = `${root}\0${value}`;
  const hints = ofLongValues.get(key) ?? placeHints(hintsInText(value), { root, module: root });
  if (value.length > 10_000) ofLongValues.set(key, hints);
  return hints;
}

/** Returns whether a hint points at a file, directly or through one of the symlinks in `links`. */
export function hintedBy(hints: PlacedHint[], view: SourceView, links: string[]): (file: string) => boolean {
  const endings = new Map<string, Set<string>>();
  const add = (path: string, ending: string) => endings.set(path, (endings.get(path) ?? new Set<string>()).add(ending));
  for (const { path, ending } of hints) {
    // Below a computed folder, only a whole name says enough.
    if (path !== undefined || ending.includes('/')) add(path ?? '', ending);
  }
  const isHinted = (file: string) =>
    [...foldersAbove(file), file].some((path) =>
      [...(endings.get(path) ?? [])].some((ending) => file.endsWith(ending)),
    );

  const targets = new Map(links.map((link) => [link, resolve(view, link)]));
  // A target that is added may hold further symlinks.
  for (let size = -1; size !== targets.size; ) {
    size = targets.size;
    for (const [link, target] of targets) {
      if (target.ends !== 'inside') continue;
      const isPassed =
        target.kind === 'folder'
          ? [...endings.keys()].some((path) => isWithin(path, link) || isWithin(link, path))
          : isHinted(link);
      if (!isPassed) continue;
      add(target.path, '');
      targets.delete(link);
    }
  }
  return isHinted;
}
