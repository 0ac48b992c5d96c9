import { posix } from 'node:path';
import { sha256 } from '../model/hash.ts';
import type { SourceView } from '../source/tree.ts';
import { readFile } from './folder.ts';
import { childOf } from './symlinks.ts';
import type { Modules } from './walk.ts';

/** `values` stands for what the root's variables are set to. It counts only if `init` evaluates any of them. */
export function initKeyOf(view: SourceView, root: string, modules: Modules, values: string[]): string {
  const files = [...modules.values()].flat();
  const declared = [...modules].map(([folder, facts]) => [
    posix.relative(`/${root}`, `/${folder}`),
    // Blocks keep their order, which decides between overrides.
    facts.flatMap(({ init }) => init.blocks),
    [...new Set(facts.flatMap(({ init }) => init.providers))].sort(),
  ]);
  const lock = readFile(view, childOf(root, '.terraform.lock.hcl')).map(({ content }) => sha256(content));
  const evaluated = files.some(({ init }) => init.usesValues) ? [values, files.map(({ init }) => init.values)] : [];
  return sha256(JSON.stringify([declared, lock, evaluated]));
}
