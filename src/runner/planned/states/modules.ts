// The modules that have `terraform_remote_state` data sources.

import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { installedModules } from '../../../engine/cli/init/data-folder.ts';
import type { EngineName } from '../../../model/inputs/engine.ts';
import type { CodeFile } from '../../../module/rewrite/files.ts';
import { type RemoteStateBlock, remoteStatesIn } from '../../../module/rewrite/remote-states.ts';
import { readCode } from '../folder.ts';

export interface ReadingModule {
  /** Relative to the root module. */
  dir: string;
  /** How the addresses in each call of it begin, without instance keys: `module.a.module.b.`, or nothing. */
  prefixes: string[];
  code: CodeFile[];
  blocks: RemoteStateBlock[];
}

/** It needs the modules that `init` has installed. */
export function readingModules(parser: Parser, root: string, rootCode: CodeFile[], engine: EngineName) {
  const called = installedModules(root).filter(({ Key, Dir }) => Key && existsSync(resolve(root, Dir)));
  const byFolder = new Map<string, ReadingModule>();
  for (const { Key, Dir: dir } of [{ Key: '', Dir: '.' }, ...called]) {
    const folder = realpathSync(resolve(root, dir));
    const prefix = Key.replace(/([^.]+)\.?/g, 'module.$1.');
    const known = byFolder.get(folder);
    if (known) {
      known.prefixes.push(prefix);
      continue;
    }
    const code = Key ? readCode(root, dir, engine) : rootCode;
    byFolder.set(folder, { dir, prefixes: [prefix], code, blocks: remoteStatesIn(parser, code) });
  }
  return [...byFolder.values()].filter(({ blocks }) => blocks.length);
}
