import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A private folder for one fetch, made on first use. */
export interface Scratch {
  /** A path in the folder that nothing has used yet. */
  newPath(): string;
  write(content: string | Buffer, mode?: number): string;
  remove(): void;
}

const graceMs = 60_000;

/**
 * The folder's name holds the time by which its fetch has timed out. That tells a later fetch what a killed one left
 * behind, even across containers, where a process ID would not.
 */
export function scratchIn(parent: string, timeoutMs: number): Scratch {
  let dir: string | undefined;
  let count = 0;

  function newPath(): string {
    if (!dir) {
      mkdirSync(parent, { recursive: true, mode: 0o700 });
      for (const name of readdirSync(parent)) {
        if (Number(/^nigari-git-(\d+)-/.exec(name)?.[1]) < Date.now()) discard(join(parent, name));
      }
      dir = mkdtempSync(join(parent, `nigari-git-${Math.ceil(Date.now() + timeoutMs + graceMs)}-`));
    }
    return join(dir, String(count++));
  }

  return {
    newPath,
    write(content, mode = 0o600) {
      const path = newPath();
      writeFileSync(path, content, { mode });
      return path;
    },
    remove() {
      if (dir) discard(dir);
    },
  };
}

function discard(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true });
  } catch {
    // It is another user's, or an orphaned git still writes to it. A later fetch tries again.
  }
}
