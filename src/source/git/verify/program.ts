import { execFile } from 'node:child_process';
import { hasCode, UserError } from '../../../support/errors.ts';
import type { Scratch } from '../scratch.ts';

/** Where a check keeps its files, and what ends it. */
export interface CheckPlace {
  scratch: Scratch;
  signal: AbortSignal;
}

const packages = { gpg: 'GnuPG 2.2 or later', 'ssh-keygen': 'OpenSSH 8.2 or later' };

/** Runs a program that checks signatures. It gets no variable that could point it at the machine's own keys. */
export function runChecker(
  program: keyof typeof packages,
  args: string[],
  input: Buffer,
  signal: AbortSignal,
): Promise<{ ok: boolean; stdout: string; complaint: string }> {
  return new Promise((resolve, reject) => {
    const options = { env: { PATH: process.env.PATH, LC_ALL: 'C' }, signal, maxBuffer: 2 ** 24 };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const missing = `spec.verify needs ${program}, which is not on the PATH. Install ${packages[program]}.`;
      if (signal.aborted) reject(signal.reason);
      else if (hasCode(error, 'ENOENT')) reject(new UserError(missing));
      else resolve({ ok: !error, stdout, complaint: JSON.stringify(stderr.trim().split('\n')[0]?.slice(0, 200)) });
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}
