import { posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Entry, Tree } from './tree.ts';

interface Rule {
  /** The folder that the pattern is relative to, with its closing slash, or `''` for the root. */
  folder: string;
  excludes: boolean;
  pattern: string;
}

export const isIgnoreFile = (path: string, { kind }: Pick<Entry, 'kind'>): boolean =>
  kind !== 'symlink' && kind !== 'folder' && posix.basename(path) === '.sourceignore';

/** The text of each `.sourceignore` file of a tree, by path. */
export const ignoreTexts = (tree: Tree, read: (hash: string) => Buffer): Map<string, string> =>
  new Map(
    [...tree]
      .filter(([path, entry]) => isIgnoreFile(path, entry))
      .map(([path, { hash }]) => [path, new TextDecoder().decode(read(hash))]),
  );

const isPattern = (line: string) => line.trim() !== '' && !line.startsWith('#');

export const hasPatterns = (text: string): boolean => text.split(/\r?\n/).some(isPattern);

/**
 * Returns whether a file is left out of a source, given the text of its `.sourceignore` files by path and its
 * `ignore` field. As in Flux and unlike in Git, the last pattern that matches the file or a folder above it decides,
 * so `!/a/b` brings a file back from a folder that `/*` excluded. The patterns in `first` come before all others.
 *
 * A folder is given with its closing slash.
 */
export function sourceIgnore(
  ignoreFiles: ReadonlyMap<string, string>,
  field = '',
  first: string[] = [],
): (path: string) => boolean {
  const groups = groupsOf(ignoreFiles, field, first);
  return (path) => groups.findLast((group) => matches(group, path))?.excludes ?? false;
}

/** Returns whether a folder, given with its closing slash, is left out with no pattern that may bring a file back. */
export function wholeFolderIgnore(ignoreFiles: ReadonlyMap<string, string>): (folder: string) => boolean {
  const groups = groupsOf(ignoreFiles, '', []);
  const after = groups.slice(groups.findLastIndex(({ excludes }) => !excludes) + 1);
  return (folder) => after.some((group) => matches(group, folder));
}

const matches = ({ folder, matcher }: { folder: string; matcher: Ignore }, path: string) =>
  path.length > folder.length && path.startsWith(folder) && matcher.ignores(path.slice(folder.length));

function groupsOf(ignoreFiles: ReadonlyMap<string, string>, field: string, first: string[]) {
  const own = [...ignoreFiles]
    .map(([path, text]) => ({ folder: path.slice(0, path.lastIndexOf('/') + 1), text }))
    .sort((a, b) => a.folder.length - b.folder.length)
    .concat({ folder: '', text: field })
    .flatMap(({ folder, text }) => parseRules(folder, text.split(/\r?\n/)));
  return groupRules([...parseRules('', ['.git/', ...first]), ...own]);
}

function parseRules(folder: string, lines: string[]): Rule[] {
  return lines
    .filter(isPattern)
    .map((line) =>
      line.startsWith('!')
        ? { folder, excludes: false, pattern: line.slice(1).replace(/^[!#]/, '\\$&') }
        : { folder, excludes: true, pattern: line },
    );
}

/** Order does not matter among adjacent rules with the same folder and effect, so they share a matcher. */
function groupRules(rules: Rule[]) {
  const groups: { folder: string; excludes: boolean; matcher: Ignore }[] = [];
  for (const { folder, excludes, pattern } of rules) {
    let group = groups.at(-1);
    if (group?.folder !== folder || group.excludes !== excludes) {
      group = { folder, excludes, matcher: ignore({ ignorecase: false, allowRelativePaths: true }) };
      groups.push(group);
    }
    group.matcher.add(pattern);
  }
  return groups;
}
