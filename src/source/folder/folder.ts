// A folder on this machine as a source.

import * as fs from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import type { Footprint } from '../../model/module.ts';
import { isStoredPlan } from '../../model/records/stored-plan.ts';
import { hasCode, UserError } from '../../support/errors.ts';
import type { ContentStore } from '../content-store.ts';
import type { Snapshot } from '../snapshot.ts';
import { type Entry, emptyFolder, isWithin, type SourceView, sizeGuard, type Tree } from '../tree.ts';
import { isGitIgnored, noRules, type Rules, trackedIn, withRulesOf } from './ignore.ts';

/**
 * The source around a module: the Git work tree that holds the manifest or, without one, the nearest folder that
 * holds both manifest and module.
 */
export function locateFolder(manifestDir: string, path = '.'): { root: string; path: string } {
  if (posix.isAbsolute(path))
    throw new UserError(`spec.path: without a sourceRef, "${path}" must be relative to the manifest.`);
  const module = resolve(manifestDir, path);
  const ancestors = (dir: string): string[] => (dir === dirname(dir) ? [] : [dir, ...ancestors(dirname(dir))]);
  const holds = (dir: string) => module === dir || module.startsWith(dir + sep);
  const around = ancestors(manifestDir);
  const root = around.find((dir) => fs.existsSync(join(dir, '.git'))) ?? around.find(holds);
  if (!root || !holds(root)) throw new UserError(`spec.path: "${path}" leaves the source, ${root ?? manifestDir}.`);
  return { root, path: relative(root, module) };
}

const neverSource = ['.git', '.terraform', '.nigari'];

/** A file that this process prints to would change with every plan. */
const ownOutputs = [1, 2].map((fd) => fs.fstatSync(fd));
const isOwnOutput = ({ dev, ino }: fs.Stats) => ownOutputs.some((own) => own.dev === dev && own.ino === ino);

export interface FolderOptions {
  store: ContentStore;
  /** The data folder and the archive, which may lie inside the source. */
  skip: (string | undefined)[];
  /** Called with each folder before it is read. */
  onFolder(dir: string): void;
}

/** Hashes by path, each valid while the file's inode, size and ctime stay the same. */
const hashCache = new Map<string, { statKey: string; hash: string }>();

export function folderSnapshot(root: string, options: FolderOptions): Snapshot {
  const statOf = (path: string) => {
    try {
      return fs.lstatSync(join(root, path));
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
      throw error;
    }
  };

  const viewWith = (onFolder: FolderOptions['onFolder']): SourceView => ({
    kind(path) {
      onFolder(join(root, dirname(path)));
      const stat = statOf(path);
      if (stat?.isDirectory()) return 'folder';
      if (stat?.isSymbolicLink()) return 'symlink';
      return stat?.isFile() ? 'file' : undefined;
    },
    list(folder) {
      const dir = join(root, folder);
      onFolder(dir);
      return fs
        .readdirSync(dir)
        .filter(
          (name) => !neverSource.includes(name) && !isStoredPlan(name) && !options.skip.includes(join(dir, name)),
        );
    },
    read: (path) =>
      statOf(path)?.isSymbolicLink() ? fs.readlinkSync(join(root, path), 'buffer') : fs.readFileSync(join(root, path)),
  });
  const view = viewWith(options.onFolder);

  function entryOf(path: string, stat: fs.Stats): Entry {
    const file = join(root, path);
    const statKey = `${stat.ino}:${stat.size}:${stat.ctimeMs}`;
    const cached = hashCache.get(file);
    const hash =
      cached?.statKey === statKey && options.store.has(cached.hash) ? cached.hash : options.store.put(view.read(path));
    // Timestamps are coarse, so a file that was just written could change again and keep its ctime.
    if (Date.now() - stat.ctimeMs > 2000) hashCache.set(file, { statKey, hash });
    if (stat.isSymbolicLink()) return { kind: 'symlink', hash };
    return { kind: stat.mode & 0o100 ? 'executable' : 'file', hash };
  }

  function capture(view: SourceView, footprint: Footprint, whole: boolean): Tree {
    const tree = new Map<string, Entry>();
    const guard = sizeGuard();
    const named = [...footprint.folders, ...footprint.files];
    let tracked: Set<string> | undefined;

    function isLeftOut(path: string, rules: Rules): boolean {
      const isFolder = statOf(path)?.isDirectory();
      if (isFolder ? rules.excludesAllOf(`${path}/`) : rules.excludes(path)) return true;
      // Git's rules keep build output out of a whole source, but a module's own ignored files, such as
      // terraform.tfvars, are meant to be read.
      if (named.some((read) => isWithin(path, read)) || !isGitIgnored(rules, isFolder ? `${path}/` : path))
        return false;
      tracked ??= trackedIn(root);
      return !tracked.has(path);
    }

    function add(path: string, rules: Rules): void {
      const stat = statOf(path);
      if (!stat && path.includes('\ufffd')) {
        throw new UserError(`The name of ${path} is not UTF-8. Rename it, or leave it out with .sourceignore.`);
      }
      if (!stat || tree.has(path)) return;
      if (!stat.isDirectory()) {
        if ((!stat.isFile() && !stat.isSymbolicLink()) || isOwnOutput(stat)) return;
        guard(path, stat.size);
        tree.set(path, entryOf(path, stat));
        return;
      }
      const inner = withRulesOf(view, path, rules);
      const children = view.list(path).map((name) => posix.join(path, name));
      if (path && !children.length && !rules.excludes(`${path}/`)) tree.set(path, emptyFolder(options.store));
      for (const child of children) if (!isLeftOut(child, inner)) add(child, inner);
    }

    function rulesAbove(path: string): Rules {
      const parts = path ? path.split('/') : [];
      const ancestors = parts.map((_, depth) => parts.slice(0, depth).join('/'));
      return ancestors.reduce((rules, folder) => withRulesOf(view, folder, rules), noRules);
    }

    for (const path of whole ? [...named, ''] : named) {
      if (view.kind(path)) add(path, rulesAbove(path));
    }
    return tree;
  }

  const unwatched = viewWith(() => {});
  return {
    view,
    capture: (footprint) => capture(view, footprint, Boolean(footprint.unproved)),
    captureAll: (footprint) => capture(unwatched, footprint, true),
  };
}
