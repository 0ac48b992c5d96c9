import { spawn } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from './files.ts';
import { removeScratch, startedFor } from './scratch.ts';

test('a folder goes with the processes that write to it, and no others', async () => {
  const [mine, other] = [tempDir(), tempDir()].map((parent) => {
    const dir = join(parent, 'scratch');
    mkdirSync(dir);
    const env = { PATH: process.env.PATH, HOME: dir };
    spawn('sh', ['-c', 'while :; do mkdir -p "$HOME/a/b"; done'], { env, detached: true, stdio: 'ignore' });
    return dir;
  });
  await expect.poll(() => [mine, other].every((dir) => existsSync(join(dir, 'a/b')))).toBe(true);
  await removeScratch(mine);
  expect([existsSync(mine), startedFor(mine)]).toEqual([false, []]);
  expect(startedFor(other)).not.toEqual([]);
});
