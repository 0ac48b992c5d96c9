import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { UserError } from '../model/errors.ts';
import { cachedOpenTofu, findOnPath } from './install-paths.ts';
import { identifyEngine } from './version.ts';

export interface Engine {
  name: 'tofu' | 'terraform';
  path: string;
  version: string;
}

export interface LocateOptions {
  env: NodeJS.ProcessEnv;
  cacheDir: string;
  onProgress?: (line: string) => void;
  /** An exact version such as `1.9.1`, which is installed if need be. */
  version?: string;
}

/**
 * Finds the engine that `choice` names: `tofu`, `opentofu`, `terraform` or the path of a binary. With no choice,
 * OpenTofu is preferred. It is installed into the cache if need be. A repeated call starts no process.
 */
export async function locateEngine(choice: string | undefined, options: LocateOptions): Promise<Engine> {
  return identifyEngine(await enginePath(choice, options), options);
}

export function defaultCacheDir(env: NodeJS.ProcessEnv): string {
  if (env.NIGARI_CACHE_DIR) return resolve(env.NIGARI_CACHE_DIR);
  // The XDG specification says to ignore a relative path.
  if (env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME)) return join(env.XDG_CACHE_HOME, 'nigari');
  return join(env.HOME || homedir(), '.cache', 'nigari');
}

async function enginePath(choice: string | undefined, options: LocateOptions): Promise<string> {
  const onPath = (name: string) => findOnPath(name, options.env);
  if (!choice) return onPath('tofu') ?? onPath('terraform') ?? ownOpenTofu(options);
  if (choice === 'tofu' || choice === 'opentofu') return onPath('tofu') ?? ownOpenTofu(options);
  if (choice === 'terraform') {
    const path = onPath('terraform');
    if (path) return path;
    throw new UserError(
      'terraform is not on the PATH. Install it, give the path of its binary, or choose the engine tofu, ' +
        'which nigari installs by itself.',
    );
  }
  if (existsSync(choice)) return resolve(choice);
  throw new UserError(`There is no engine at ${resolve(choice)}. Choose tofu, terraform or the path of a binary.`);
}

async function ownOpenTofu(options: LocateOptions): Promise<string> {
  const path = cachedOpenTofu(options.cacheDir);
  if (existsSync(path)) return path;
  const { installOpenTofu } = await import('./install.ts');
  return installOpenTofu(options);
}
