// What processes use, as Linux reports it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './measure.ts';
import { nigariBin } from './project.ts';

const tickMs = 10;

/** A process may end at any moment. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const procFile = (pid: number, name: string) => orNothing(() => readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';

/** Megabytes of 10^6 bytes. `VmHWM` is the most that the process has held, and `RssAnon` leaves out mapped files. */
export const memoryOf = (pid: number, field: 'VmRSS' | 'VmHWM' | 'RssAnon' = 'VmRSS') =>
  (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(procFile(pid, 'status'))?.[1] ?? 0) * 1024) / 1e6;

export function cpuMsOf(pid: number): number {
  const fields = procFile(pid, 'stat').split(') ').at(-1)?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * tickMs;
}

export const openFilesOf = (pid: number) => orNothing(() => readdirSync(`/proc/${pid}/fd`).length) ?? 0;

export function descendantsOf(pid: number): number[] {
  const threads = orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const children = threads.flatMap((thread) => procFile(pid, `task/${thread}/children`).split(' ').filter(Boolean));
  return children.map(Number).flatMap((child) => [child, ...descendantsOf(child)]);
}

export const isNigari = (pid: number) =>
  /^[^\0]*node\0[^\0]*(nigari|process-runner)(\.js)?\0/.test(procFile(pid, 'cmdline'));
export const isEngine = (pid: number) => procFile(pid, 'comm') === 'tofu\n';

/** Starts a long-running command. Its output goes to a file, so that nobody spends time reading it. */
export function startNigari(args: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const logFile = join(cwd, `${args[0]}-${Date.now()}.log`);
  const log = openSync(logFile, 'a');
  const profiling = process.env.BENCH_PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${process.env.BENCH_PROFILE}`] : [];
  const child = spawn(process.execPath, [...profiling, nigariBin, ...args], { cwd, env, stdio: ['ignore', log, log] });
  closeSync(log);
  const exited = once(child, 'exit');
  const output = () => readFileSync(logFile, 'utf8');
  return {
    pid: child.pid ?? 0,
    output,
    prints: (text: string) =>
      until(() => {
        if (child.exitCode !== null) throw new Error(`nigari ended:\n${output().slice(-2000)}`);
        return output().includes(text);
      }, 20),
    async stop(): Promise<void> {
      child.kill();
      await exited;
    },
  };
}

export type Running = ReturnType<typeof startNigari>;

/** Resolves with the time at which the process was last at work, once it has been idle for two seconds. */
export async function cameToRest(pid: number): Promise<number> {
  let last = { at: performance.now(), cpuMs: cpuMsOf(pid) };
  let busyAt = last.at;
  await until(() => {
    const now = { at: performance.now(), cpuMs: cpuMsOf(pid) };
    if (now.cpuMs - last.cpuMs > 2 * tickMs) busyAt = now.at;
    last = now;
    return now.at - busyAt > 2000;
  }, 250);
  return busyAt;
}

/** The most memory that any one of nigari's processes, and any one engine, has held. */
export function watchPeaks() {
  const peaks = { nigari: 0, engine: 0 };
  const timer = setInterval(() => {
    for (const pid of descendantsOf(process.pid)) {
      const kind = isNigari(pid) ? 'nigari' : isEngine(pid) ? 'engine' : undefined;
      if (kind) peaks[kind] = Math.max(peaks[kind], memoryOf(pid, 'VmHWM'));
    }
  }, 200);
  return { peaks, stop: () => clearInterval(timer) };
}
