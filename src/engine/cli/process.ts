import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync } from 'node:fs';
import { type Bytes, openNameless, takeFile } from '../../support/large/bytes.ts';
import { documentLimit, tooLarge } from './document.ts';
import { type Spool, spool } from './spool.ts';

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
  /** Aborted when the job is over. Until then, large output stays on disk. */
  ended?: AbortSignal;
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

/** Runs the engine and hands over each line that it prints. `outputFile` has to exist, and is kept. */
export async function runEngine(
  session: EngineSession,
  args: string[],
  onLine: (line: string) => void,
  outputFile?: string,
): Promise<Exit> {
  const out = spool(session.scratchDir, watching(session, onLine), outputFile);
  return run(session, args, out).finally(() => closeSync(out.fd));
}

/** Returns all that the engine prints. Without `onLine`, that is not read. */
export async function captureEngine(
  session: EngineSession,
  args: string[],
  onLine?: (line: string) => void,
): Promise<Exit & { stdout: Bytes }> {
  const out = onLine
    ? spool(session.scratchDir, watching(session, onLine))
    : { fd: openNameless(session.scratchDir), drain() {}, finish() {} };
  try {
    const exit = await run(session, args, out);
    if (fstatSync(out.fd).size > documentLimit) throw tooLarge(args[0] ?? '');
    return { ...exit, stdout: takeFile(out.fd, session.ended) };
  } catch (error) {
    closeSync(out.fd);
    throw error;
  }
}

const watching =
  ({ watch }: EngineSession, onLine: (line: string) => void) =>
  (line: string) => {
    watch?.onLine(line);
    onLine(line);
  };

/**
 * The engine writes to nameless files rather than pipes. Were its reader killed, a pipe would kill the engine too,
 * in the middle of an apply and before it saves state.
 */
async function run(session: EngineSession, args: string[], out: Spool): Promise<Exit> {
  session.signal.throwIfAborted();
  let stderr = '';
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
    out.finish();
    err.finish();
    closeSync(err.fd);
    session.watch?.onExit({ code, stderr });
  }
  return { code, stderr };
}
