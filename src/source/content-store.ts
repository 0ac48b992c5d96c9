import { createHash, randomUUID } from 'node:crypto';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { hasCode, namingFolder } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { hashOfFile, partBytes, partsOfFile } from '../support/large/bytes.ts';
import type { Entry, Tree } from './tree.ts';

/** Files and trees by the hash of their content. Safe to share between processes, and to kill at any instant. */
export interface ContentStore {
  put(content: Uint8Array): string;
  /** For content that is too large to hold. What is never finished is collected. */
  begin(): { add(part: Uint8Array): void; finish(): string };
  putFile(file: string): string;
  /** Whether the content is there. It also marks the content as used, which protects it from `collect`. */
  has(hash: string): boolean;
  /** Throws if the content is gone or damaged. */
  read(hash: string): Buffer;
  /** The same in parts. Damage shows after the last. */
  parts(hash: string): Iterable<Buffer>;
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

  function begin() {
    const partial = join(dir, `partial-${randomUUID()}`);
    const digest = createHash('sha256');
    function writing(write: () => void): void {
      try {
        write();
      } catch (error) {
        if (hasCode(error, 'ENOSPC', 'EDQUOT')) rmSync(partial, { force: true });
        throw namingFolder(error, dir);
      }
    }
    return {
      add(part: Uint8Array): void {
        digest.update(part);
        writing(() => appendFileSync(partial, part, { mode: 0o600 }));
      },
      finish(): string {
        const hash = digest.digest('hex');
        writing(() => renameSync(partial, join(dir, hash)));
        return hash;
      },
    };
  }

  function putParts(parts: Iterable<Uint8Array>): string {
    const { add, finish } = begin();
    for (const part of parts) add(part);
    return finish();
  }

  function put(content: Uint8Array): string {
    const hash = sha256(content);
    return has(hash) ? hash : putParts([content]);
  }

  function putFile(file: string): string {
    if (statSync(file).size <= partBytes) return put(readFileSync(file));
    const hash = hashOfFile(file);
    return has(hash) ? hash : putParts(partsOfFile(file));
  }

  function requireIntact(hash: string, found: string): void {
    if (found === hash) return;
    rmSync(join(dir, hash), { force: true });
    throw new Error(`A cached source file was damaged and has been dropped (${hash}).`);
  }

  function read(hash: string): Buffer {
    const content = readFileSync(join(dir, hash));
    requireIntact(hash, sha256(content));
    return content;
  }

  function* parts(hash: string): Generator<Buffer> {
    const digest = createHash('sha256');
    for (const part of partsOfFile(join(dir, hash))) {
      digest.update(part);
      yield part;
    }
    requireIntact(hash, digest.digest('hex'));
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

  return { put, begin, putFile, has, read, parts, size, putTree, readTree, collect };
}
