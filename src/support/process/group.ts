import type { ChildProcess } from 'node:child_process';
import { spawn } from 'node:child_process';
import { hasCode } from '../errors.ts';

/**
 * For a child that was started `detached`, and so leads a process group. It returns a function that kills the group.
 * A small shell does the same if this process dies first.
 */
export function guardGroup({ pid }: ChildProcess): () => void {
  if (!pid) return () => {};
  const guard = spawn('/bin/sh', ['-c', `read line || kill -KILL -${pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  guard.on('error', () => {}).unref();
  guard.stdin.on('error', () => {});
  return () => {
    // Once the group is gone, its number may be given to another.
    if (guard.stdin.writableEnded) return;
    guard.stdin.end('\n');
    try {
      process.kill(-pid, 'SIGKILL');
    } catch (error) {
      if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
    }
  };
}
