// An object's working folder keeps its path, and what the module wrote there, from one job to the next.

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { enginePathOf } from '../../engine/cli/init/data-folder.ts';
import { type Footprint, isCode, isState } from '../../model/inputs/module.ts';
import { type Entry, isInFootprint, type Tree } from '../../source/tree.ts';
import { changeMark } from '../../support/files/change-mark.ts';
import { readIfPresent } from '../../support/files/read-file.ts';

/** The source files in the folder. `mark` tells whether one has been touched since it was written. */
type Index = Map<string, Entry & { mark?: string }>;

export interface Workdir {
  root: string;
  /** Outside `root`, where the module does not see it. */
  indexFile: string;
}

export const workdirOf = ({ workDir, privateDir }: { workDir: string; privateDir: string }): Workdir => ({
  root: workDir,
  indexFile: join(privateDir, 'source-index.json'),
});

/** Up to this many files of other modules cost too little to be worth leaving out. */
const fewFiles = 100;

/** In a repository of many modules, a copy of each for each object would take the square of their number. */
export function withoutOtherModules(tree: Tree, reach: Footprint | undefined): Map<string, Entry> {
  if (!reach) return new Map(tree);
  const isModuleFile = (path: string) =>
    isCode(path) || path.endsWith('/terragrunt.hcl') || (path.includes('/') && enginePathOf(path) === 'lock file');
  const needed = [...tree].filter(([path]) => !isModuleFile(path) || isInFootprint(path, reach));
  return new Map(tree.size - needed.length > fewFiles ? needed : tree);
}

const readIndex = ({ indexFile }: Workdir): Index => new Map(JSON.parse(readIfPresent(indexFile) ?? '[]'));

export const sourceFilesIn = (workdir: Workdir): string[] => [...readIndex(workdir).keys()];

function writeIndex({ indexFile }: Workdir, index: Index): void {
  fs.writeFileSync(`${indexFile}.new`, JSON.stringify([...index]));
  fs.renameSync(`${indexFile}.new`, indexFile);
}

/** Makes the folder hold the tree: drops the files of earlier trees, and leaves all others alone. */
export function syncWorkdir(workdir: Workdir, tree: Tree, read: (hash: string) => Iterable<Buffer>): void {
  const index = readIndex(workdir);
  const markNow = (path: string) => changeMark(join(workdir.root, path));
  const holdsNewerState = (path: string) =>
    isState(path) && ![undefined, index.get(path)?.mark].includes(markNow(path));

  const outdated = [...tree].filter(([path, { hash, kind }]) => {
    const written = index.get(path);
    if (holdsNewerState(path)) return false;
    if (!written?.mark || written.hash !== hash || written.kind !== kind) return true;
    const mark = markNow(path);
    // A module may rewrite a file of its own source, but never its code.
    return mark === undefined || (mark !== written.mark && isCode(path));
  });
  const dropped = [...index.keys()].filter((path) => !tree.has(path));
  if (!outdated.length && !dropped.length) return;

  for (const path of dropped) {
    if (markNow(path) && !holdsNewerState(path)) remove(workdir.root, path);
    index.delete(path);
  }
  // Listed before they are written: a file that a kill leaves behind is still known to be the source's.
  for (const [path, entry] of outdated) index.set(path, entry);
  writeIndex(workdir, index);
  for (const [path, entry] of outdated) {
    writeEntry(join(workdir.root, path), entry.kind, read(entry.hash));
    index.set(path, { ...entry, mark: markNow(path) });
  }
  writeIndex(workdir, index);
}

function remove(root: string, path: string): void {
  const isFolder = fs.lstatSync(join(root, path)).isDirectory();
  if (!isFolder) fs.unlinkSync(join(root, path));
  for (let folder = isFolder ? path : dirname(path); folder !== '.'; folder = dirname(folder)) {
    if (fs.readdirSync(join(root, folder)).length) return;
    fs.rmdirSync(join(root, folder));
  }
}

export function writeEntry(file: string, kind: Entry['kind'], content: Iterable<Uint8Array>): void {
  fs.mkdirSync(dirname(file), { recursive: true });
  const existing = fs.lstatSync(file, { throwIfNoEntry: false });
  if (existing && !existing.isDirectory()) fs.unlinkSync(file);
  if (kind === 'folder') {
    fs.mkdirSync(file, { recursive: true });
    return;
  }
  if (existing?.isDirectory()) fs.rmdirSync(file);
  if (kind === 'symlink') {
    fs.symlinkSync(Buffer.concat([...content]), file);
    return;
  }
  const fd = fs.openSync(file, 'w');
  try {
    for (const part of content) fs.writeFileSync(fd, part);
  } finally {
    fs.closeSync(fd);
  }
  // Modes end up in archives, so they must not depend on the umask.
  fs.chmodSync(file, kind === 'executable' ? 0o755 : 0o644);
}

/** The files and symlinks in a folder written at or after the given change time, other than the source's own. */
export function writtenSince(workdir: Workdir, ctimeMs: number, start = ''): string[] {
  const index = readIndex(workdir);
  const walk = (folder: string): string[] =>
    fs.readdirSync(join(workdir.root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.name === '.git' || enginePathOf(path) === 'other data') return [];
      if (entry.isDirectory()) return walk(path);
      const file = join(workdir.root, path);
      const fresh =
        (entry.isFile() || entry.isSymbolicLink()) &&
        fs.lstatSync(file).ctimeMs >= ctimeMs &&
        changeMark(file) !== index.get(path)?.mark;
      return fresh ? [path] : [];
    });
  return walk(start);
}
