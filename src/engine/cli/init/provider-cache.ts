// One copy of each provider for all objects on a machine, or all pods of a namespace.
//
// The engines' own cache is not safe under parallel `init`, and keeps half-written packages after a kill. So each
// `init` gets a private cache of links to finished packages, and what it adds is shared by a rename afterwards.
import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { cp, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode, messageOf, namingFolder } from '../../../support/errors.ts';
import { removeExpired } from '../../../support/files/expired.ts';
import { sha256 } from '../../../support/hash.ts';

/** Packages lie at host/namespace/type/version/platform. */
function packagesIn(dir: string, depth = 5): string[] {
  if (depth === 0) return [''];
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = fs.readdirSync(dir).filter((name) => !name.startsWith('.') && !name.endsWith('.lock'));
  return names.flatMap((name) => packagesIn(join(dir, name), depth - 1).map((rest) => join(name, rest)));
}

/** The `h1:` checksum of lock files: a hash of each file's hash and name. */
async function checksum(dir: string): Promise<string> {
  const names = fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort();
  let listing = '';
  for (const name of names.filter((name) => fs.statSync(join(dir, name)).isFile())) {
    // A provider may have hundreds of megabytes, and `hashOfFile` would hold up the runner's heartbeat and cancellation.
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
  privateDir: string;
  log(line: string): void;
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
export async function keepProviders(cache: ProviderCache, installedDir: string): Promise<void> {
  const { privateDir } = cache;
  for (const name of packagesIn(installedDir)) {
    const cached = join(privateDir, name);
    const installed = join(installedDir, name);
    const stat = fs.lstatSync(cached, { throwIfNoEntry: false });
    if (!stat || !fs.lstatSync(installed).isSymbolicLink()) continue;
    if (stat.isSymbolicLink()) link(fs.realpathSync(cached), installed);
    else await keep(cache, name, installed);
  }
  fs.rmSync(privateDir, { recursive: true, force: true });
}

async function keep({ sharedDir, privateDir, log }: ProviderCache, name: string, installed: string): Promise<void> {
  const [downloaded, entry] = [join(privateDir, name), join(sharedDir, name)];
  const sum = await checksum(downloaded);
  try {
    if (!fs.existsSync(entry)) await share(downloaded, sum, entry, sharedDir);
    if (fs.readFileSync(join(entry, 'checksum'), 'utf8') === sum) return link(join(entry, 'package'), installed);
  } catch (error) {
    log(`Warning: ${name} was not added to the provider cache. ${messageOf(namingFolder(error, sharedDir))}`);
  }
  // Another build under the same version stays this module's own, too.
  fs.rmSync(installed);
  fs.renameSync(downloaded, installed);
}

const dayMs = 24 * 3_600_000;

/** The entry appears whole. If it is not added, the download stays where it was. */
async function share(downloaded: string, sum: string, entry: string, sharedDir: string): Promise<void> {
  const stagingDir = join(sharedDir, '.staging');
  fs.mkdirSync(stagingDir, { recursive: true });
  removeExpired(stagingDir, dayMs);
  const staged = join(stagingDir, randomUUID());
  const stagedPackage = join(staged, 'package');
  try {
    fs.mkdirSync(staged);
    await rename(downloaded, stagedPackage).catch((error: unknown) => {
      // The cache is on another file system.
      if (!hasCode(error, 'EXDEV')) throw error;
      return cp(downloaded, stagedPackage, { recursive: true, verbatimSymlinks: true });
    });
    fs.writeFileSync(join(staged, 'checksum'), sum);
    fs.mkdirSync(dirname(entry), { recursive: true });
    fs.renameSync(staged, entry);
  } catch (error) {
    // Another `init` has shared it first.
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  } finally {
    if (fs.existsSync(stagedPackage) && !fs.existsSync(downloaded)) fs.renameSync(stagedPackage, downloaded);
    fs.rmSync(staged, { recursive: true, force: true });
  }
}
