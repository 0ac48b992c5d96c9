// The engine's commands, the same for OpenTofu and Terraform.

import type { JobOptions } from '../../model/job.ts';
import { type Bytes, indexIn, joined, rangeOf } from '../../support/large/bytes.ts';
import { cloudConfig } from '../cloud/config.ts';
import { engineError } from '../formats/diagnostics.ts';
import { initInAnyWorkspace, lacksWorkspace, noDefaultWorkspace, noneMatch, preselect } from './init/workspaces.ts';
import { captureEngine, type EngineSession, runEngine } from './process.ts';

type OnLine = (line: string) => void;

export const quiet = ['-input=false', '-no-color'];

export async function init(session: EngineSession, args: string[], workspace: string, onLine: OnLine): Promise<void> {
  const run = async () => {
    const exit = await runEngine(session, ['init', ...quiet, ...args], (line) => {
      if (/^(- |Initializing |Downloading )/.test(line)) onLine(line);
    });
    return exit.code === 0 ? undefined : engineError('init', exit);
  };
  let error = await run();
  if (error && !lacksWorkspace(error)) throw error;
  // The variable has selected the workspace, and the engine then selects no other.
  if (!error && session.env.TF_WORKSPACE) return preselect(session, workspace);
  if (workspace === 'default') {
    // If just one workspace matches, the engine takes it, whoever's it is.
    if (error || cloudConfig(session)?.chosen) throw noDefaultWorkspace();
    return;
  }
  if (!error) return useWorkspace(session, workspace);

  preselect(session, workspace);
  if (!noneMatch(error)) error = await run();
  if (error && lacksWorkspace(error)) {
    // `workspace select` does not check a name that is already selected.
    preselect(session, 'default');
    if (!cloudConfig(session)) await initInAnyWorkspace(session, args, workspace, error);
    await useWorkspace(session, workspace);
    error = await run();
  }
  if (error) throw error;
}

async function useWorkspace(session: EngineSession, workspace: string): Promise<void> {
  const selected = await runEngine(session, ['workspace', 'select', '-no-color', workspace], () => {});
  if (selected.code === 0) return;
  const made = await runEngine(session, ['workspace', 'new', '-no-color', workspace], () => {});
  if (made.code !== 0) throw engineError('workspace', made);
}

export type Tuning = Pick<JobOptions, 'parallelism' | 'lockTimeout'>;

export const tuningArgs = ({ parallelism, lockTimeout }: Tuning) => [
  ...(parallelism ? [`-parallelism=${parallelism}`] : []),
  ...(lockTimeout ? [`-lock-timeout=${lockTimeout}`] : []),
];

interface PlanOptions extends Tuning, Pick<JobOptions, 'lockPlan'> {
  file: string;
  destroy: boolean;
  targets?: string[];
  replace?: string[];
  varFiles: string[];
}

export const scopeArgs = ({
  destroy,
  targets = [],
  replace = [],
}: Pick<PlanOptions, 'destroy' | 'targets' | 'replace'>) => [
  ...(destroy ? ['-destroy'] : []),
  ...targets.map((address) => `-target=${address}`),
  ...replace.map((address) => `-replace=${address}`),
];

export const progressLine =
  /^((Acquiring|Releasing) state lock|\S.*: (Refreshing|Reading|Read complete|Still |Preparing import|Open(ing)?|Clos(e|ing))).*/;

/**
 * Saves a plan, and returns its readable form. Taking that from `plan` itself, and not from `plan -json` and then
 * `show`, saves a run of the engine with all its providers.
 */
export async function plan(
  session: EngineSession,
  { file, destroy, targets, replace, varFiles, lockPlan, ...tuning }: PlanOptions,
  onProgress: OnLine,
): Promise<{ changes: boolean; text: Bytes }> {
  const args = [
    'plan',
    ...quiet,
    '-detailed-exitcode',
    `-out=${file}`,
    ...scopeArgs({ destroy, targets, replace }),
    ...varFiles.map((path) => `-var-file=${path}`),
    ...(lockPlan ? [] : ['-lock=false']),
    ...tuningArgs(tuning),
  ];
  /** The size of the lines of progress, which come before the plan. */
  let [progressBytes, hasPlan] = [0, false];
  const exit = await captureEngine(session, args, (line) => {
    hasPlan ||= Boolean(line) && !progressLine.test(line);
    if (hasPlan) return;
    progressBytes += Buffer.byteLength(line) + 1;
    if (line) onProgress(line);
  });
  // A crash of a Go program also exits with 2.
  const planned = exit.code === 0 || (exit.code === 2 && hasPlan);
  if (!planned) throw engineError('plan', exit);
  const text = rangeOf(exit.stdout, Math.min(progressBytes, exit.stdout.length));
  return { changes: exit.code === 2, text: withOneLineEnd(text) };
}

function withOneLineEnd(text: Bytes): Bytes {
  const tail = text.subarray(Math.max(text.length - 1000, 0)).toString('latin1');
  const blanks = /[ \t\r\n]*$/.exec(tail)?.[0].length ?? 0;
  return joined(rangeOf(text, 0, text.length - blanks), Buffer.from('\n'));
}

async function output(session: EngineSession, command: 'show' | 'state', args: string[]): Promise<Bytes> {
  const exit = await captureEngine(session, [command, ...args]);
  if (exit.code !== 0) throw engineError(command, exit);
  return documentIn(exit.stdout);
}

/** A warning about the CLI's configuration may come before the JSON that the engine prints. */
export const documentIn = (stdout: Bytes): Bytes =>
  stdout.subarray(0, 1).toString() === '{' ? stdout : rangeOf(stdout, indexIn(stdout, '\n{') + 1);

export const showPlan = (session: EngineSession, file: string) => output(session, 'show', ['-json', '-no-color', file]);

export const pullState = (session: EngineSession) => output(session, 'state', ['pull', '-no-color']);

async function change(session: EngineSession, args: string[]): Promise<void> {
  const exit = await runEngine(session, args, () => {});
  if (exit.code !== 0) throw engineError('state', exit);
}

export const forceUnlock = (session: EngineSession, id: string) =>
  change(session, ['force-unlock', '-no-color', '-force', '--', id]);

/** Without `force`, the engine refuses to replace state of another lineage or with a higher serial. */
export const pushState = (session: EngineSession, file: string, force = false) =>
  change(session, ['state', 'push', '-no-color', ...(force ? ['-force'] : []), file]);

export const removeFromState = (session: EngineSession, addresses: string[]) =>
  change(session, ['state', 'rm', '-no-color', '-backup=-', ...addresses]);
