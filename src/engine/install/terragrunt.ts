// Finds Terragrunt, and installs it if need be.

import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Failure } from '../../model/problem.ts';
import { messageOf } from '../../support/errors.ts';
import { defaultCacheDir } from './locate.ts';
import { findOnPath } from './paths.ts';

export const pinnedTerragrunt = '1.0.6';

const releases = 'https://github.com/gruntwork-io/terragrunt/releases/download';

/** The one on the PATH, or else a copy in the cache. */
export async function locateTerragrunt(env: NodeJS.ProcessEnv, onProgress: (line: string) => void): Promise<string> {
  const onPath = findOnPath('terragrunt', env);
  if (onPath) return onPath;
  const target = join(defaultCacheDir(env), 'terragrunt', pinnedTerragrunt, 'terragrunt');
  if (existsSync(target)) return target;
  const { installProgram } = await import('./install.ts');
  const { copyFromConda } = await import('./conda.ts');
  try {
    await installProgram(
      target,
      { env, onProgress },
      {
        title: 'Terragrunt',
        // Its package would bring Terraform along.
        fromConda: (manager, file) =>
          copyFromConda(manager, `terragrunt==${pinnedTerragrunt}`, file, env, ['--no-deps']),
        fromRelease: (file) => fromRelease(file, env),
        async verify(file) {
          const { stdout } = await promisify(execFile)(file, ['--version'], { env, timeout: 120_000 });
          // The build from conda-forge gives its version as "latest".
          if (!stdout.startsWith('terragrunt version'))
            throw new Error(`The binary reports ${stdout.trim().slice(0, 100)}.`);
          return pinnedTerragrunt;
        },
      },
    );
  } catch (error) {
    const cure = 'Put terragrunt on the PATH, or set NIGARI_TERRAGRUNT_MIRROR to a mirror of its releases.';
    throw new Failure('TFExecNewFailed', `Cannot install Terragrunt. ${messageOf(error)}\n${cure}`);
  }
  return target;
}

async function fromRelease(file: string, env: NodeJS.ProcessEnv): Promise<void> {
  const { checkedDownload, mirrorIn, releasePlatform } = await import('./release.ts');
  const base = `${mirrorIn('NIGARI_TERRAGRUNT_MIRROR', env) ?? releases}/v${pinnedTerragrunt}`;
  const binary = await checkedDownload(base, `terragrunt_${releasePlatform()}`, 'SHA256SUMS', env);
  writeFileSync(file, binary, { mode: 0o755 });
}
