// The tree of a local folder holds only what its module read at the time. A later comparison has to know which paths
// those were, or it would take every file that the module has come to read since for a new one.

import { dirname } from 'node:path/posix';
import type { Footprint } from '../../model/inputs/module.ts';
import { keyedHash } from '../../support/hash.ts';

/** A path may be made from a secret value, so records get only a hash of it. */
const markOf = (key: string, path: string) => keyedHash(key, 'captured', path).slice(0, 8);

export const capturedMarks = (key: string, { folders, files }: Footprint): string[] =>
  [...folders, ...files].map((path) => markOf(key, path));

const withAncestors = (path: string): string[] =>
  path === '.' || path === '' ? [''] : [path, ...withAncestors(dirname(path))];

/** Returns a function that tells whether a file at a path would have been captured. */
export function capturedBy(key: string, marks: string[]): (path: string) => boolean {
  const known = new Set(marks);
  return (path) => withAncestors(path).some((each) => known.has(markOf(key, each)));
}
