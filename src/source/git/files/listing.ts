import { isUtf8 } from 'node:buffer';
import { UserError } from '../../../support/errors.ts';
import type { Entry } from '../../tree.ts';

export interface GitEntry {
  path: string;
  kind: Entry['kind'] | 'submodule';
  /** Git's name for the blob, or for a submodule's commit. */
  object: string;
  bytes: number;
  /** False if `path` had to be approximated because the name is not UTF-8. */
  exactName: boolean;
}

const kinds: Record<string, GitEntry['kind']> = { '100755': 'executable', '120000': 'symlink', '160000': 'submodule' };

/** macOS ignores these code points in file names, so they can disguise `.git`. */
const invisible = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Reads the output of `ls-tree -r -l -z`. Git lists whatever a tree holds, so paths are checked here. */
export function parseListing(output: Buffer): GitEntry[] {
  const records = output.toString('latin1').split('\0').slice(0, -1);
  const entries = records.map((record): GitEntry => {
    const [, mode = '', object, size, rawPath = ''] = /^(\d+) \w+ ([\da-f]{40}) +(\d+|-)\t(.*)$/s.exec(record) ?? [];
    if (!object) throw new UserError('The repository has a damaged tree. Check it with git fsck.');
    const name = Buffer.from(rawPath, 'latin1');
    const kind = kinds[mode] ?? 'file';
    return { path: name.toString(), kind, object, bytes: Number(size) || 0, exactName: isUtf8(name) };
  });
  checkPaths(entries);
  return entries;
}

function checkPaths(entries: GitEntry[]): void {
  const refuse = (path: string) =>
    new UserError(`The repository holds the unsafe path ${JSON.stringify(path)}. Remove it in a new commit.`);
  const paths = new Set<string>();
  for (const { path, exactName } of entries) {
    const unsafe = path.split('/').some((name) => /^(|\.|\.\.|\.git)$/i.test(name.replace(invisible, '')));
    if (unsafe || (exactName && paths.has(path))) throw refuse(path);
    paths.add(path);
  }
  // A name that is both a symlink and a folder would have files written through the link.
  for (const path of paths) {
    for (let slash = path.indexOf('/'); slash !== -1; slash = path.indexOf('/', slash + 1)) {
      if (paths.has(path.slice(0, slash))) throw refuse(path);
    }
  }
}
