import { existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../model/errors.ts';
import { findCondaManager, installFromConda } from './install-conda.ts';
import { cachedOpenTofu, pinnedOpenTofu } from './install-paths.ts';
import { installFromRelease } from './install-release.ts';
import type { LocateOptions } from './locate.ts';
import { probeEngine } from './version.ts';

/** Longer than all the time limits of one installation together. */
const abandonedAfterMs = 60 * 60_000;

const underWay = new Map<string, Promise<string>>();

/** Installs OpenTofu into the cache, and returns its path. Concurrent callers share one installation. */
export function installOpenTofu(options: LocateOptions, version = pinnedOpenTofu): Promise<string> {
  const target = cachedOpenTofu(options.cacheDir, version);
  let installation = underWay.get(target);
  if (!installation) {
    installation = install(target, version, options)
      .catch((error: unknown) => {
        throw new UserError(
          `Cannot install OpenTofu. ${messageOf(error)}\nPut tofu or terraform on the PATH, ` +
            'or set NIGARI_OPENTOFU_MIRROR to a mirror of the OpenTofu releases.',
        );
      })
      .finally(() => underWay.delete(target));
    underWay.set(target, installation);
  }
  return installation;
}

/** All work happens in a folder of its own, and one rename publishes a binary that is known to run. */
async function install(target: string, version: string, { env, onProgress }: LocateOptions): Promise<string> {
  if (existsSync(target)) return target;
  const manager = findCondaManager(env);
  const ways = [
    ...(manager ? [{ from: 'conda-forge', get: (file: string) => installFromConda(manager, version, file, env) }] : []),
    { from: 'its official release', get: (file: string) => installFromRelease(version, file, env) },
  ];
  const parent = dirname(target);
  await mkdir(parent, { recursive: true, mode: 0o700 });
  await removeAbandoned(parent);

  const failures: string[] = [];
  for (const { from, get } of ways) {
    onProgress?.(`Installing OpenTofu from ${from} into ${parent}`);
    const work = await mkdtemp(join(parent, 'partial-'));
    try {
      const binary = join(work, 'tofu');
      await get(binary);
      const installed = await probeEngine(binary, env);
      // Another process may have finished first, and may already be running its copy.
      if (!existsSync(target)) await rename(binary, target);
      onProgress?.(`Installed OpenTofu ${installed.version}`);
      return target;
    } catch (error) {
      failures.push(`From ${from}: ${messageOf(error)}`);
      onProgress?.(`Could not install OpenTofu from ${from}`);
    } finally {
      await rm(work, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  throw new Error(failures.join('\n'));
}

async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const path = join(parent, name);
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (name.startsWith('partial-') && changed < Date.now() - abandonedAfterMs) {
      await rm(path, { recursive: true, force: true });
    }
  }
}
