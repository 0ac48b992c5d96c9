import { execFile } from 'node:child_process';
import { chmod, copyFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { findOnPath, seriesOf } from './paths.ts';
import { products, type Wanted } from './products.ts';

export const findCondaManager = (env: NodeJS.ProcessEnv): string | undefined =>
  ['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)).find(Boolean);

/** Writes conda-forge's build of an engine to `file`. The binary needs nothing else of the environment, made beside it. */
export async function installFromConda(
  manager: string,
  { name, version, exact }: Wanted,
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const later = `>=${version},${seriesOf(version)}.*`;
  await copyFromConda(manager, products[name].condaPackage + (exact ? `==${version}` : later), file, env);
}

/** Writes the package's program that has the name of `file`. */
export async function copyFromConda(
  manager: string,
  spec: string,
  file: string,
  env: NodeJS.ProcessEnv,
  args: string[] = [],
): Promise<void> {
  const prefix = join(dirname(file), 'conda');
  await conda(manager, ['create', '--quiet', '--yes', '--prefix', prefix, ...args], spec, env);
  await copyFile(join(prefix, 'bin', basename(file)), file);
  await chmod(file, 0o755);
}

export async function condaVersions(manager: string, name: Wanted['name'], env: NodeJS.ProcessEnv): Promise<string[]> {
  // conda and mamba arrange their answers differently, but name this field alike.
  const found = await conda(manager, ['search', '--json'], products[name].condaPackage, env);
  return [...found.matchAll(/"version":\s*"([^"]+)"/g)].map(([, version = '']) => version);
}

function conda(manager: string, args: string[], spec: string, env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env, timeout: 15 * 60_000, maxBuffer: 64 * 2 ** 20 };
    execFile(manager, [...args, '--override-channels', '-c', 'conda-forge', spec], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const said = (stderr.trim() || stdout.trim() || error.message).split('\n').slice(-5).join('\n');
      reject(new Error(`${basename(manager)} failed: ${said}`));
    }).stdin?.end();
  });
}
