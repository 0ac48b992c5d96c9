import { existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf, UserError } from '../../support/errors.ts';
import { findCondaManager, installFromConda } from './conda.ts';
import { probeEngine } from './identify.ts';
import { cachedEngine, cachedOpenTofu, pinnedOpenTofu } from './paths.ts';
import { type LocateOptions, products, type Wanted } from './products.ts';
import { installFromRelease } from './release.ts';

/** Longer than all the time limits of one installation together. */
const abandonedAfterMs = 60 * 60_000;

/** Every reconcile asks for its engine, and must not set off a download that has just failed. */
const retryAfterMs = 30_000;

const attempts = new Map<string, { path: Promise<string>; retryAt: number }>();

/** Installs a release of the version's series into the cache, and returns its path. */
export function installOpenTofu(options: LocateOptions, version = pinnedOpenTofu): Promise<string> {
  return installOnce(cachedOpenTofu(options.cacheDir, version), { name: 'tofu', version, exact: false }, options);
}

/** Installs exactly this version into the cache, and returns its path. */
export function installEngine(name: Wanted['name'], version: string, options: LocateOptions): Promise<string> {
  return installOnce(cachedEngine(options.cacheDir, name, version), { name, version, exact: true }, options);
}

/** Concurrent callers share one installation, and for a while also its failure. */
function installOnce(target: string, wanted: Wanted, options: LocateOptions): Promise<string> {
  for (const [key, { retryAt }] of attempts) if (retryAt <= performance.now()) attempts.delete(key);
  const key = `${wanted.version} ${target}`;
  const earlier = attempts.get(key);
  if (earlier) return earlier.path;
  const path: Promise<string> = install(target, wanted, options).then(
    () => {
      attempts.delete(key);
      return target;
    },
    (error: unknown) => {
      attempts.set(key, { path, retryAt: performance.now() + retryAfterMs });
      throw explained(wanted, error);
    },
  );
  attempts.set(key, { path, retryAt: Number.POSITIVE_INFINITY });
  return path;
}

function explained({ name, version, exact }: Wanted, error: unknown): UserError {
  const { title, mirrorVariable } = products[name];
  const fix = exact ? 'Check that this version exists, put it on the PATH' : 'Put tofu or terraform on the PATH';
  return new UserError(
    `Cannot install ${exact ? `${title} ${version}` : title}. ${messageOf(error)}\n` +
      `${fix}, or set ${mirrorVariable} to a mirror of the ${title} releases.`,
  );
}

function install(target: string, wanted: Wanted, options: LocateOptions): Promise<void> {
  const { env } = options;
  return installProgram(target, options, {
    title: products[wanted.name].title,
    fromConda: (manager, file) => installFromConda(manager, wanted, file, env),
    fromRelease: (file) => installFromRelease(wanted, file, env),
    async verify(file) {
      const { name, version } = await probeEngine(file, env);
      if (wanted.exact && (name !== wanted.name || version !== wanted.version))
        throw new Error(`The binary reports ${products[name].title} ${version}.`);
      return version;
    },
  });
}

interface Program {
  title: string;
  fromConda(manager: string, file: string): Promise<void>;
  fromRelease(file: string): Promise<void>;
  /** Runs the binary, and returns its version. */
  verify(file: string): Promise<string>;
}

/** All work happens in a folder of its own, and one rename publishes a binary that is known to run. */
export async function installProgram(
  target: string,
  { env, onProgress }: Pick<LocateOptions, 'env' | 'onProgress'>,
  { title, fromConda, fromRelease, verify }: Program,
): Promise<void> {
  if (existsSync(target)) return;
  const manager = findCondaManager(env);
  const ways = [
    ...(manager ? [{ from: 'conda-forge', get: (file: string) => fromConda(manager, file) }] : []),
    { from: 'its official release', get: fromRelease },
  ];
  const parent = dirname(target);
  await mkdir(parent, { recursive: true, mode: 0o700 });
  await removeAbandoned(parent);

  const failures: string[] = [];
  for (const { from, get } of ways) {
    onProgress?.(`Installing ${title} from ${from} into ${parent}`);
    const work = await mkdtemp(join(parent, 'partial-'));
    try {
      const binary = join(work, basename(target));
      await get(binary);
      const version = await verify(binary);
      // Another process may have finished first, and may already be running its copy.
      if (!existsSync(target)) await rename(binary, target);
      onProgress?.(`Installed ${title} ${version}`);
      return;
    } catch (error) {
      failures.push(`From ${from}: ${messageOf(error)}`);
      onProgress?.(`Could not install ${title} from ${from}`);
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
