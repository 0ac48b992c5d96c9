// The rules for names that come from an archive or a bucket, which no file system has checked.
import { UserError } from '../../support/errors.ts';

const maxPathBytes = 4096;
const maxNameBytes = 255;
const maxFolders = 100_000;

/** A name from outside as it may appear in a message: short, and without control characters. */
export const quoted = (name: string): string => JSON.stringify(name.length > 200 ? `${name.slice(0, 200)}…` : name);

/** A path that a person has written, without `.` parts and spare slashes. The root is `''`. */
export const plainPath = (text: string): string =>
  text
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');

/** Why a path cannot be in a tree, or undefined if it can. */
export function pathFault(path: string): string | undefined {
  const names = path.split('/');
  if (path.startsWith('/')) return 'is an absolute path';
  if (names.includes('..')) return 'has ".." in its path';
  if (names.includes('') || names.includes('.')) return 'has an empty or "." part in its path';
  if (path.includes('\0')) return 'has a NUL character in its name';
  if (Buffer.byteLength(path) > maxPathBytes || names.some((name) => Buffer.byteLength(name) > maxNameBytes)) {
    return 'has too long a name';
  }
  return undefined;
}

/** Throws if one of `paths` lies below one of `files`, which could send a write through a symlink. */
export function refuseClashes(paths: Iterable<string>, files: { has(path: string): boolean }, fix: string): void {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      const parent = path.slice(0, end);
      if (folders.has(parent)) break;
      if (files.has(parent)) {
        throw new UserError(`${quoted(path)} needs a folder where ${quoted(parent)} is a file or symlink. ${fix}`);
      }
      // One deep path implies many folders, which no limit on files would notice.
      if (folders.add(parent).size > maxFolders) {
        throw new UserError(`The source has more than ${maxFolders} folders. Publish a smaller one.`);
      }
    }
  }
}
