// Tells whether a process that was recorded earlier still runs. A number alone would not do: numbers are reused.
import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** The process's number with its start time, or nothing if it has ended. */
export function identify(pid: number): string | undefined {
  try {
    const [state, started] = process.platform === 'linux' ? fromProc(pid) : fromPs(pid);
    return /^[ZX]/.test(state) ? undefined : `${pid}@${started}`;
  } catch {
    return undefined;
  }
}

const bootId = () => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();

function fromProc(pid: number): [state: string, started: string] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[0] ?? '', `${bootId()}:${fields[19]}`];
}

function fromPs(pid: number): [state: string, started: string] {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const line = execFileSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state = '', ...started] = line.trim().split(/\s+/);
  return [state, started.join(' ')];
}

export const pidOf = (identity: string): number => Number.parseInt(identity, 10);

export const isRunning = (identity: string | null): boolean =>
  Boolean(identity) && identify(pidOf(identity ?? '')) === identity;

/** Equal for two processes only if each can see whether the other runs. */
export function processSpace(): string {
  if (process.platform !== 'linux') return hostname();
  return `${bootId()}/${readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')}`;
}
