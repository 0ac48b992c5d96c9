// Where a unit's local state would be, once `init` has recorded its backend.

import { relative, resolve, sep } from 'node:path';
import { cacheFolder } from '../../model/inputs/terragrunt.ts';
import { Failure } from '../../model/problem.ts';
import { recordedBackend } from '../cli/init/data-folder.ts';

/** The file of the default workspace. Nothing, for any other backend. */
export function localStateOf(cwd: string): string | undefined {
  const { type = 'local', config } = recordedBackend(cwd);
  return type === 'local' ? resolve(cwd, String(config?.path || 'terraform.tfstate')) : undefined;
}

/** Its path in the source, if it lies in the working folder and outside any cache. */
export function localStateIn(workDir: string, cwd: string): string | undefined {
  const file = localStateOf(cwd);
  return file?.startsWith(workDir + sep) && !isInCache(file) ? relative(workDir, file) : undefined;
}

const isInCache = (file: string) => file.includes(`/${cacheFolder}/`);

export function refuseStateInCache(cwd: string, workspace: string): void {
  const { config } = recordedBackend(cwd);
  const file = localStateOf(cwd);
  const named = resolve(cwd, String(config?.workspace_dir || 'terraform.tfstate.d'));
  if (!file || !isInCache(workspace === 'default' ? file : named)) return;
  throw new Failure(
    'TFExecInitFailed',
    `The unit would keep its state inside ${cacheFolder}, where it is lost with the cache. Give it a remote_state block whose backend is remote, or local with an absolute path.`,
  );
}
