// Runs `init` when, and only when, it has something to do.

import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backendFile, lockFile } from '../../../model/job.ts';
import { readIfPresent, readNote } from '../../../support/files/read-file.ts';
import { sha256 } from '../../../support/hash.ts';
import { canonicalJson } from '../../../support/json.ts';
import type { DriverSetup, InitOptions } from '../../driver.ts';
import { lockedProviders } from '../../formats/lock-file.ts';
import { backendSettings } from '../backend.ts';
import { init } from '../commands.ts';
import type { EngineSession } from '../process.ts';
import { currentLock, dataFile, notedModules, noteModules, resolutionsIn, versionsOf } from './data-folder.ts';
import { keepProviders, lendProviders } from './provider-cache.ts';
import { remoteModulesIn } from './versions.ts';

/** How long unpinned providers and modules stay as they were resolved. */
const upgradeIntervalMs = 3_600_000;

/** What the last `init` in a folder did. */
interface LastInit {
  stamp?: string;
  initKey?: string;
  upgradedAt?: number;
}

/** Returns whether it ran. */
export async function initialize(given: DriverSetup, session: EngineSession, wanted: InitOptions): Promise<boolean> {
  const setup = { ...given, inputs: { ...given.inputs, initKey: given.inputs.initKey + (wanted.generated ?? '') } };
  const { cwd } = session;
  const { initKey } = setup.inputs;
  const mayUpgrade = setup.options.upgrade;
  const noteFile = dataFile(cwd, 'nigari.json');
  const last = readNote<LastInit>(noteFile);
  const lockFits = wanted.exact
    ? currentLock(cwd) === wanted.lock
    : mayUpgrade || keepsTo(wanted.lock, currentLock(cwd));
  const isCurrent = !wanted.force && lockFits && last.stamp === stampOf(setup, cwd);
  if (isCurrent && !(mayUpgrade && isUpgradeDue(cwd, wanted.refresh, last))) return false;

  const upgrade = mayUpgrade && !wanted.exact;
  await setup.timed('init', async () => {
    // Links into the provider cache go too: `init` would write through them. Without its note of the last backend, the
    // engine does not offer to move state.
    for (const name of ['nigari.json', 'environment', 'providers', 'terraform.tfstate']) {
      rmSync(dataFile(cwd, name), { force: true, recursive: true });
    }
    if (wanted.lock !== undefined && !(upgrade && isCurrent)) writeFileSync(join(cwd, lockFile), wanted.lock);
    else if (wanted.lock === undefined && last.initKey !== initKey) rmSync(join(cwd, lockFile), { force: true });
    const knownModules = upgrade ? {} : notedModules(cwd);
    await runInit(setup, session, upgrade);
    noteModules(cwd, remoteModulesIn(cwd, knownModules));
    const note: LastInit = { stamp: stampOf(setup, cwd), initKey, upgradedAt: upgrade ? Date.now() : last.upgradedAt };
    writeFileSync(noteFile, JSON.stringify(note));
  });
  return true;
}

/** A hash of all that `init` depends on. */
function stampOf({ inputs, options, folders }: DriverSetup, cwd: string): string {
  const { engine, initKey, workspace, env, backendSettings: settings, cliConfig } = inputs;
  const backend = readIfPresent(join(cwd, backendFile));
  const given = [engine, initKey, workspace, env, settings, cliConfig, options.upgrade, backend];
  return sha256(JSON.stringify([given, folders.providersDir, currentLock(cwd)]));
}

async function runInit(setup: DriverSetup, session: EngineSession, upgrade: boolean): Promise<void> {
  const { inputs, folders } = setup;
  const cache = { sharedDir: folders.providersDir, privateDir: join(folders.privateDir, 'providers'), log: setup.log };
  const env = { ...session.env, ...lendProviders(cache, currentLock(session.cwd)) };
  const settingsFile = join(folders.privateDir, 'settings.tfbackend');
  const backend = backendSettings(inputs.backendSettings ?? {}, settingsFile);
  try {
    if (backend.file) writeFileSync(settingsFile, backend.file, { mode: 0o600 });
    const args = [...backend.args, ...(upgrade ? ['-upgrade'] : []), ...(setup.preview ? ['-lock=false'] : [])];
    await init({ ...session, env }, args, inputs.workspace, setup.log);
  } finally {
    rmSync(settingsFile, { force: true });
  }
  await keepProviders(cache, dataFile(session.cwd, 'providers'));
}

/** The apply of an earlier plan may have left upgraded providers in the folder. */
function keepsTo(committed: string | undefined, current: string | undefined): boolean {
  const used = lockedProviders(current);
  return lockedProviders(committed).every(({ host, name, version }) =>
    used.every((entry) => entry.host !== host || entry.name !== name || entry.version === version),
  );
}

function isUpgradeDue(cwd: string, refresh: InitOptions['refresh'], { upgradedAt = 0 }: LastInit): boolean {
  const found = resolutionsIn(cwd);
  if (!refresh || Object.values(found).every(({ pinned }) => pinned)) return false;
  // Another runner may have upgraded since, and this one would plan a downgrade.
  const behind = refresh.versions !== undefined && canonicalJson(refresh.versions) !== canonicalJson(versionsOf(found));
  // A time in the future means that the clock was put back.
  const age = Date.now() - upgradedAt;
  return Boolean(refresh.asked) || behind || age < 0 || age > upgradeIntervalMs;
}
