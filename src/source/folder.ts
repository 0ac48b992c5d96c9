// A folder on this machine as a source.
import * as fs from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { hasCode, UserError } from '../model/errors.ts';
import type { Footprint } from '../model/module.ts';
import type { ContentStore } from './content-store.ts';
import type { Snapshot } from './snapshot.ts';
import { type Entry, isWithin, type SourceView, sizeGuard, type Tree } from './tree.ts';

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
  /** The data folder, which may lie inside the source. */
  skip: string;
  /** Told of each folder before it is read. */
  onFolder(dir: string): void;
}

/** Hashes by path, each valid while the file's mark stays the same. */
const known = new Map<string, { mark: string; hash: string }>();

export function folderSnapshot(root: string, options: FolderOptions): Snapshot {
  const statOf = (path: string) => {
    try {
      return fs.lstatSync(join(root, path));
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
      throw error;
    }
  };

  const view: SourceView = {
    kind(path) {
      options.onFolder(join(root, dirname(path)));
      const stat = statOf(path);
      if (stat?.isDirectory()) return 'folder';
      if (stat?.isSymbolicLink()) return 'symlink';
      return stat?.isFile() ? 'file' : undefined;
    },
    list(folder) {
      const dir = join(root, folder);
      options.onFolder(dir);
      return fs.readdirSync(dir).filter((name) => !neverSource.includes(name) && join(dir, name) !== options.skip);
    },
    read: (path) =>
      statOf(path)?.isSymbolicLink() ? fs.readlinkSync(join(root, path), 'buffer') : fs.readFileSync(join(root, path)),
  };

  function entryOf(path: string, stat: fs.Stats): Entry {
    const file = join(root, path);
    const mark = `${stat.ino}:${stat.size}:${stat.ctimeMs}`;
    const cached = known.get(file);
    const hash =
      cached?.mark === mark && options.store.has(cached.hash) ? cached.hash : options.store.put(view.read(path));
    // A file written this instant could change again without its time moving.
    if (Date.now() - stat.ctimeMs > 2000) known.set(file, { mark, hash });
    if (stat.isSymbolicLink()) return { kind: 'symlink', hash };
    return { kind: stat.mode & 0o100 ? 'executable' : 'file', hash };
  }

  function capture(footprint: Footprint): Tree {
    const tree = new Map<string, Entry>();
    const guard = sizeGuard();
    const named = [...footprint.folders, ...footprint.files];

    function add(path: string, rules: Rule[]): void {
      const stat = statOf(path);
      if (!stat || tree.has(path)) return;
      if (!stat.isDirectory()) {
        if ((!stat.isFile() && !stat.isSymbolicLink()) || isOwnOutput(stat)) return;
        guard(path, stat.size);
        tree.set(path, entryOf(path, stat));
        return;
      }
      const inner = [...rules, ...rulesIn(view, path)];
      for (const name of view.list(path)) {
        const child = posix.join(path, name);
        const certain = named.some((read) => isWithin(child, read));
        const asPattern = statOf(child)?.isDirectory() ? `${child}/` : child;
        // Git's rules keep build output out of a whole source, but a module's own ignored files, such as
        // terraform.tfvars, are meant to be read.
        if (!inner.some((rule) => (rule.always || !certain) && rule.ignores(asPattern))) add(child, inner);
      }
    }

    const rulesAbove = (path: string) =>
      path.split('/').flatMap((_, depth, parts) => (path ? rulesIn(view, parts.slice(0, depth).join('/')) : []));
    for (const path of footprint.unproved ? [...named, ''] : named) {
      if (view.kind(path)) add(path, rulesAbove(path));
    }
    return tree;
  }

  return { view, capture };
}

interface Rule {
  always: boolean;
  ignores(path: string): boolean;
}

function rulesIn(view: SourceView, folder: string): Rule[] {
  return ['.gitignore', '.sourceignore'].flatMap((name) => {
    const file = posix.join(folder, name);
    if (view.kind(file) !== 'file') return [];
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(
      new TextDecoder().decode(view.read(file)),
    );
    const ignores = (path: string) => matcher.ignores(folder ? path.slice(folder.length + 1) : path);
    return [{ always: name === '.sourceignore', ignores }];
  });
}
