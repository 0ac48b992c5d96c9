// Workspaces that are chosen by tags or by a prefix have no default one, and `init` needs one to finish.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { EngineError } from '../../formats/diagnostics.ts';
import type { EngineSession } from '../process.ts';
import { dataFile } from './data-folder.ts';

export const noneMatch = (error: EngineError) => error.says(/No existing workspaces/);
export const lacksWorkspace = (error: EngineError) =>
  noneMatch(error) || error.says(/selected workspace "[^"]*" does not exist/);

export function noDefaultWorkspace(): EngineError {
  const detail = 'Workspaces that are chosen by tags or by a prefix have no default. Name one in spec.workspace.';
  return new EngineError('workspace', [{ summary: 'No workspace is selected', detail }]);
}

export function preselect({ cwd }: EngineSession, workspace: string): void {
  mkdirSync(dataFile(cwd), { recursive: true });
  writeFileSync(dataFile(cwd, 'environment'), workspace);
}

/**
 * With a `cloud` block, `workspace new` needs `init`, and `init` needs a workspace. Only the interactive prompt of
 * `init` breaks that circle: it asks for the first workspace's name, or for the number of one that exists. It asks
 * nothing else here, since it came this far without input. The caller goes on to the right workspace, and reports what
 * fails there.
 */
export async function initInAnyWorkspace(session: EngineSession, args: string[], workspace: string, why: EngineError) {
  session.signal.throwIfAborted();
  const child = spawn(session.binary, ['init', '-no-color', ...args], {
    cwd: session.cwd,
    env: { ...session.env, TF_INPUT: '1' },
    stdio: ['pipe', 'ignore', 'ignore'],
    signal: session.signal,
    killSignal: 'SIGINT',
  });
  if (child.pid) session.onStart(child.pid);
  child.stdin.on('error', () => {}).end(`${noneMatch(why) ? workspace : 1}\n`);
  await once(child, 'exit');
}
