// The engine's environment, and the files outside the module that it points to.

import { join } from 'node:path';
import { engineEnv } from '../../engine/cli/environment.ts';
import { type JobInputs, mappedFiles } from '../../model/job.ts';
import { shellWord } from '../../support/process/shell.ts';
import type { RunnerHost } from '../host.ts';
import { place } from './placed-files.ts';

/** A pod has resolved its template's variables itself, so there the runner's own values win. */
export const baseEnvironment = ({ env, phaseEnv = {} }: JobInputs, host: RunnerHost): Record<string, string> =>
  host.isPod ? engineEnv(env, phaseEnv, host.env) : engineEnv(host.env, env, phaseEnv);

/** Outside a pod the real home folder is a person's own, so the engine gets one of the object's. */
const homeOf = (inputs: JobInputs, host: RunnerHost) =>
  (host.isPod && baseEnvironment(inputs, host).HOME) || join(host.privateDir, 'home');

const cliConfigFile = (host: RunnerHost) => join(host.privateDir, 'cli.tfrc');

/** The environment once `placeEnvironmentFiles` has run. */
export function environmentWithFiles(inputs: JobInputs, host: RunnerHost): Record<string, string> {
  const env = baseEnvironment(inputs, host);
  if (inputs.cliConfig !== undefined) env.TF_CLI_CONFIG_FILE = cliConfigFile(host);
  const paths = mappedFiles(inputs, 'home').map(({ path }) => path);
  if (host.isPod || !paths.length) return env;
  const home = homeOf(inputs, host);
  env.HOME = home;
  // ssh finds its files through the account, and not through HOME.
  const options = paths.flatMap((path) => sshOptions(path, join(home, path)));
  if (options.length) env.GIT_SSH_COMMAND ??= ['ssh', ...options.map(shellWord)].join(' ');
  return env;
}

function sshOptions(path: string, file: string): string[] {
  if (path === '.ssh/config') return ['-F', file];
  if (path === '.ssh/known_hosts') return ['-o', `UserKnownHostsFile="${file}"`];
  return /^\.ssh\/id_\w+$/.test(path) ? ['-i', file] : [];
}

export function placeEnvironmentFiles(inputs: JobInputs, host: RunnerHost): void {
  for (const { path, content } of mappedFiles(inputs, 'home')) place(host, join(homeOf(inputs, host), path), content);
  if (inputs.cliConfig !== undefined) place(host, cliConfigFile(host), inputs.cliConfig);
}
