// The units that a `terragrunt.stack.hcl` generates. They exist only in a runner, so here each is a view of its template.

import { posix } from 'node:path';
import { stackFile, stackFolder } from '../../model/inputs/terragrunt.ts';
import type { PassedOver } from '../../model/sets.ts';
import type { SourceView } from '../../source/tree.ts';
import { isWithin } from '../../source/tree.ts';
import { readFile } from '../folder.ts';
import type { Static } from '../static/values.ts';
import { fieldOf, HOLE, inSource, knownText, textsIn } from '../static/values.ts';
import { foldersAbove } from '../symlinks.ts';
import { blocksOf } from '../syntax/syntax.ts';
import type { Reading } from './config.ts';
import { evaluateCalls, openConfig } from './config.ts';

export interface StackUnit {
  /** Where it is generated. */
  path: string;
  /** The folder of the outermost stack file. */
  stack: string;
  /** The folder that it is a copy of. Nothing, for a source elsewhere. */
  template?: string;
  values: Static;
  /** The other units of the stack whose paths are among its values. */
  named: string[];
}

export interface Stack {
  units: StackUnit[];
  /** The folders that units and inner stacks are copies of. */
  templates: string[];
  /** What cannot be known without running Terragrunt. */
  unlisted: PassedOver[];
}

const limits = { depth: 10, units: 5000 };

/** A `source` of Terragrunt as a folder in the source. Nothing, if it is remote or not known. */
export function localSource(from: string, source: Static | undefined): string | undefined {
  const text = knownText(source);
  const isRemote = text === undefined || /^[\w+-]+::|^[\w+-]+:\/\/|^[\w.-]+@|^[\w-]+(\.[\w-]+)+\//.test(text);
  return isRemote ? undefined : inSource(from, text.replace(/\?.*/, ''));
}

/** A path in the source, or in a copy, as the path of the file that it stands for. */
export const originalOf = (path: string, copy: string, template: string): string =>
  isWithin(path, copy) ? posix.join('.', template, path.slice(copy.length)).replace(/^\.$/, '') : path;

/** The source with one more folder, which is a copy of another. */
export function withCopy(view: SourceView, copy: string, template: string): SourceView {
  const original = (path: string) => originalOf(path, copy, template);
  return {
    kind: (path) => (path !== copy && isWithin(copy, path) ? 'folder' : view.kind(original(path))),
    list: (path) => (view.kind(original(path)) === 'folder' ? view.list(original(path)) : []),
    read: (path) => view.read(original(path)),
  };
}

export function readStack(reading: Reading, dir: string): Stack {
  const stack: Stack = { units: [], templates: [], unlisted: [] };
  function read(folder: string, template: string, values: Static, depth: number): void {
    const inner = { ...reading, view: withCopy(reading.view, folder, template) };
    const config = openConfig(inner, posix.join(folder, stackFile), values);
    reading.files.add(posix.join(template, stackFile));
    evaluateCalls(inner);
    reading.unproved ??= inner.unproved;
    if (inner.incomplete)
      stack.unlisted.push({ path: folder, reason: `its ${stackFile} cannot be read whole: ${inner.unproved}` });
    for (const kind of ['unit', 'stack']) {
      for (const { labels, body } of config ? blocksOf(config.root, kind, 1) : []) {
        const block = config?.value(body);
        const parent = fieldOf(block, 'no_dot_terragrunt_stack') === 'true' ? folder : posix.join(folder, stackFolder);
        const path = inSource(parent, fieldOf(block, 'path'));
        // A relative source starts at the stack file as it is written, and not at its copy.
        const from = localSource(template, fieldOf(block, 'source'));
        const own = fieldOf(block, 'values') ?? HOLE;
        const passOver = (why: string) =>
          stack.unlisted.push({ path: path ?? folder, reason: `the ${kind} "${labels[0]}" ${why}` });
        if (from !== undefined) stack.templates.push(from);
        if (path === undefined) passOver('has a computed path');
        else if (depth > limits.depth || stack.templates.length > limits.units)
          passOver('is past the limit of nested stacks or units');
        else if (kind === 'unit') stack.units.push({ path, stack: dir, template: from, values: own, named: [] });
        else if (from === undefined) passOver('has a remote source, whose units only Terragrunt can list');
        else read(path, from, own, depth + 1);
      }
    }
  }
  read(dir, dir, HOLE, 0);
  const paths = new Set(stack.units.map(({ path }) => path));
  for (const unit of stack.units)
    unit.named = textsIn([unit.values])
      .flatMap((text) => inSource(unit.path, text) ?? [])
      .filter((path) => path !== unit.path && paths.has(path));
  return stack;
}

/** The unit that a stack file above this path generates there. */
export function stackUnitAt(reading: Reading, path: string): StackUnit | undefined {
  for (const dir of foldersAbove(path)) {
    if (!readFile(reading.view, posix.join(dir, stackFile)).length) continue;
    const unit = readStack(reading, dir).units.find((each) => each.path === path);
    if (unit) return unit;
  }
  return undefined;
}
