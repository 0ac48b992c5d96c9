import { execFile } from 'node:child_process';
import { chmod, copyFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { findOnPath, seriesOf } from './install-paths.ts';
import { products, type Wanted } from './install-products.ts';

export const findCondaManager = (env: NodeJS.ProcessEnv): string | undefined =>
  ['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)).find(Boolean);

/** Writes conda-forge's build of an engine to `file`. The binary needs nothing else of the environment, made beside it. */
export async function installFromConda(
  manager: string,
  { name, version, exact }: Wanted,
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const prefix = join(dirname(file), 'conda');
  const spec = products[name].condaPackage + (exact ? `==${version}` : `=${seriesOf(version)}`);
  const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', spec];
  await new Promise<void>((resolve, reject) => {
    const options = { env, timeout: 15 * 60_000, maxBuffer: 64 * 2 ** 20 };
    execFile(manager, args, options, (error, stdout, stderr) => {
      if (!error) return resolve();
      const said = (stderr.trim() || stdout.trim() || error.message).split('\n').slice(-5).join('\n');
      reject(new Error(`${basename(manager)} failed: ${said}`));
    }).stdin?.end();
  });
  await copyFile(join(prefix, 'bin', name), file);
  await chmod(file, 0o755);
}
