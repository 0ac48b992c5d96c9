// One run of Terragrunt, which stops at each call of the engine until that is answered.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { messageOf } from '../../support/errors.ts';
import { isRecord, structureIn } from '../../support/json.ts';
import { guardGroup } from '../../support/process/group.ts';
import { createDocument } from '../cli/document.ts';
import { spool } from '../cli/spool.ts';
import type { EngineCall } from './relay.ts';
import { answerFirstProbe, readCall } from './relay.ts';

export interface Terragrunt {
  binary: string;
  /** It includes the relay's variables. */
  env: Record<string, string>;
  relayDir: string;
  signal: AbortSignal;
  log(line: string): void;
  /** Answers a call that is not for the unit itself, and returns false for any other. */
  intercept(call: EngineCall): boolean;
}

export interface Ending {
  code: number | null;
  stdout: string;
  errors: string[];
  warnings: string[];
}

export interface Invocation {
  /** The next call for the unit itself. Nothing, once Terragrunt has ended. */
  next(): Promise<EngineCall | undefined>;
  ended: Promise<Ending>;
  /** Ends it and its hooks at once. The engine is not among its children. */
  kill(): Promise<unknown>;
}

const flags = ['--non-interactive', '--no-color', '--log-format=json', '--log-level=info'];

/** With `capture`, what it prints is kept for the caller and not logged. */
export function invoke(terragrunt: Terragrunt, cwd: string, args: string[], capture = false): Invocation {
  const { binary, env, relayDir, signal, log } = terragrunt;
  signal.throwIfAborted();
  const printed = createDocument('terragrunt');
  const [errors, warnings]: [string[], string[]] = [[], []];
  function hear(line: string): void {
    const entry = structureIn(line);
    const { level = '', msg = line } = isRecord(entry) && typeof entry.level === 'string' ? entry : {};
    const message = String(msg).trim();
    if (level === 'error' && errors.length < 100) errors.push(message);
    if (level === 'warn' && warnings.length < 1000) warnings.push(message);
    if (!capture && message && level !== 'error') log(message);
  }
  const outputs = [spool(relayDir, capture ? printed.add : hear), spool(relayDir, hear)];
  const stdio = ['ignore' as const, ...outputs.map(({ fd }) => fd), 'pipe' as const];
  answerFirstProbe(relayDir);
  const child = spawn(binary, [...flags, ...args], { cwd, env, stdio, detached: true });
  const killGroup = guardGroup(child);
  signal.addEventListener('abort', killGroup);
  const drain = () => {
    for (const output of outputs) output.drain();
  };
  const timer = setInterval(drain, 40);

  const calls: EngineCall[] = [];
  let wake = () => {};
  let isOver = false;
  const channel = child.stdio[3] as Readable;
  createInterface({ input: channel })
    .on('error', () => {})
    .on('line', (line) => {
      const call = readCall(relayDir, line);
      if (!call || terragrunt.intercept(call)) return;
      drain();
      calls.push(call);
      wake();
    });

  const ended = once(child, 'exit')
    .catch((error: unknown) => {
      errors.push(`${binary} cannot be run: ${messageOf(error)}`);
      return [null];
    })
    .then(([code]): Ending => {
      clearInterval(timer);
      signal.removeEventListener('abort', killGroup);
      killGroup();
      channel.destroy();
      for (const { fd, finish } of outputs) {
        finish();
        closeSync(fd);
      }
      isOver = true;
      wake();
      return { code, stdout: printed.text(), errors, warnings };
    });

  return {
    ended,
    async next() {
      while (!calls.length && !isOver)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      return isOver ? undefined : calls.shift();
    },
    kill() {
      killGroup();
      return ended;
    },
  };
}

/** Terragrunt ends with a list of all its errors, which repeats the lines before it. */
export function messageFor({ code, errors }: Ending): string {
  const summary = errors.findLast((text) => /^(\d+ )?errors? occurred/.test(text));
  const text = (summary?.replace(/^.*\n/, '').replace(/^\* /gm, '') ?? errors.join('\n')).trim();
  return text || `It ended with exit code ${code}.`;
}
