import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { identifyEngine } from './identify.ts';
import { cachedEngine, cachedOpenTofu, fallbackOpenTofu, findOnPath, ownOpenTofus, pinnedOpenTofu } from './paths.ts';
import type { Engine, LocateOptions } from './products.ts';

/**
 * Finds the engine that `choice` names: `tofu`, `opentofu`, `terraform` or the path of a binary. With no choice,
 * OpenTofu is preferred. It is installed into the cache if need be. A repeated call starts no process.
 * With `options.version`, the result has exactly that version, and either engine is installed if need be.
 */
export async function locateEngine(choice: string | undefined, options: LocateOptions): Promise<Engine> {
  if (options.choice) {
    const name = choice === 'terraform' ? choice : 'tofu';
    const { chosenVersion } = await import('./choice.ts');
    return namedEngineOfVersion(name, exactVersion(await chosenVersion(name, options.choice, options)), options);
  }
  if (options.version) return engineOfVersion(choice || 'tofu', exactVersion(options.version), options);
  return identifyEngine(await enginePath(choice, options), options);
}

export function defaultCacheDir(env: NodeJS.ProcessEnv): string {
  if (env.NIGARI_CACHE_DIR) return resolve(env.NIGARI_CACHE_DIR);
  // The XDG specification says to ignore a relative path.
  if (env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME)) return join(env.XDG_CACHE_HOME, 'nigari');
  return join(env.HOME || homedir(), '.cache', 'nigari');
}

/** The version may come from a source's file, and becomes part of a path, a URL and a command. */
function exactVersion(text: string): string {
  const version = /^v?(\d{1,4}\.\d{1,4}\.\d{1,4}(-[a-z]{1,10}\.?\d{0,10})?)$/.exec(text.trim())?.[1];
  if (version) return version;
  throw new UserError('The engine version must be one exact version, such as 1.9.1 or 1.10.0-rc1.');
}

async function engineOfVersion(choice: string, version: string, options: LocateOptions): Promise<Engine> {
  if (choice === 'tofu' || choice === 'opentofu') return namedEngineOfVersion('tofu', version, options);
  if (choice === 'terraform') return namedEngineOfVersion(choice, version, options);
  const given = await identifyEngine(await enginePath(choice, options), options);
  return given.version === version ? given : namedEngineOfVersion(given.name, version, options);
}

async function namedEngineOfVersion(name: Engine['name'], version: string, options: LocateOptions): Promise<Engine> {
  const { env, cacheDir } = options;
  const cached = cachedEngine(cacheDir, name, version);
  for (const path of [findOnPath(name, env), cached, name === 'tofu' && cachedOpenTofu(cacheDir, version)]) {
    if (!path || !existsSync(path)) continue;
    // A binary that does not run, such as a version manager's shim with no version chosen, is just not the one.
    const engine = await identifyEngine(path, options).catch(() => undefined);
    if (engine?.version === version) return engine;
  }
  const { installEngine } = await import('./install.ts');
  const engine = await identifyEngine(await installEngine(name, version, options), options);
  if (engine.version === version) return engine;
  throw new UserError(`${cached} reports the version ${engine.version}. Delete it to have ${version} installed again.`);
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

/** One that is installed stays, so that the engine does not change by itself. */
async function ownOpenTofu(options: LocateOptions): Promise<string> {
  const path = ownOpenTofus(options.cacheDir).find((candidate) => existsSync(candidate));
  if (path) return path;
  const { installOpenTofu } = await import('./install.ts');
  return installOpenTofu(options).catch(async (error: unknown) => {
    const older = await installOpenTofu(options, fallbackOpenTofu).catch(() => Promise.reject(error));
    options.onProgress?.(`OpenTofu ${pinnedOpenTofu} could not be had. To try again, delete ${older}`);
    return older;
  });
}
