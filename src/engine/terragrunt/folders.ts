// Keeps a unit's cache as a fresh checkout would have it, without losing what the module or the engine wrote there.

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { lockFile } from '../../model/job.ts';
import { isCode, isState } from '../../model/module.ts';
import { cacheFolder } from '../../model/terragrunt.ts';
import { sha256 } from '../../support/hash.ts';
import { currentLock } from '../cli/init/data-folder.ts';
import { unitOf } from './dependencies.ts';

/** What the last job did. It is kept in the object's private folder. */
export interface UnitNote {
  /** Where the engine ran. */
  cwd?: string;
  /** The tree from which Terragrunt last copied or downloaded the module. */
  tree?: string;
  /** The lock file that came with the module, if the unit has none. */
  lock?: string;
  /** The file in a local source that holds the state, and a hash of the backend that this was found for. */
  state?: { key: string; file: string };
}

const unsavedState = 'errored.tfstate';

/** `get_repo_root` and its like ask Git, which would otherwise find no repository, or one around the data folder. */
export function markAsRepository(workDir: string): void {
  for (const name of ['objects', 'refs']) fs.mkdirSync(join(workDir, '.git', name), { recursive: true });
  fs.writeFileSync(join(workDir, '.git', 'HEAD'), 'ref: refs/heads/main\n');
}

/** `stack generate` overwrites files, and removes none that their source has lost. */
export function dropGeneratedUnits(folder: string): void {
  if (!fs.existsSync(folder)) return;
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name === cacheFolder || isState(entry.name)) continue;
    if (entry.isDirectory()) dropGeneratedUnits(path);
    else fs.rmSync(path);
  }
}

/** Terragrunt then runs `init`, which tells the runner its arguments. nigari skips it if it has nothing to do. */
export function requireInit(cwd: string): void {
  if (fs.existsSync(cwd)) fs.writeFileSync(join(cwd, '.terragrunt-init-required'), '');
}

/**
 * Has Terragrunt fetch the module again. It would keep a file that it no longer generates, and a branch that has moved.
 * The lock file is returned, since it is removed to see whether the module brings one.
 */
export function dropModuleCode(cwd: string): string | undefined {
  if (!fs.existsSync(cwd)) return undefined;
  const lock = currentLock(cwd);
  for (const name of fs.readdirSync(cwd))
    if (isCode(name) || name === lockFile) fs.rmSync(join(cwd, name), { force: true });
  for (let dir = cwd; unitOf(dir); dir = dirname(dir))
    fs.rmSync(join(dir, '.terragrunt-source-version'), { force: true });
  return lock;
}

/** Terragrunt may empty its cache, or move on to another folder in it. */
export function moveUnsavedState(from: string | undefined, to: string): void {
  if (from && fs.existsSync(join(from, unsavedState))) fs.renameSync(join(from, unsavedState), join(to, unsavedState));
}

/** A hash of the code that Terragrunt has copied and generated. */
export function codeDigest(cwd: string): string {
  const names = fs
    .readdirSync(cwd)
    .filter((name) => isCode(name) && fs.statSync(join(cwd, name), { throwIfNoEntry: false })?.isFile());
  return sha256(JSON.stringify(names.sort().map((name) => [name, sha256(fs.readFileSync(join(cwd, name)))])));
}
