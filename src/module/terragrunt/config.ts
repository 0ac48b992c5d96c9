// Reads a Terragrunt file without running anything, and notes the files that it reads.

import { posix } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import type { SourceView } from '../../source/tree.ts';
import { configFormat, syntaxOf } from '../analyse.ts';
import { readFile } from '../folder.ts';
import type { Static, Surroundings } from '../static/values.ts';
import {
  absolute,
  HOLE,
  inSource,
  knownText,
  lazyFields,
  leavesSource,
  localsIn,
  ROOT,
  staticValue,
} from '../static/values.ts';
import { folderOf } from '../symlinks.ts';
import type { Block, Expr } from '../syntax/syntax.ts';
import { childrenOf, entriesOf, nameOf, unparsable, valuesOf } from '../syntax/syntax.ts';
import type { FileReads } from './file-functions.ts';
import { fileFunction } from './file-functions.ts';

/** What evaluating a unit reads. */
export interface Reading extends FileReads {
  /** The files that have been evaluated. */
  configs: Config[];
  /** A file that may hold blocks of the unit could not be found or understood. */
  incomplete?: boolean;
  unparsable: Set<string>;
  /** Where it includes a file that is above the source's root, or nowhere. */
  strayInclude?: string;
}

export const newReading = (parser: Parser, view: SourceView): Reading => ({
  parser,
  view,
  files: new Set(),
  folders: new Set(),
  encrypted: new Set(),
  encryptedEndings: new Set(),
  configs: [],
  unparsable: new Set(),
});

export interface Config {
  file: string;
  /** Where its relative paths start: for an included file, that is the folder of the file that includes it. */
  dir: string;
  root: Expr;
  value(expr: Expr): Static;
  /** The files that it includes, by the labels of their blocks. */
  includes: Map<string, Config>;
  /** As `read_terragrunt_config` or an exposed include gives it. */
  fields: Static;
}

/** Where a file is evaluated. */
interface Place {
  /** What `get_terragrunt_dir` gives. */
  dir: string;
  original: string;
  values: Static;
  /** Set in a file that is included. */
  includedFrom?: string;
  /** The configurations that have been read for the unit. */
  read: Map<string, Config | undefined>;
}

const configLimit = 200;

export const openConfig = (reading: Reading, file: string, values: Static = HOLE): Config | undefined =>
  configAt(reading, file, { dir: folderOf(file), original: folderOf(file), values, read: new Map() });

function giveUp(reading: Reading, why: string): undefined {
  reading.unproved ??= why;
  reading.incomplete = true;
}

function configAt(reading: Reading, file: string, place: Place): Config | undefined {
  const key = `${file} ${place.dir}`;
  if (place.read.has(key)) return place.read.get(key);
  if (place.read.size > configLimit)
    return giveUp(reading, `${file}:1 is one of more than ${configLimit} Terragrunt files`);
  place.read.set(key, undefined);
  reading.files.add(file);
  const [found] = readFile(reading.view, file);
  if (!found) return undefined;
  const { root, fault } = syntaxOf(reading.parser, configFormat(file), found.content);
  if (fault) giveUp(reading, `${file}:${fault.line} ${fault.why}`);
  if (fault?.why === unparsable) reading.unparsable.add(file);

  const includes = new Map<string, Config>();
  const exposed = (): Static =>
    includes.get('')?.fields ?? lazyFields([...includes].map(([name, { fields }]) => [name, () => fields]));
  const around: Surroundings = {
    lookUp: (name) =>
      name === 'local' ? locals : name === 'include' ? exposed() : name === 'values' ? place.values : undefined,
    call: (name, args, line) =>
      folderFunction(name, args, place, place.includedFrom === undefined ? includes : folderOf(file)) ??
      fileFunction(name, args, {
        reading,
        file,
        line,
        dir: place.dir,
        read: (path) => configAt(reading, path, { ...place, dir: folderOf(path), includedFrom: undefined })?.fields,
      }),
  };
  const locals = localsIn([root], around);
  const value = (expr: Expr) => staticValue(expr, around);
  const inputs = () => valuesOf(root, 'inputs').map(value)[0] ?? new Map();
  const config = {
    file,
    dir: place.dir,
    root,
    value,
    includes,
    fields: lazyFields([
      ['locals', () => locals],
      ['inputs', inputs],
    ]),
  };
  place.read.set(key, config);
  reading.configs.push(config);

  for (const {
    labels: [name = ''],
    body,
  } of includeBlocks(root)) {
    const [written] = valuesOf(body, 'path').map(value);
    if (leavesSource(place.dir, written)) reading.strayInclude ??= `${file}:${body.line}`;
    const path = inSource(place.dir, written);
    const included = path === undefined ? undefined : configAt(reading, path, { ...place, includedFrom: file });
    if (included) includes.set(name, included);
    else giveUp(reading, `${file}:${body.line} includes a file that is computed or not in the source`);
  }
  return config;
}

/** An `include` block may have no label. */
const includeBlocks = (root: Expr): Block[] =>
  valuesOf(root, 'include').flatMap((body) =>
    valuesOf(body, 'path').length
      ? [{ labels: [''], body }]
      : entriesOf(body).map(({ key, value }) => ({ labels: [nameOf(key) ?? ''], body: value })),
  );

/** `parent` is the folder of the included file that is being read, or else the files that this one includes. */
function folderFunction(
  name: string,
  [label]: Static[],
  { dir, original }: Place,
  parent: string | Map<string, Config>,
): Static | undefined {
  function included(): string {
    if (typeof parent === 'string') return parent;
    const config = parent.get(knownText(label) ?? '') ?? [...parent.values()][0];
    return config ? folderOf(config.file) : dir;
  }
  const between = (from: string, to: string) => posix.relative(absolute(from), absolute(to)) || '.';
  switch (name) {
    case 'get_terragrunt_dir':
      return absolute(dir);
    case 'get_original_terragrunt_dir':
      return absolute(original);
    case 'get_parent_terragrunt_dir':
      return absolute(included());
    case 'get_repo_root':
      return ROOT;
    case 'path_relative_to_include':
      return between(included(), dir);
    case 'path_relative_from_include':
      return between(dir, included());
    case 'get_path_to_repo_root':
      return between(dir, '');
    case 'get_path_from_repo_root':
      return between('', dir);
    default:
      return undefined;
  }
}

/** The file and those that it includes, each before those that it overrides. */
export const chainOf = (config: Config): Config[] => [config, ...[...config.includes.values()].reverse()];

/** The values of a top-level block or attribute, the one that wins first. */
export const settingsOf = (config: Config, name: string): Static[] =>
  chainOf(config).flatMap(({ root, value }) => valuesOf(root, name).map(value));

/** Evaluates every call in every file, so that each file that the unit may read is noted. */
export function evaluateCalls({ configs }: Reading): void {
  // The list grows as further files are read.
  for (const { root, value } of configs) {
    const visit = (expr: Expr): void => {
      if (expr.kind === 'call') value(expr);
      for (const child of childrenOf(expr)) visit(child);
    };
    visit(root);
  }
}
