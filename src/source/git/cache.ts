import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import type { Scratch } from './scratch.ts';
import type { GitObject } from './verify/verify.ts';

/** The result of the last fetch. */
export interface LastFetch {
  /** A hash of all that decides the result. */
  key: string;
  revision: string;
  treeDigest: string;
  /** Content store hashes by Git object name. */
  blobs: Record<string, string>;
  /** What `verify` asks about. */
  signed?: GitObject[];
  /** Some downloads failed, and are to be tried again. */
  incomplete?: boolean;
}

/**
 * Needs no locks. A fetch takes a repository by renaming it into its own scratch folder, and puts it back only after
 * success. So git never works in a shared folder, and a second or a later fetch that finds none starts an empty one.
 */
export interface GitCache {
  last(): LastFetch | undefined;
  takeRepo(url: string, mountPath: string): string;
  /** Records the result, puts back the repositories that were taken, and drops all others. */
  save(result: LastFetch): void;
}

/** Each fetch adds a pack. Starting over with one shallow fetch is cheaper than collecting garbage. */
export const maxPacks = 16;

export function openGitCache(dir: string, scratch: Scratch): GitCache {
  const lastFile = join(dir, 'last.json');
  const taken = new Map<string, string>();

  return {
    last() {
      try {
        const last = JSON.parse(readFileSync(lastFile, 'utf8')) as LastFetch | null;
        return last?.blobs ? last : undefined;
      } catch (error) {
        if (error instanceof SyntaxError || hasCode(error, 'ENOENT')) return undefined;
        throw error;
      }
    },
    takeRepo(url, mountPath) {
      const name = `repo-${sha256(JSON.stringify([url, mountPath])).slice(0, 32)}`;
      const repo = scratch.newPath();
      if (!move(join(dir, name), repo)) createRepo(repo);
      taken.set(name, repo);
      return repo;
    },
    save(result) {
      renameSync(scratch.write(JSON.stringify(result)), lastFile);
      for (const name of readdirSync(dir)) {
        if (name.startsWith('repo-')) move(join(dir, name), scratch.newPath());
      }
      for (const [name, repo] of taken) {
        if (isWorthKeeping(repo)) move(repo, join(dir, name));
      }
    },
  };
}

/** False if another process got there first. */
function move(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTEMPTY', 'EEXIST')) return false;
    throw error;
  }
}

/** The minimal layout of gitrepository-layout(5). It saves a process, and no template can add hooks to it. */
function createRepo(repo: string): void {
  mkdirSync(join(repo, 'objects', 'pack'), { recursive: true });
  mkdirSync(join(repo, 'refs'));
  writeFileSync(join(repo, 'HEAD'), 'ref: refs/heads/unborn\n');
  writeFileSync(join(repo, 'config'), '[core]\nrepositoryformatversion = 0\nbare = true\n');
}

function isWorthKeeping(repo: string): boolean {
  const packs = readdirSync(join(repo, 'objects', 'pack')).filter((name) => name.endsWith('.pack'));
  return existsSync(join(repo, 'shallow')) && packs.length < maxPacks;
}
