import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { removeScratch } from './scratch.ts';

/** Writes files by relative path; null removes one. */
export function writeFiles(dir: string, files: Record<string, string | Uint8Array | null>): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(dir, path);
    mkdirSync(dirname(file), { recursive: true });
    if (content === null) rmSync(file, { recursive: true });
    else writeFileSync(file, content);
  }
}

/** A folder that is removed when the current test ends, with all that the test left running in it. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'nigari-test-')));
  onTestFinished(() => removeScratch(dir));
  return dir;
}
