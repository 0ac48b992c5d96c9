// Which files of a local folder are left out.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';
import { sourceIgnore, wholeFolderIgnore } from '../ignore.ts';
import type { SourceView } from '../tree.ts';

/** The rules in force in one folder. Paths are in the source, and a folder's ends with a slash. */
export interface Rules {
  texts: ReadonlyMap<string, string>;
  /** By `.sourceignore`, as in a fetched source. */
  excludes(path: string): boolean;
  excludesAllOf(folder: string): boolean;
  gitignores: { prefix: string; matcher: Ignore }[];
}

export const noRules: Rules = { texts: new Map(), excludes: () => false, excludesAllOf: () => false, gitignores: [] };

/** Adds the rules of a folder to those of the folder above it. */
export function withRulesOf(view: SourceView, folder: string, above: Rules): Rules {
  const [own, git] = ['.sourceignore', '.gitignore'].map((name) => {
    const file = posix.join(folder, name);
    return view.kind(file) === 'file' ? new TextDecoder().decode(view.read(file)) : undefined;
  });
  const rules = { ...above };
  if (own !== undefined) {
    rules.texts = new Map(above.texts).set(posix.join(folder, '.sourceignore'), own);
    rules.excludes = sourceIgnore(rules.texts);
    rules.excludesAllOf = wholeFolderIgnore(rules.texts);
  }
  if (git !== undefined) {
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(git);
    rules.gitignores = [...above.gitignores, { prefix: folder && `${folder}/`, matcher }];
  }
  return rules;
}

/** The deepest `.gitignore` with a pattern for the path decides. */
export const isGitIgnored = ({ gitignores }: Rules, path: string): boolean =>
  gitignores
    .map(({ prefix, matcher }) => matcher.test(path.slice(prefix.length)))
    .findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;

const tracked = new LRUCache<string, Set<string>>({ max: 20 });

/** The files that Git tracks, and the folders above them. A checkout has them whatever `.gitignore` says. */
export function trackedIn(root: string): Set<string> {
  // In a linked work tree `.git` is a file, and the index is elsewhere. The list is then cached for one second.
  const git = statSync(join(root, '.git'), { throwIfNoEntry: false });
  if (!git) return new Set();
  const index = git.isDirectory() && statSync(join(root, '.git', 'index'), { throwIfNoEntry: false });
  const key = `${root} ${index ? `${index.ino} ${index.ctimeMs}` : Math.floor(performance.now() / 1000)}`;
  const paths = tracked.get(key) ?? listTracked(root);
  tracked.set(key, paths);
  return paths;
}

function listTracked(root: string): Set<string> {
  const paths = new Set<string>();
  try {
    // In a container the checkout often belongs to another user. Without fsmonitor, its settings start no program here.
    const args = ['-c', 'core.fsmonitor=false', '-c', 'safe.directory=*', 'ls-files', '-z', '--recurse-submodules'];
    const env = { PATH: process.env.PATH, HOME: process.env.HOME };
    const listed = execFileSync('git', args, { cwd: root, env, stdio: 'pipe', maxBuffer: 2 ** 27, encoding: 'utf8' });
    for (const file of listed.split('\0')) {
      for (let path = file; !paths.has(path); path = posix.dirname(path)) paths.add(path);
    }
  } catch {
    // A local folder needs no Git. Without its answer, .gitignore alone decides.
  }
  return paths;
}
