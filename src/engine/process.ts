import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';

/** An engine and the place where it runs. */
export interface EngineSession {
  binary: string;
  cwd: string;
  env: Record<string, string>;
  /** A private folder for the engine's output. */
  scratchDir: string;
  /** Interrupts the engine once, so that it saves state and releases its lock. */
  signal: AbortSignal;
  onStart(pid: number): void;
}

export interface Exit {
  code: number | null;
  stderr: string;
}

const pollMs = 40;
const stderrLimit = 2 ** 20;

/**
 * Runs the engine and hands over each line that it prints.
 *
 * The engine writes to nameless files rather than pipes. Were its reader killed, a pipe would kill the engine too,
 * in the middle of an apply and before it saves state.
 */
export async function runEngine(session: EngineSession, args: string[], onLine: (line: string) => void): Promise<Exit> {
  session.signal.throwIfAborted();
  let stderr = '';
  const out = spool(session.scratchDir, onLine);
  const err = spool(session.scratchDir, (line) => {
    if (stderr.length < stderrLimit) stderr += `${line}\n`;
  });
  const child = spawn(session.binary, args, { cwd: session.cwd, env: session.env, stdio: ['ignore', out.fd, err.fd] });
  const interrupt = () => child.kill('SIGINT');
  session.signal.addEventListener('abort', interrupt);
  const timer = setInterval(out.drain, pollMs);
  let code: number | null;
  try {
    if (child.pid) session.onStart(child.pid);
    [code] = await once(child, 'exit');
  } finally {
    clearInterval(timer);
    session.signal.removeEventListener('abort', interrupt);
    out.close();
    err.close();
  }
  return { code, stderr };
}

export async function captureEngine(session: EngineSession, args: string[]): Promise<Exit & { stdout: string }> {
  const lines: string[] = [];
  const exit = await runEngine(session, args, (line) => lines.push(line));
  return { ...exit, stdout: lines.join('\n') };
}

function spool(dir: string, onLine: (line: string) => void) {
  const path = join(dir, `output-${randomUUID()}`);
  const fd = openSync(path, 'a+', 0o600);
  unlinkSync(path);
  const buffer = Buffer.allocUnsafe(1 << 16);
  const decoder = new StringDecoder();
  let position = 0;
  let partial = '';

  function drain() {
    for (let size = 1; size > 0; position += size) {
      size = readSync(fd, buffer, 0, buffer.length, position);
      const lines = decoder.write(buffer.subarray(0, size)).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) onLine(line);
    }
  }

  function close() {
    drain();
    closeSync(fd);
    if (partial) onLine(partial);
  }

  return { fd, drain, close };
}
