import { spawn } from 'node:child_process';
import { hasCode, UserError } from '../../support/errors.ts';
import type { Access } from './access/types.ts';
import { gitFailure } from './failure.ts';

export interface GitOptions {
  repo?: string;
  input?: string;
  maxBytes?: number;
  /** Takes the output as it comes, which is then not returned. */
  onOutput?(chunk: Buffer): void;
}

/** Runs git with access to one remote, and returns its output. */
export type Git = (args: string[], options?: GitOptions) => Promise<Buffer>;

const stderrChars = 16_384;

export function gitWith(access: Access, signal: AbortSignal): Git {
  // Values travel in the environment, since any user of the machine can read a process's arguments.
  const configArgs = access.config.map(([key], index) => `--config-env=${key}=NIGARI_GIT_CONFIG_${index}`);
  const configEnv = Object.fromEntries(access.config.map(([, value], index) => [`NIGARI_GIT_CONFIG_${index}`, value]));

  return (args, { repo = '/dev/null', input, onOutput, maxBytes = 128 * 2 ** 20 } = {}) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const child = spawn('git', [...configArgs, ...args], {
        // GIT_DIR is always set, or git would adopt the configuration of a repository around the working folder.
        env: { ...access.env, ...configEnv, GIT_DIR: repo },
        // A session of its own has no terminal to prompt on, and ends together with its helpers.
        detached: true,
      });
      const chunks: Buffer[] = [];
      let bytes = 0;
      let stderr = '';
      let stopped: { reason: unknown } | undefined;

      function stop(reason: unknown) {
        stopped ??= { reason };
        child.stdout.destroy();
        child.stderr.destroy();
        try {
          if (child.pid) process.kill(-child.pid, 'SIGKILL');
        } catch {
          // It has already ended.
        }
      }
      const abort = () => stop(signal.reason);
      signal.addEventListener('abort', abort);

      child.on('error', (error) => {
        const missing = new UserError('git is not on the PATH. Install Git 2.31 or later.');
        reject(hasCode(error, 'ENOENT') ? missing : error);
      });
      child.on('close', (code) => {
        signal.removeEventListener('abort', abort);
        if (stopped) reject(stopped.reason);
        else if (code === 0) resolve(Buffer.concat(chunks));
        else reject(gitFailure(access, stderr, code));
      });
      child.stdout.on('data', (chunk: Buffer) => {
        try {
          if (onOutput) onOutput(chunk);
          else chunks.push(chunk);
        } catch (error) {
          stop(error);
        }
        bytes += chunk.length;
        if (bytes > maxBytes)
          stop(new UserError(`${access.url} has too many files or refs. Use a smaller repository.`));
      });
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        if (stderr.length < stderrChars) stderr += text;
      });
      // If git ends before reading its input, the exit code tells why.
      child.stdin.on('error', () => {}).end(input);
    });
}
