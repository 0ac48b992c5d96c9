import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { repoRoot } from './tools.ts';

export const nigariBin = join(repoRoot, 'dist', 'nigari.js');

/** Starts a program that is killed, if it still runs, when the test ends. */
export function start(command, args, options) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '', all: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
      output.all += text;
    });
  }
  const exited = new Promise((resolve, reject) => {
    child
      .on('error', reject)
      .on('close', (code) => resolve({ code, ...output, json: () => JSON.parse(output.stdout) }));
  });
  const signal = (name) => {
    child.kill(name);
    return exited;
  };
  onTestFinished(() => signal('SIGKILL'));
  return { pid: child.pid, output, exited, signal };
}

export const startNigari = (args, options) => start(process.execPath, [nigariBin, ...args], options);
