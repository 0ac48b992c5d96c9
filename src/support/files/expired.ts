import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from './change-mark.ts';

/** True also for a missing file, and for one that is that far in the future because the clock has been set back. */
export const hasExpired = (path: string, keptMs: number): boolean =>
  Math.abs(Date.now() - (statOf(path)?.mtimeMs ?? 0)) > keptMs;

export function removeExpired(dir: string, keptMs: number): void {
  for (const path of readdirSync(dir).map((name) => join(dir, name)))
    if (hasExpired(path, keptMs)) rmSync(path, { recursive: true, force: true });
}
