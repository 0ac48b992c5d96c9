import type { Stats } from 'node:fs';
import type { Footprint } from '../model/inputs/module.ts';
import { UserError } from '../support/errors.ts';

/** One file of a source. `hash` is the SHA-256 of its content; a symlink's content is its target. */
export interface Entry {
  /** Of folders, only empty ones have an entry. */
  kind: 'file' | 'executable' | 'symlink' | 'folder';
  hash: string;
  /** Flux would leave it out, as it does images and CI files. It is an input only where the code points at it. */
  incidental?: true;
  /** The size of an incidental or Git LFS file. If these add up to much, a runner gets only those that it needs. */
  bulk?: number;
  /** Why the content is missing and how to fix that, as the rest of a sentence that starts with the path. */
  withheld?: string;
}

/** The kind of a file or symlink on disk. */
export function kindOnDisk(stat: Stats): Entry['kind'] {
  if (stat.isSymbolicLink()) return 'symlink';
  return stat.mode & 0o100 ? 'executable' : 'file';
}

export const emptyFolder = (store: { put(content: Uint8Array): string }): Entry => ({
  kind: 'folder',
  hash: store.put(Buffer.alloc(0)),
});

/** Goes up whenever the same revision gives another tree than before, so that cached trees are made again. */
export const treeFormat = 2;

/** A source's files by relative POSIX path, without `.` or `..` parts. Folders that hold something are implied. */
export type Tree = ReadonlyMap<string, Entry>;

/** What a fetcher returns. The content of every entry is in the content store. */
export interface Fetched {
  /** As Flux writes it, such as `main@sha1:<40 hex>`. */
  revision: string;
  tree: Tree;
}

/** Read access to a source by relative POSIX path; the root is `''`. No call follows a symlink. */
export interface SourceView {
  kind(path: string): 'file' | 'folder' | 'symlink' | undefined;
  /** The names directly inside a folder. */
  list(folder: string): string[];
  /** A file's content, or a symlink's target. */
  read(path: string): Buffer;
}

export const sourceLimits = { files: 100_000, fileBytes: 256 * 2 ** 20, totalBytes: 2 ** 30 };

/** Returns a function to call with each file's size before reading it. It throws once a limit is passed. */
export function sizeGuard(limits = sourceLimits): (path: string, bytes: number) => void {
  let files = 0;
  let total = 0;
  const mib = (bytes: number) => `${bytes / 2 ** 20} MiB`;
  return (path, bytes) => {
    files += 1;
    total += bytes;
    const refuse = (what: string) =>
      new UserError(`${what}. Leave files out with a .sourceignore file, or the source's spec.ignore.`);
    if (bytes > limits.fileBytes) throw refuse(`${path} is larger than ${mib(limits.fileBytes)}`);
    if (files > limits.files) throw refuse(`The source has more than ${limits.files} files`);
    if (total > limits.totalBytes) throw refuse(`The source is larger than ${mib(limits.totalBytes)}`);
  };
}

export const nameNotUtf8 = (path: string): UserError =>
  new UserError(`The name of ${path} is not UTF-8. Rename it, or leave it out with .sourceignore.`);

/** Whether `path` is `folder` or lies below it. */
export const isWithin = (path: string, folder: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

export const isInFootprint = (path: string, { files, folders }: Footprint): boolean =>
  files.includes(path) || folders.some((folder) => isWithin(path, folder));

export function viewOf(tree: Tree, read: (hash: string) => Buffer): SourceView {
  const folders = new Map<string, Set<string>>([['', new Set()]]);
  for (const path of tree.keys()) {
    let folder = '';
    for (const name of path.split('/')) {
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(name));
      folder = folder ? `${folder}/${name}` : name;
    }
  }
  return {
    kind(path) {
      const entry = tree.get(path);
      if (entry) return entry.kind === 'executable' ? 'file' : entry.kind;
      return folders.has(path) ? 'folder' : undefined;
    },
    list: (folder) => [...(folders.get(folder) ?? [])],
    read(path) {
      const entry = tree.get(path);
      if (!entry) throw new Error(`${path} is not a file of the source`);
      return read(entry.hash);
    },
  };
}
