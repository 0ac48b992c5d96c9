// Runner processes that are started ahead of need, and kept for their namespace's next job.
import { type ChildProcess, fork } from 'node:child_process';
import { basicEnv } from '../../engine/cli/environment.ts';
import type { Job } from '../../model/job.ts';

export interface Assignment {
  dataDir: string;
  job: Job;
  /** Variables passed on from the controller's environment. */
  env: Record<string, string>;
}

export type Report =
  | { type: 'log'; text: string }
  /** The job has ended, and its result cannot be written. The runner keeps trying. */
  | { type: 'stalled'; message: string }
  | { type: 'done' };

export interface Runner {
  child: ChildProcess;
  namespace?: string;
  expiry?: NodeJS.Timeout;
}

const idleMs = 60_000;
const idleLimit = 4;

export function createRunnerPool(script: string | URL) {
  const idle = new Set<Runner>();
  let closed = false;

  function spawn(): Runner {
    // It gets a session of its own and no pipe to this process, so that it survives Ctrl-C and this process's exit.
    const child = fork(script, [], {
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      env: basicEnv(process.env),
      execArgv: [],
    });
    const runner = { child };
    child.on('exit', () => idle.delete(runner)).on('error', () => idle.delete(runner));
    return runner;
  }

  function dismiss(runner: Runner): void {
    idle.delete(runner);
    clearTimeout(runner.expiry);
    if (runner.child.connected) runner.child.disconnect();
    runner.child.unref();
  }

  const spare = () => [...idle].find(({ namespace }) => namespace === undefined);

  return {
    /** Has one runner ready that has served no namespace yet. */
    warm(): void {
      if (!closed && !spare()) idle.add(spawn());
    },
    take(namespace: string): Runner {
      const runner = [...idle].find((candidate) => candidate.namespace === namespace) ?? spare() ?? spawn();
      idle.delete(runner);
      clearTimeout(runner.expiry);
      return Object.assign(runner, { namespace });
    },
    giveBack(runner: Runner, onExpiry: () => void): void {
      if (closed || !runner.child.connected || idle.size >= idleLimit) {
        dismiss(runner);
        return;
      }
      idle.add(runner);
      runner.expiry = setTimeout(() => {
        dismiss(runner);
        onExpiry();
      }, idleMs);
    },
    dismiss,
    close(): void {
      closed = true;
      for (const runner of idle) dismiss(runner);
    },
  };
}

export type RunnerPool = ReturnType<typeof createRunnerPool>;
