// Turns the entries of a tar into a tree, and refuses those that would be unsafe to write out.

import { posix } from 'node:path';
import type { ReadEntry } from 'tar';
import { UserError } from '../../support/errors.ts';
import { partBytes } from '../../support/large/bytes.ts';
import type { ContentStore } from '../content-store.ts';
import { pathFault, plainPath, quoted, refuseClashes } from '../fetch/paths.ts';
import { type Entry, emptyFolder, sizeGuard, type sourceLimits, type Tree } from '../tree.ts';

export const archiveFix = 'Publish an archive of plain files, folders and links with relative paths.';

const refuse = (name: string, fault: string) => new UserError(`${quoted(name)} in the archive ${fault}. ${archiveFix}`);

function pathOf(name: string): string {
  const path = plainPath(name);
  const fault = name.startsWith('/') ? pathFault(name) : path && pathFault(path);
  if (fault) throw refuse(name, fault);
  return path;
}

export function treeBuilder(store: ContentStore, limits: typeof sourceLimits) {
  const guard = sizeGuard(limits);
  const tree = new Map<string, Entry>();
  const sizes = new Map<string, number>();
  const folders = new Set<string>();

  function count(path: string, bytes: number): void {
    guard(path, bytes);
    sizes.set(path, bytes);
  }

  function addFile(path: string, entry: ReadEntry): void {
    count(path, entry.size);
    const kind = (entry.mode ?? 0) & 0o100 ? 'executable' : 'file';
    const chunks: Buffer[] = [];
    const held = { add: (chunk: Buffer) => chunks.push(chunk), finish: () => store.put(Buffer.concat(chunks)) };
    const { add, finish } = entry.size > partBytes ? store.begin() : held;
    entry.on('end', () => tree.set(path, { kind, hash: finish() }));
    entry.on('data', add);
  }

  function addSymlink(path: string, target: string): void {
    count(path, Buffer.byteLength(target));
    tree.set(path, { kind: 'symlink', hash: store.put(Buffer.from(target)) });
  }

  function addHardLink(path: string, target: string): void {
    const original = tree.get(target);
    if (!original) throw refuse(path, `is a hard link to ${quoted(target)}, which is not a file before it`);
    // Each link becomes a copy in a working folder, so it counts in full.
    count(path, sizes.get(target) ?? 0);
    tree.set(path, original);
  }

  /** As when tar unpacks, the last entry for a path wins. */
  function add(entry: ReadEntry): void {
    const { type, linkpath = '' } = entry;
    const path = pathOf(entry.path);
    if (type === 'Directory') folders.add(`${path}/`);
    else if (path === '') throw refuse(entry.path, 'has no name');
    else if (type === 'File' || type === 'OldFile' || type === 'ContiguousFile') addFile(path, entry);
    else if (type === 'SymbolicLink') addSymlink(path, linkpath);
    else if (type === 'Link') addHardLink(path, pathOf(linkpath));
    else throw refuse(path, `is a special file (${type})`);
    entry.resume();
  }

  function finish(): Tree {
    refuseClashes([...tree.keys(), ...folders], tree, archiveFix);
    const parents = new Set<string>();
    for (const path of [...tree.keys(), ...folders]) {
      for (let above = posix.dirname(path); !parents.has(above); above = posix.dirname(above)) parents.add(above);
    }
    for (const path of [...folders].map((folder) => folder.slice(0, -1))) {
      if (path && !parents.has(path)) tree.set(path, emptyFolder(store));
    }
    return tree;
  }

  return { add, finish };
}
