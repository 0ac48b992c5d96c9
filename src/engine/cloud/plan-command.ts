// Has the engine upload the module and follow a plan that the service makes.

import { progressLine, quiet, scopeArgs, tuningArgs } from '../cli/commands.ts';
import { type EngineSession, runEngine } from '../cli/process.ts';
import { engineError } from '../formats/diagnostics.ts';
import { errorsIn, plainLine } from './logs.ts';

interface RemotePlanOptions {
  /** Asks for a saved plan. The engine writes only the run's ID there. */
  file?: string;
  destroy: boolean;
  targets?: string[];
  replace?: string[];
  lockTimeout?: string;
}

const planStart =
  /^(No changes\.|Changes to Outputs:|Note: Objects have changed|\w+ (used the selected providers|will perform the following))/;

/** Returns the readable plan. */
export async function planRemotely(
  session: EngineSession,
  { file, lockTimeout, ...scope }: RemotePlanOptions,
  watch: { onRun(id: string): void; onLine(line: string): void },
): Promise<string> {
  const lines: string[] = [];
  let runId: string | undefined;
  const args = [
    'plan',
    ...quiet,
    ...(file ? [`-out=${file}`] : []),
    ...scopeArgs(scope),
    ...tuningArgs({ lockTimeout }),
  ];
  const exit = await runEngine(session, args, (raw) => {
    const line = plainLine(raw);
    if (runId) {
      lines.push(line);
      if (progressLine.test(line) || line.startsWith('Waiting for ')) watch.onLine(line);
      return;
    }
    runId = /^https:\/\/\S+\/runs\/(run-\w+)/.exec(line)?.[1];
    if (runId) watch.onRun(runId);
  });
  // The service's errors are part of its log, which the engine prints as ordinary output.
  if (exit.code !== 0) throw engineError('plan', exit, errorsIn(lines));
  const start = lines.findIndex((line) => planStart.test(line));
  return `${lines.slice(Math.max(start, 0)).join('\n').trim()}\n`;
}
