// Terragrunt's functions that read files or run programs.

import { posix } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import type { SourceView } from '../../source/tree.ts';
import { analyseFile } from '../analyse.ts';
import { readFile } from '../folder.ts';
import type { Static } from '../static/values.ts';
import { absolute, HOLE, inSource, knownText, ROOT, unknownFrom } from '../static/values.ts';
import { resolve as resolveInSource } from '../symlinks.ts';

/** What they read. Paths are in the source, and need not exist. */
export interface FileReads {
  parser: Parser;
  view: SourceView;
  files: Set<string>;
  folders: Set<string>;
  encrypted: Set<string>;
  /** The known endings of computed paths that are decrypted. */
  encryptedEndings: Set<string>;
  /** It reads a Terragrunt file whose path is computed. */
  readsUnknown?: boolean;
  /** Why the files that are read cannot be proved. */
  unproved?: string;
}

interface Site {
  reading: FileReads;
  file: string;
  line: number;
  /** What `get_terragrunt_dir` gives. */
  dir: string;
  /** Evaluates another Terragrunt file. */
  read(path: string): Static | undefined;
}

const readers = /^(file\w*|templatefile|read_terragrunt_config|read_tfvars_file|sops_decrypt_file|mark_as_read)$/;

const endingOf = (path: Static | undefined): string => {
  const last = String(path).split(HOLE).at(-1) ?? '';
  return /^[\w./-]*$/.test(last) ? posix.basename(last) : '';
};

export function fileFunction(name: string, args: Static[], site: Site): Static | undefined {
  const { reading, file, line, dir } = site;
  function doubt(why: string): Static {
    reading.unproved ??= `${file}:${line} ${why}`;
    return HOLE;
  }
  if (name === 'run_cmd' || name === 'mark_glob_as_read') return doubt(`calls ${name}(), which may read any file`);
  if (name === 'find_in_parent_folders') return findAbove(args, site) ?? doubt(`calls ${name}() with a computed name`);
  if (!readers.test(name)) return undefined;
  const written = knownText(args[0]);
  if (written === undefined) {
    if (name === 'sops_decrypt_file') reading.encryptedEndings.add(endingOf(args[0]));
    if (name === 'read_terragrunt_config') reading.readsUnknown = true;
    return doubt(`calls ${name}() with a computed path`);
  }
  // Some functions start a relative path at the unit, and others at the file that calls them.
  const paths = [dir, posix.dirname(file)].flatMap((from) => inSource(from, written) ?? []);
  for (const path of paths) (name === 'fileset' ? reading.folders : reading.files).add(path);
  const [found] = paths.flatMap((path) => readFile(reading.view, path));
  if (name === 'fileset' && /\.\.|\uE021/.test(String(args[1])))
    return doubt('calls fileset() with a pattern that may leave its folder');
  if (!found) return name === 'read_terragrunt_config' ? (args[1] ?? HOLE) : HOLE;
  if (name === 'read_terragrunt_config') return site.read(found.path) ?? HOLE;
  if (name === 'sops_decrypt_file') reading.encrypted.add(found.path);
  if (name !== 'templatefile') return HOLE;
  const template = analyseFile(reading.parser, 'template', found.content);
  return template.reads.length || template.doubt
    ? doubt('has a template that may read other files')
    : unknownFrom(args.slice(1));
}

/** The places where it finds nothing count too, since a file may be added there. */
function findAbove([wanted = 'terragrunt.hcl', fallback]: Static[], { reading, dir }: Site): Static | undefined {
  const name = knownText(wanted);
  if (name === undefined) return undefined;
  const parts = dir.split('/').filter(Boolean);
  for (let depth = parts.length - 1; depth >= 0; depth--) {
    const path = inSource(parts.slice(0, depth).join('/'), name);
    const target = path === undefined ? undefined : resolveInSource(reading.view, path);
    if (path === undefined || target?.ends !== 'inside') continue;
    if (target.kind !== 'folder') reading.files.add(path);
    if (target.kind) return absolute(path);
  }
  return fallback ?? `${ROOT}/../${name}`;
}
