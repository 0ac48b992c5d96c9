// One copy of each provider for all objects on a machine.
//
// The engines' own cache is not safe under parallel `init`, and keeps half-written packages after a kill. So each
// `init` gets a private cache of links to finished packages, and what it adds is shared by a rename afterwards.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode } from '../../../support/errors.ts';
import { sha256 } from '../../../support/hash.ts';

/** Packages lie at host/namespace/type/version/platform. */
function packagesIn(dir: string, depth = 5): string[] {
  if (depth === 0) return [''];
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = fs.readdirSync(dir).filter((name) => !name.endsWith('.lock'));
  return names.flatMap((name) => packagesIn(join(dir, name), depth - 1).map((rest) => join(name, rest)));
}

/** The `h1:` checksum of lock files: a hash of each file's hash and name. */
async function checksum(dir: string): Promise<string> {
  const names = fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort();
  let listing = '';
  for (const name of names.filter((name) => fs.statSync(join(dir, name)).isFile())) {
    const hash = createHash('sha256');
    for await (const chunk of fs.createReadStream(join(dir, name))) hash.update(chunk);
    listing += `${hash.digest('hex')}  ${name}\n`;
  }
  return `h1:${Buffer.from(sha256(listing), 'hex').toString('base64')}`;
}

function link(target: string, path: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.rmSync(path, { force: true });
  fs.symlinkSync(target, path);
}

export interface ProviderCache {
  sharedDir: string;
  /** On the same file system as `sharedDir`. */
  privateDir: string;
}

/** Fills the private cache, and returns the environment that makes `init` use it. */
export function lendProviders({ sharedDir, privateDir }: ProviderCache, lockFile?: string): Record<string, string> {
  fs.rmSync(privateDir, { recursive: true, force: true });
  fs.mkdirSync(privateDir, { recursive: true });
  for (const name of packagesIn(sharedDir)) {
    const entry = join(sharedDir, name);
    // If the lock file lacks a package's checksum, the engine downloads it again and writes through the link.
    const usable = lockFile === undefined || lockFile.includes(fs.readFileSync(join(entry, 'checksum'), 'utf8'));
    if (usable) link(join(entry, 'package'), join(privateDir, name));
  }
  const withoutLockFile = { TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE: 'true' };
  return { TF_PLUGIN_CACHE_DIR: privateDir, ...(lockFile === undefined ? withoutLockFile : {}) };
}

/** Shares what `init` downloaded, and points the module's providers at their lasting places. */
export async function keepProviders({ sharedDir, privateDir }: ProviderCache, installedDir: string): Promise<void> {
  for (const name of packagesIn(installedDir)) {
    const cached = join(privateDir, name);
    const installed = join(installedDir, name);
    const stat = fs.lstatSync(cached, { throwIfNoEntry: false });
    if (!stat || !fs.lstatSync(installed).isSymbolicLink()) continue;
    if (stat.isSymbolicLink()) link(fs.realpathSync(cached), installed);
    else await share(cached, join(sharedDir, name), installed);
  }
  fs.rmSync(privateDir, { recursive: true, force: true });
}

async function share(downloaded: string, entry: string, installed: string): Promise<void> {
  const sum = await checksum(downloaded);
  const staged = `${downloaded}.staged`;
  fs.mkdirSync(staged);
  fs.renameSync(downloaded, join(staged, 'package'));
  fs.writeFileSync(join(staged, 'checksum'), sum);
  fs.mkdirSync(dirname(entry), { recursive: true });
  try {
    fs.renameSync(staged, entry);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  }
  if (fs.readFileSync(join(entry, 'checksum'), 'utf8') === sum) return link(join(entry, 'package'), installed);
  // Another build under the same version stays this module's own.
  fs.rmSync(installed);
  fs.renameSync(join(staged, 'package'), installed);
}
