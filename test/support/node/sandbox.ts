import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Image } from '../image/image.ts';
import { repoRoot, toolBin } from '../tools.ts';
import type { Env } from './env.ts';

export interface Mount {
  from: string;
  to: string;
  writable?: boolean;
}

export interface SandboxSpec {
  argv: string[];
  env: Env;
  uid: number;
  gid: number;
  hostname: string;
  cwd: string;
  mounts: Mount[];
}

export interface Sandbox {
  /** The exit code; 128 + n after signal n. */
  exited: Promise<number>;
  /** Signals the container's first process. When that ends, the kernel kills the others. */
  signal(name: NodeJS.Signals): Promise<void>;
  /** Stops the children of the first process, which is the image's init. */
  freeze(): Promise<void>;
}

/** Runs a command as process 1 on the image's read-only file system, in the host's network. */
export function startSandbox(image: Image, spec: SandboxSpec, onOutput: (text: string) => void): Sandbox {
  const current = ['dist', 'charts'].map((name): Mount => ({ from: join(repoRoot, name), to: `/opt/nigari/${name}` }));
  const mounts = [...current, ...spec.mounts].sort((a, b) => a.to.length - b.to.length);
  const args = [
    ['--unshare-user', '--uid', String(spec.uid), '--gid', String(spec.gid), '--cap-drop', 'ALL'],
    ['--unshare-pid', '--as-pid-1', '--unshare-ipc', '--unshare-uts', '--hostname', spec.hostname],
    ['--die-with-parent', '--new-session', '--info-fd', '3'],
    // The overlay takes the mount points that the image lacks.
    ['--overlay-src', image.root, '--tmp-overlay', '/', '--proc', '/proc', '--dev', '/dev'],
    ...mounts.map(({ from, to, writable }) => [writable ? '--bind' : '--ro-bind', from, to]),
    ['--remount-ro', '/', '--chdir', spec.cwd, '--', ...spec.argv],
  ].flat();
  const child = spawn(join(toolBin('node'), 'bwrap'), args, {
    env: spec.env,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', onOutput);
  const info = text(child.stdio[3] as Readable);
  const exited = new Promise<number>((resolve) => {
    child.on('error', (error) => onOutput(error.message)).on('close', (code) => resolve(code ?? 137));
  });
  const firstPid = async () => (await info).match(/"child-pid": (\d+)/)?.[1];
  return {
    exited,
    async freeze() {
      const pid = await firstPid();
      const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
      if (!children.length) throw new Error('The container has no process to freeze');
      for (const each of children) process.kill(Number(each), 'SIGSTOP');
    },
    async signal(name) {
      const pid = await firstPid();
      if (!pid || child.exitCode !== null || child.signalCode !== null) return;
      try {
        process.kill(Number(pid), name);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
    },
  };
}
