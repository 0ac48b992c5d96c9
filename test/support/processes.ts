import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { toolBin } from './tools.ts';

export interface Server {
  /** Resolves when `check` stops throwing. Rejects with the server's log if it exits first. */
  ready(check: () => Promise<unknown>): Promise<void>;
  kill(): Promise<void>;
}

/** Starts a server of the control plane, which dies with this process however that ends. */
export function startServer(name: string, dir: string, flags: Record<string, string | number | boolean>): Server {
  const logFile = join(dir, `${name}.log`);
  const log = openSync(logFile, 'w');
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const child = spawn('setpriv', ['--pdeathsig=KILL', join(toolBin('kubernetes'), name), ...args], {
    env: { PATH: process.env.PATH, GOGC: '300' },
    stdio: ['ignore', log, log],
    // Its own process group keeps it up through a Ctrl-C, until the tests have cleaned up.
    detached: true,
  });
  closeSync(log);
  let running = true;
  const exited = exitOf(child).finally(() => {
    running = false;
  });
  return {
    async ready(check) {
      const deadline = Date.now() + 120_000;
      for (;;) {
        try {
          await check();
          return;
        } catch (cause) {
          if (running && Date.now() < deadline) await setTimeout(100);
          else throw new Error(`${name} did not start:\n${readFileSync(logFile, 'utf8').slice(-4000)}`, { cause });
        }
      }
    },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

const exitOf = (child: ChildProcess) => new Promise((resolve) => child.on('exit', resolve).on('error', resolve));

/** Runs a program to its end. Returns its stdout, or throws with its stderr. */
export function runProgram(program: string, args: string[], env: NodeJS.ProcessEnv, input = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { env, maxBuffer: Infinity }, (error, stdout) => {
      if (error) reject(new Error(`${error.message}${stdout.slice(-2000)}`));
      else resolve(stdout);
    });
    // A program that exits without reading its input has its own error to report.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/**
 * A port for a server that binds it later, or again after a restart. It lies below the range from which the system
 * hands out ports, so that no other listener or outgoing connection is given it meanwhile.
 */
export async function freePort(): Promise<number> {
  const port = randomInt(12_000, 32_768);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch {
    return freePort();
  }
  await once(server.close(), 'close');
  return port;
}
