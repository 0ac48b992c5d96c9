import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, namingFolder } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import type { Entry, Tree } from './tree.ts';

/** Files and trees by the hash of their content. Safe to share between processes, and to kill at any instant. */
export interface ContentStore {
  put(content: Uint8Array): string;
  /** Whether the content is there. It also marks the content as used, which protects it from `collect`. */
  has(hash: string): boolean;
  /** Throws if the content is gone or damaged. */
  read(hash: string): Buffer;
  size(hash: string): number;
  putTree(tree: Tree): string;
  readTree(digest: string): Tree;
  /** Removes what the given trees do not hold and nothing has used since `before`. */
  collect(keepTrees: Iterable<string>, before: number): void;
}

export function openContentStore(dir: string): ContentStore {
  mkdirSync(dir, { recursive: true, mode: 0o700 });

  function has(hash: string): boolean {
    try {
      const now = new Date();
      utimesSync(join(dir, hash), now, now);
      return true;
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return false;
      throw namingFolder(error, dir);
    }
  }

  function put(content: Uint8Array): string {
    const hash = sha256(content);
    if (has(hash)) return hash;
    const partial = join(dir, `partial-${randomUUID()}`);
    try {
      writeFileSync(partial, content, { mode: 0o600 });
      renameSync(partial, join(dir, hash));
    } catch (error) {
      if (hasCode(error, 'ENOSPC', 'EDQUOT')) rmSync(partial, { force: true });
      throw namingFolder(error, dir);
    }
    return hash;
  }

  function read(hash: string): Buffer {
    const content = readFileSync(join(dir, hash));
    if (sha256(content) === hash) return content;
    rmSync(join(dir, hash), { force: true });
    throw new Error(`A cached source file was damaged and has been dropped (${hash}).`);
  }

  const size = (hash: string): number => statSync(join(dir, hash)).size;

  const readTree = (digest: string): Tree => new Map(JSON.parse(read(digest).toString()) as [string, Entry][]);

  function putTree(tree: Tree): string {
    const entries = [...tree].sort(([a], [b]) => (a < b ? -1 : 1));
    const fields: (keyof Entry)[] = ['kind', 'hash', 'incidental', 'bulk', 'withheld'];
    return put(Buffer.from(JSON.stringify(entries, fields)));
  }

  function collect(keepTrees: Iterable<string>, before: number): void {
    const keep = new Set<string>();
    for (const digest of new Set(keepTrees)) {
      if (!has(digest)) continue;
      keep.add(digest);
      for (const { hash } of readTree(digest).values()) keep.add(hash);
    }
    for (const name of readdirSync(dir)) {
      if (keep.has(name)) continue;
      const used = statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? before;
      if (used < before) rmSync(join(dir, name), { force: true });
    }
  }

  return { put, has, read, size, putTree, readTree, collect };
}
