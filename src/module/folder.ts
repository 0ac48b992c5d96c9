import type { SourceView } from '../source/tree.ts';
import { childOf, resolve } from './symlinks.ts';

export interface SourceFile {
  /** As the engine names it: a symlink keeps its own path. */
  path: string;
  content: Buffer;
}

export function readFile(view: SourceView, path: string): SourceFile[] {
  const target = resolve(view, path);
  return target.ends === 'inside' && target.kind === 'file' ? [{ path, content: view.read(target.path) }] : [];
}

export const isOverride = (name: string) => /(^|_)override\.(tf|tofu)(\.json)?$/.test(name);

/** The names of configuration files among these, each taking precedence over those before it. */
export const configNames = (names: readonly string[]): string[] =>
  names
    .filter((name) => /^[^.].*\.(tf|tofu)(\.json)?$/s.test(name))
    .sort()
    .sort((a, b) => Number(isOverride(a)) - Number(isOverride(b)));

/**
 * A module's configuration files, in that order. Terraform ignores `.tofu` files and OpenTofu ignores a `.tf` file that
 * has a `.tofu` twin; either engine may run, so both count.
 */
export const configFiles = (view: SourceView, folder: string): SourceFile[] =>
  configNames(view.list(folder)).flatMap((name) => readFile(view, childOf(folder, name)));

/** Whether the engine loads a variable file of this name without being asked. */
export const isValueFile = (name: string): boolean => /(^terraform|\.auto)\.tfvars(\.json)?$/.test(name);

export function valueFiles(view: SourceView, folder: string): SourceFile[] {
  return view
    .list(folder)
    .filter(isValueFile)
    .sort()
    .flatMap((name) => readFile(view, childOf(folder, name)));
}
