// What a folder's Terraform code says about its place among the others.

import type { Parser } from 'web-tree-sitter';
import type { SourceView } from '../../source/tree.ts';
import { configFormat, syntaxOf } from '../analyse.ts';
import { backendsOf } from '../backend.ts';
import { localSourceOf } from '../declarations.ts';
import { configFiles } from '../folder.ts';
import { statePlace } from '../static/state-place.ts';
import type { Static, Surroundings } from '../static/values.ts';
import { absolute, fieldOf, inSource, knownText, lazyFields, localsIn, staticValue } from '../static/values.ts';
import { folderOf, resolve as resolveInSource } from '../symlinks.ts';
import { blocksOf, valuesOf } from '../syntax/syntax.ts';

export interface StateRead {
  place: string;
  /** Absent if it is the reader's own. */
  workspace?: string;
}

export interface ModuleCode {
  /** The folders of the local modules that it calls. */
  calls: string[];
  /** The folders in which its files really are, where those are symlinks. */
  linksTo: string[];
  backend?: { type: string; config: Static };
  configuresProvider: boolean;
  /** Its `terraform_remote_state` blocks, for a root module that runs in the folder `root`. */
  reads(root: string): StateRead[];
}

/** Most files have none of these, and need no parsing. */
const telling = /\b(module|backend|cloud|provider|terraform_remote_state)\b/;
const ownWorkspace = '\uE022';

export function readModuleCode(parser: Parser, view: SourceView, dir: string): ModuleCode | undefined {
  const files = configFiles(view, dir);
  if (!files.length) return undefined;
  const readsState = files.some(({ content }) => content.includes('terraform_remote_state'));
  const roots = files
    .filter(({ content }) => readsState || telling.test(content.toString()))
    .map(({ path, content }) => syntaxOf(parser, configFormat(path), content).root);
  const blocks = (type: string, labels: number) => roots.flatMap((root) => blocksOf(root, type, labels));

  function surroundings(root: string): Surroundings {
    const paths = lazyFields([
      ['module', () => absolute(dir)],
      ['root', () => absolute(root)],
      ['cwd', () => absolute(root)],
    ]);
    const terraform = lazyFields([['workspace', () => ownWorkspace]]);
    const around: Surroundings = {
      lookUp: (name) =>
        name === 'local' ? locals : name === 'path' ? paths : name === 'terraform' ? terraform : undefined,
    };
    const locals = localsIn(roots, around);
    return around;
  }

  const backend = roots.flatMap(backendsOf).at(-1);
  return {
    calls: blocks('module', 1)
      .flatMap(({ body }) => valuesOf(body, 'source'))
      .flatMap((expr) => realFolder(view, inSource(dir, localSourceOf(expr)))),
    linksTo: files.flatMap(({ path }) => (view.kind(path) === 'symlink' ? realFolder(view, path) : [])),
    backend: backend && { type: backend.type, config: staticValue(backend.body, surroundings(dir)) },
    configuresProvider: blocks('provider', 1).length > 0,
    reads: (root) =>
      blocks('data', 2)
        .filter(({ labels }) => labels[0] === 'terraform_remote_state')
        .flatMap(({ body }) => {
          const block = staticValue(body, surroundings(root));
          const place = statePlace(knownText(fieldOf(block, 'backend')) ?? '', fieldOf(block, 'config'), root);
          const workspace = knownText(fieldOf(block, 'workspace') ?? 'default');
          return place && workspace ? { place, workspace: workspace === ownWorkspace ? undefined : workspace } : [];
        }),
  };
}

/** The folder that a path leads to, or that holds the file which it leads to. */
function realFolder(view: SourceView, path: string | undefined): string[] {
  const target = path === undefined ? undefined : resolveInSource(view, path);
  if (target?.ends !== 'inside') return [];
  return [target.kind === 'file' ? folderOf(target.path) : target.path];
}
