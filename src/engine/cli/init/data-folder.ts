// What `init` leaves in a module's folder: `.terraform` and the lock file.

import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { lockFile } from '../../../model/job.ts';
import type { Versions } from '../../../model/records/plan.ts';
import { readIfPresent, readNote } from '../../../support/files/read-file.ts';
import type { Installed } from '../../driver.ts';
import type { BackendInUse } from '../../stored/location.ts';
import { type ModuleRecord, providersIn, type Resolutions } from './versions.ts';

export const dataFile = (moduleDir: string, ...path: string[]) => join(moduleDir, '.terraform', ...path);

/** The part of the engine's own files that a path in a working folder belongs to, if any. */
export function enginePathOf(path: string): 'lock file' | 'downloaded module' | 'other data' | undefined {
  if (/(^|\/)\.terraform\/(?!modules(\/|$))/.test(path)) return 'other data';
  if (/(^|\/)\.terraform\//.test(path)) return 'downloaded module';
  return basename(path) === lockFile ? 'lock file' : undefined;
}

export const recordedBackend = (moduleDir: string) =>
  readNote<{ backend: Pick<BackendInUse, 'type' | 'config'> }>(dataFile(moduleDir, 'terraform.tfstate')).backend ?? {};

export const currentLock = (moduleDir: string) => readIfPresent(join(moduleDir, lockFile));

export const modulesList = (moduleDir: string) => dataFile(moduleDir, 'modules', 'modules.json');

/** The modules that the engine has listed in this file. */
export const listedModules = (file: string): ModuleRecord[] =>
  readNote<{ Modules: ModuleRecord[] }>(file).Modules ?? [];

export const installedModules = (moduleDir: string) => listedModules(modulesList(moduleDir));

const modulesNote = (moduleDir: string) => dataFile(moduleDir, 'modules', 'nigari.json');

export const notedModules = (moduleDir: string) => readNote<Resolutions>(modulesNote(moduleDir)) as Resolutions;

export function noteModules(moduleDir: string, modules: Resolutions): void {
  fs.mkdirSync(dataFile(moduleDir, 'modules'), { recursive: true });
  fs.writeFileSync(modulesNote(moduleDir), JSON.stringify(modules));
}

export const resolutionsIn = (moduleDir: string): Resolutions => ({
  ...providersIn(currentLock(moduleDir)),
  ...notedModules(moduleDir),
});

export const versionsOf = (found: Resolutions): Versions =>
  Object.fromEntries(Object.entries(found).map(([name, { version }]) => [name, version]));

export const installedIn = (moduleDir: string): Installed => ({
  lock: currentLock(moduleDir),
  versions: versionsOf(resolutionsIn(moduleDir)),
  modules: versionsOf(notedModules(moduleDir)),
});
