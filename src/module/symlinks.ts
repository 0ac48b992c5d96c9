import { posix } from 'node:path';
import type { SourceView } from '../source/tree.ts';
import { UserError } from '../support/errors.ts';

/** `links` are the symlinks passed, in order. A path that ends up `inside` need not exist. */
export type Resolved = { links: string[] } & (
  | { ends: 'inside'; path: string; kind: 'file' | 'folder' | undefined }
  | { ends: 'outside' | 'loop' }
);

/** As many as Linux follows. */
const maxLinks = 40;

export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

export const folderOf = (path: string): string => posix.dirname(path).replace(/^\.$/, '');

/** From the source's root, which is `''`, down to the folder that holds the path. */
export const foldersAbove = (path: string): string[] =>
  path.split('/').map((_, depth, names) => names.slice(0, depth).join('/'));

/** A view of a real folder would fail on a name that no file can have. */
const isPossibleName = (name: string) => !name.includes('\0') && Buffer.byteLength(name) <= 255;

/** Resolves a path from the source's root as the operating system would: `..` after a symlink leaves its target. */
export function resolve(view: SourceView, path: string): Resolved {
  const links: string[] = [];
  const passed: { path: string; kind: 'file' | 'folder' | undefined }[] = [];
  const current = () => passed.at(-1) ?? { path: '', kind: 'folder' as const };
  const pending = path.split('/').reverse();
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (!passed.pop()) return { ends: 'outside', links };
      continue;
    }
    const next = childOf(current().path, name);
    const kind = current().kind === 'folder' && isPossibleName(name) ? view.kind(next) : undefined;
    if (kind !== 'symlink') {
      passed.push({ path: next, kind });
      continue;
    }
    if (links.push(next) > maxLinks) return { ends: 'loop', links };
    const target = view.read(next).toString('utf8');
    if (target.startsWith('/')) return { ends: 'outside', links };
    for (const part of target.split('/').reverse()) pending.push(part);
  }
  return { ends: 'inside', links, ...current() };
}

/** Whether a symlink resolves inside the source. A dangling one does; a loop does not. */
export const staysInside = (view: SourceView, link: string): boolean => resolve(view, link).ends === 'inside';

/** The symlinks among `paths` must stay inside the source (chains and loops too); throws UserError naming the link. */
export function checkSymlinks(view: SourceView, paths: Iterable<string>): void {
  for (const path of paths) {
    if (view.kind(path) !== 'symlink') continue;
    const { ends } = resolve(view, path);
    if (ends === 'inside') continue;
    const fault = ends === 'loop' ? 'leads into a loop of symlinks' : 'leaves the source';
    throw new UserError(
      `The symlink ${path} ${fault}. Give it a relative target inside the source, or leave it out with a .sourceignore file.`,
    );
  }
}
