import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { toolBin } from './tools.ts';

const run = (program, args, input?) =>
  execFileSync(join(toolBin('sops'), program), args, { input, encoding: 'utf8', stdio: 'pipe' });

/** A new age key, and the means to encrypt for it with the real `sops`. */
export function ageKey() {
  const identity = run('age-keygen', []);
  const recipient = /age1\w+/.exec(identity)[0];
  const encrypt = (name, text, ...args) =>
    run('sops', ['encrypt', '--age', recipient, '--filename-override', name, ...args], text);
  return { identity, encrypt };
}
