import { posix } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { lockFile } from '../model/job.ts';
import type { SourceView } from '../source/tree.ts';
import { UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { analyseFile, configFormat, type FileFacts, type Format } from './analyse.ts';
import { configFiles, readFile, type SourceFile } from './folder.ts';
import { addFolder, follow, type Trail } from './footprint.ts';
import { placeHints } from './paths/hinted.ts';
import { type Scope, sourcePath } from './paths/path-text.ts';
import type { Read } from './paths/reads.ts';
import { childOf } from './symlinks.ts';

/** The facts of each module's configuration files, by the module's folder. */
export type Modules = Map<string, FileFacts[]>;

/** Follows the local module calls from the root module, and adds all that they read to the trail. */
export function walkModules(parser: Parser, trail: Trail, root: string): Modules {
  const modules: Modules = new Map();
  // A set's iterator also visits what is added on the way, each once.
  const folders = new Set([root]);
  for (const module of folders) {
    addFolder(trail, module);
    const files = trail.view.kind(module) === 'folder' ? configFiles(trail.view, module) : [];
    const facts = files.map((file) => {
      const found = traceFile(parser, trail, { root, module }, file, configFormat(file.path));
      for (const call of found.localCalls) folders.add(calledFolder(trail, module, file.path, call));
      return found;
    });
    modules.set(module, facts);
  }
  return modules;
}

function calledFolder(trail: Trail, caller: string, file: string, call: FileFacts['localCalls'][number]): string {
  // The engine drops `..` parts as text, and resolves symlinks only then.
  const target = follow(trail, posix.join(caller, call.source));
  if (target.ends === 'inside') return target.path;
  throw new UserError(
    `${file}:${call.line}: module "${call.name}" has the source "${call.source}", which leaves the source. ` +
      'Move that module into the source, or call it by its Git or registry address.',
  );
}

/** Adds what a file reads to the trail, and what the templates among that read in turn. */
export function traceFile(parser: Parser, trail: Trail, scope: Scope, file: SourceFile, format: Format): FileFacts {
  const templates = new Set<string>();
  const trace = (path: string, { reads, doubt, hints, opaque }: FileFacts) => {
    for (const hint of placeHints(hints, scope, path)) trail.hints.push(hint);
    if (doubt) trail.unproved ??= `${path}:${doubt.line} ${doubt.why}`;
    if (doubt && opaque) trail.opaque ??= `${path}:${doubt.line} ${doubt.why}`;
    for (const read of reads) for (const template of addRead(trail, scope, path, read)) templates.add(template);
  };
  const facts = analyseFile(parser, format, file.content);
  trace(file.path, facts);
  if (facts.unparsable) trail.unparsable.add(file.path);
  for (const path of templates) trace(path, analyseFile(parser, 'template', trail.view.read(path)));
  return facts;
}

/** Returns the templates to look into. */
function addRead(trail: Trail, scope: Scope, file: string, read: Read): string[] {
  const written = sourcePath(read.path, scope);
  if (written === undefined) return [];
  if (read.kind === 'mention') {
    trail.mentions.push({ path: written, mustExist: false });
    return [];
  }
  // The two differ when `..` follows a symlink, and not every function cleans its path before it opens it.
  return [...new Set([posix.normalize(written), written])].flatMap((path) => {
    const target = follow(trail, path);
    if (target.ends !== 'inside') {
      trail.unproved ??= `${file}:${read.line} reads a relative path that leaves the source`;
      trail.warnings.add(
        `${file}:${read.line} reads a path outside the source, where nigari has no files. Move them into the source.`,
      );
      return [];
    }
    if (read.kind === 'folder') addFolder(trail, target.path);
    else for (const paths of [trail.files, trail.named]) paths.add(target.path);
    return read.kind === 'template' && target.kind === 'file' ? [target.path] : [];
  });
}

/** `values` stands for what the root's variables are set to. It counts only if `init` evaluates any of them. */
export function initKeyOf(view: SourceView, root: string, modules: Modules, values: string[]): string {
  const files = [...modules.values()].flat();
  const declared = [...modules].map(([folder, facts]) => [
    posix.relative(`/${root}`, `/${folder}`),
    // Blocks keep their order, which decides between overrides.
    facts.flatMap(({ init }) => init.blocks),
    [...new Set(facts.flatMap(({ init }) => init.providers))].sort(),
  ]);
  const lock = readFile(view, childOf(root, lockFile)).map(({ content }) => sha256(content));
  const evaluated = files.some(({ init }) => init.usesValues) ? [values, files.map(({ init }) => init.values)] : [];
  return sha256(JSON.stringify([declared, lock, evaluated]));
}
