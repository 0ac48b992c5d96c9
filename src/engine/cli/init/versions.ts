// The providers and remote modules that `init` has chosen.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../support/hash.ts';
import { hashOfFile } from '../../../support/large/bytes.ts';
import { lockedProviders } from '../../formats/lock-file.ts';

export interface Resolved {
  /** A version number, or a hash of the files. */
  version: string;
  /** Whether resolving it again can give nothing else. */
  pinned: boolean;
  /** What was asked for, hashed since a source may hold credentials. */
  request?: string;
}

/** By name for people: `provider hashicorp/random`, `module network`. */
export type Resolutions = Record<string, Resolved>;

export const providersIn = (lockFile?: string): Resolutions =>
  Object.fromEntries(
    lockedProviders(lockFile).map(({ name, version, constraints }) => [
      `provider ${name}`,
      { version, pinned: constraints.includes(version) },
    ]),
  );

export interface ModuleRecord {
  Key: string;
  Source: string;
  Version?: string;
  Dir: string;
}

/** `known` modules that were not fetched again keep their hash: they may have written into their own folders since. */
export function remoteModulesIn(moduleDir: string, known: Resolutions): Resolutions {
  const list = join(moduleDir, '.terraform', 'modules', 'modules.json');
  const records: ModuleRecord[] = fs.existsSync(list) ? (JSON.parse(fs.readFileSync(list, 'utf8')).Modules ?? []) : [];
  const remote = records.filter(({ Key, Source }) => Key && !/^\.\.?\//.test(Source));
  return Object.fromEntries(
    remote.map(({ Key, Source, Version, Dir }) => {
      const [name, request] = [`module ${Key}`, sha256(`${Source} ${Version}`)];
      if (known[name]?.request === request) return [name, known[name]];
      const version = Version ?? sha256(listing(join(moduleDir, Dir)).join('\n')).slice(0, 16);
      return [name, { version, request, pinned: /[?&]ref=[0-9a-f]{40}\b/.test(Source) }];
    }),
  );
}

function listing(dir: string): string[] {
  const entries = fs.existsSync(dir) ? fs.readdirSync(dir, { withFileTypes: true }) : [];
  return entries
    .filter(({ name }) => name !== '.git')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(dir, entry.name);
      if (entry.isDirectory()) return listing(path).map((line) => `${entry.name}/${line}`);
      return `${entry.name} ${entry.isFile() ? hashOfFile(path) : ''}`;
    });
}
