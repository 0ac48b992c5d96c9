// Runs `init` when, and only when, it has something to do.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backendSettings } from '../engine/cli/backend.ts';
import { init } from '../engine/cli/commands.ts';
import { keepProviders, lendProviders } from '../engine/cli/provider-cache.ts';
import { lockedProviders, providersIn, type Resolutions, remoteModulesIn } from '../engine/cli/versions.ts';
import { EngineError } from '../engine/formats/diagnostics.ts';
import { backendFile } from '../model/job.ts';
import type { Versions } from '../model/records/plan.ts';
import { sha256 } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import { type Context, isPreview, timed } from './context.ts';
import { lockFile } from './workspace/prepare.ts';

/** How long unpinned providers and modules stay as they were resolved. */
const upgradeIntervalMs = 3_600_000;

/** What the last `init` in a folder did. */
interface LastInit {
  stamp?: string;
  initKey?: string;
  upgradedAt?: number;
}

const readText = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);
const dataFile = ({ session }: Context, ...path: string[]) => join(session.cwd, '.terraform', ...path);
const modulesNote = (context: Context) => dataFile(context, 'modules', 'nigari.json');

function readNote<T extends object>(file: string): Partial<T> {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    // It is missing, or a kill cut it short.
    return {};
  }
}

export const currentLock = ({ session }: Context) => readText(join(session.cwd, lockFile));
const currentModules = (context: Context) => readNote<Resolutions>(modulesNote(context)) as Resolutions;
const resolutions = (context: Context) => ({ ...providersIn(currentLock(context)), ...currentModules(context) });
const versionsIn = (found: Resolutions): Versions =>
  Object.fromEntries(Object.entries(found).map(([name, { version }]) => [name, version]));

/** The backend as the last `init` recorded it. */
export const lastBackend = (context: Context) =>
  readNote<{ backend: { type?: string; config?: Record<string, unknown> } }>(dataFile(context, 'terraform.tfstate'))
    .backend ?? {};

export const currentVersions = (context: Context): Versions => versionsIn(resolutions(context));
export const moduleVersions = (context: Context): Versions => versionsIn(currentModules(context));

export interface InitOptions {
  /** The lock file to start from. */
  lock?: string;
  /** For an apply: the folder must end up with that very lock file, and nothing is upgraded. */
  exact?: boolean;
  force?: boolean;
}

/** Returns whether it ran. */
export async function initialize(context: Context, options: InitOptions): Promise<boolean> {
  const { job, host, session } = context;
  const { engine, initKey, workspace, env, backendSettings: settings, cliConfig } = job.inputs;
  const [noteFile, lockPath] = [dataFile(context, 'nigari.json'), join(session.cwd, lockFile)];
  const upgrades = job.options.upgrade;
  const inputs = [
    engine,
    initKey,
    workspace,
    env,
    settings,
    cliConfig,
    upgrades,
    readText(join(session.cwd, backendFile)),
  ];
  const stampFor = (lock?: string) => sha256(JSON.stringify([inputs, host.providersDir, lock]));
  const last = readNote<LastInit>(noteFile);

  const sameLock = options.exact
    ? currentLock(context) === options.lock
    : upgrades || keepsTo(options.lock, currentLock(context));
  const current = !options.force && sameLock && last.stamp === stampFor(currentLock(context));
  if (current && !upgradeDue(context, last)) return false;

  const upgrade = upgrades && !options.exact;
  await timed(context, 'init', async () => {
    // Links into the provider cache go too: `init` would write through them. Without its note of the last backend, the
    // engine does not offer to move state.
    for (const name of ['nigari.json', 'environment', 'providers', 'terraform.tfstate']) {
      rmSync(dataFile(context, name), { force: true, recursive: true });
    }
    if (options.lock !== undefined && !(upgrade && current)) writeFileSync(lockPath, options.lock);
    else if (options.lock === undefined && last.initKey !== initKey) rmSync(lockPath, { force: true });
    const known = upgrade ? {} : currentModules(context);

    const cache = { sharedDir: host.providersDir, privateDir: join(host.privateDir, 'providers') };
    const cacheEnv = lendProviders(cache, currentLock(context));
    const settingsFile = join(host.privateDir, 'settings.tfbackend');
    const backend = backendSettings(settings ?? {}, settingsFile);
    try {
      if (backend.file) writeFileSync(settingsFile, backend.file, { mode: 0o600 });
      const args = [...backend.args, ...(upgrade ? ['-upgrade'] : []), ...(isPreview(context) ? ['-lock=false'] : [])];
      await init({ ...session, env: { ...session.env, ...cacheEnv } }, args, workspace, context.log);
    } finally {
      rmSync(settingsFile, { force: true });
    }
    await keepProviders(cache, dataFile(context, 'providers'));

    mkdirSync(dataFile(context, 'modules'), { recursive: true });
    writeFileSync(modulesNote(context), JSON.stringify(remoteModulesIn(session.cwd, known)));
    const note: LastInit = {
      stamp: stampFor(currentLock(context)),
      initKey,
      upgradedAt: upgrade ? Date.now() : last.upgradedAt,
    };
    writeFileSync(noteFile, JSON.stringify(note));
  });
  return true;
}

/** The apply of an earlier plan may have left upgraded providers in the folder. */
function keepsTo(committed: string | undefined, current: string | undefined): boolean {
  const used = lockedProviders(current);
  return lockedProviders(committed).every(({ host, name, version }) =>
    used.every((entry) => entry.host !== host || entry.name !== name || entry.version === version),
  );
}

function upgradeDue(context: Context, { upgradedAt = 0 }: LastInit): boolean {
  const { job } = context;
  const found = resolutions(context);
  if (job.kind !== 'plan' || !job.options.upgrade || Object.values(found).every(({ pinned }) => pinned)) return false;
  // Another runner may have moved on, and this one must not plan the way back.
  const behind = job.versions !== undefined && canonicalJson(job.versions) !== canonicalJson(versionsIn(found));
  // A time in the future means that the clock was put back.
  const age = Date.now() - upgradedAt;
  return Boolean(job.asked) || behind || age < 0 || age > upgradeIntervalMs;
}

/** Whether the engine finds its folder incomplete, although `init` has run for these inputs. */
export const needsInit = (error: unknown): boolean =>
  error instanceof EngineError &&
  error.says(/\b(tofu|terraform) init\b|plugins are not installed|Failed to load plugin schemas/);

/** Does the work in an initialised folder. */
export async function withInit<T>(context: Context, options: InitOptions, work: () => Promise<T>): Promise<T> {
  const initialized = await initialize(context, options);
  try {
    return await work();
  } catch (error) {
    if (initialized || !needsInit(error)) throw error;
    await initialize(context, { ...options, force: true });
    return work();
  }
}
