import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, readSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { endOfOutput } from '../formats/journal.ts';
import { createDocument, documentLimit } from './document.ts';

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
  watch?: EngineWatch;
  /** How long an interrupted command that writes no state is waited for. */
  graceMs?: number;
}

export interface EngineWatch {
  onStart(args: string[]): void;
  onLine(line: string): void;
  onExit(exit: Exit): void;
}

export interface Exit {
  code: number | null;
  stderr: string;
}

const pollMs = 40;
/** A command that writes no state is not waited for without end. */
const harmless = ['plan', 'show', 'init'];
const stderrLimit = 2 ** 20;

/**
 * Runs the engine and hands over each line that it prints.
 *
 * The engine writes to nameless files rather than pipes. Were its reader killed, a pipe would kill the engine too,
 * in the middle of an apply and before it saves state. `outputFile` has to exist, and is kept.
 */
export async function runEngine(
  session: EngineSession,
  args: string[],
  onLine: (line: string) => void,
  outputFile?: string,
): Promise<Exit> {
  session.signal.throwIfAborted();
  let stderr = '';
  const hear = (line: string) => {
    session.watch?.onLine(line);
    onLine(line);
  };
  const out = spool(session.scratchDir, hear, outputFile);
  const err = spool(session.scratchDir, (line) => {
    if (stderr.length < stderrLimit) stderr += `${line}\n`;
  });
  session.watch?.onStart(args);
  const child = spawn(session.binary, args, { cwd: session.cwd, env: session.env, stdio: ['ignore', out.fd, err.fd] });
  const interrupt = () => {
    child.kill('SIGINT');
    if (harmless.includes(args[0] ?? '')) setTimeout(() => child.kill('SIGKILL'), session.graceMs ?? 60_000).unref();
  };
  session.signal.addEventListener('abort', interrupt);
  const timer = setInterval(out.drain, pollMs);
  let code: number | null = null;
  try {
    if (child.pid) session.onStart(child.pid);
    [code] = await once(child, 'exit');
  } finally {
    clearInterval(timer);
    session.signal.removeEventListener('abort', interrupt);
    out.close();
    err.close();
    session.watch?.onExit({ code, stderr });
  }
  return { code, stderr };
}

export async function captureEngine(session: EngineSession, args: string[]): Promise<Exit & { stdout: string }> {
  const output = createDocument(args[0] ?? '');
  const exit = await runEngine(session, args, output.add);
  return { ...exit, stdout: output.text() };
}

/** A file for a program's output, and the means to read its lines as they come. */
export function spool(dir: string, onLine: (line: string) => void, keptAs?: string) {
  const path = keptAs ?? join(dir, `output-${randomUUID()}`);
  const fd = keptAs ? openSync(path, 'r+') : openSync(path, 'a+', 0o600);
  if (!keptAs) unlinkSync(path);
  const buffer = Buffer.allocUnsafe(1 << 16);
  const decoder = new StringDecoder();
  // A kept file is written from the end of its output, over the room that it has. Only a read can move there.
  let position = keptAs ? readSync(fd, Buffer.alloc(endOfOutput(readFileSync(path)))) : 0;
  let partial = '';

  function drain() {
    for (let size = 1; size > 0; position += size) {
      size = readSync(fd, buffer, 0, buffer.length, position);
      if (keptAs) size = endOfOutput(buffer.subarray(0, size));
      const lines = decoder.write(buffer.subarray(0, size)).split('\n');
      // The part of a line past the limit is dropped, since the document is refused anyway.
      lines[0] = partial.length > documentLimit ? partial : partial + lines[0];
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
