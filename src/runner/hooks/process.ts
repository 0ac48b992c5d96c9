// Runs one hook's command.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { spool } from '../../engine/cli/spool.ts';
import type { Hook } from '../../model/schema/hooks.ts';
import { hasCode, messageOf } from '../../support/errors.ts';
import { guardGroup } from '../../support/process/group.ts';
import { formatDuration, parseDuration, timerDelay } from '../../support/time.ts';

const defaultTimeoutMs = 300_000;

interface Place {
  cwd: string;
  env: Record<string, string>;
  scratchDir: string;
  signal: AbortSignal;
  onLine(line: string): void;
}

/** It returns how the hook failed, if it did. Nothing that the hook has started in its process group outlives it. */
export async function runCommand(
  { command: [program = '', ...args], timeout }: Hook,
  { cwd, env, scratchDir, signal, onLine }: Place,
): Promise<string | undefined> {
  if (signal.aborted) return 'It was interrupted.';
  // A file and not a pipe, which a child that is left behind would hold open.
  const output = spool(scratchDir, onLine);
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', output.fd, output.fd], detached: true });
  const kill = guardGroup(child);
  const limitMs = parseDuration(timeout) ?? defaultTimeoutMs;
  let isLate = false;
  const deadline = setTimeout(() => {
    isLate = true;
    kill();
  }, timerDelay(limitMs));
  const reader = setInterval(output.drain, 40);
  signal.addEventListener('abort', kill);
  try {
    const [code, killedBy] = await once(child, 'exit');
    if (code === 0) return undefined;
    if (isLate) return `It timed out after ${formatDuration(limitMs)}.`;
    if (signal.aborted) return 'It was interrupted.';
    return code === null ? `It was ended by ${killedBy}.` : `It ended with exit code ${code}.`;
  } catch (error) {
    return hasCode(error, 'ENOENT')
      ? `The runner has no program ${program}.`
      : `It cannot be run: ${messageOf(error)}.`;
  } finally {
    clearTimeout(deadline);
    clearInterval(reader);
    signal.removeEventListener('abort', kill);
    kill();
    output.finish();
    closeSync(output.fd);
  }
}
