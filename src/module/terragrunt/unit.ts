// What a unit's files say of it.

import { posix } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import type { UnitInputs } from '../../model/terragrunt.ts';
import { stackFile, unitFiles } from '../../model/terragrunt.ts';
import type { SourceView } from '../../source/tree.ts';
import { readFile } from '../folder.ts';
import type { Static } from '../static/values.ts';
import { fieldOf, HOLE, inSource } from '../static/values.ts';
import type { Expr } from '../syntax/syntax.ts';
import { blocksOf, childrenOf, valuesOf } from '../syntax/syntax.ts';
import type { Config, Reading } from './config.ts';
import { chainOf, newReading, openConfig, settingsOf } from './config.ts';
import type { StackUnit } from './stacks.ts';
import { localSource, stackUnitAt, withCopy } from './stacks.ts';

export interface UnitConfig {
  dir: string;
  reading: Reading;
  /** Absent for a stack's unit whose template is not in the source. */
  config?: Config;
  generated?: StackUnit;
}

export const unitFileIn = (view: SourceView, dir: string): string | undefined =>
  unitFiles.map((name) => posix.join(dir, name)).find((file) => readFile(view, file).length);

/** Nothing, if the folder is no unit. */
export function readUnit(parser: Parser, view: SourceView, dir: string, known?: StackUnit): UnitConfig | undefined {
  const own = !known && unitFileIn(view, dir);
  const stacks = newReading(parser, view);
  const generated = own ? undefined : (known ?? stackUnitAt(stacks, dir));
  if (!own && !generated) return undefined;
  const { template } = generated ?? {};
  const reading = { ...stacks, configs: [], view: template === undefined ? view : withCopy(view, dir, template) };
  const file = unitFileIn(reading.view, dir);
  const config =
    file === undefined ? undefined : openConfig(reading, file, generated?.values ?? valuesFile(reading, dir));
  if (!config)
    reading.unproved ??= `${posix.join(generated?.stack ?? '', stackFile)}:1 generates it from a source that is not here`;
  return { dir, reading, config, generated };
}

function valuesFile(reading: Reading, dir: string): Static {
  const config = openConfig(reading, posix.join(dir, 'terragrunt.values.hcl'));
  return config ? config.value(config.root) : HOLE;
}

/** A setting inside a block, from the file that wins. */
export const settingOf = ({ config }: UnitConfig, block: string, ...names: string[]): Static | undefined =>
  config &&
  settingsOf(config, block)
    .map((value) => fieldOf(value, ...names))
    .find((value) => value !== undefined);

/** The folder that `terraform.source` names, if that is in the source. */
export const moduleOf = (unit: UnitConfig): string | undefined =>
  localSource(unit.dir, settingOf(unit, 'terraform', 'source'));

export interface Dependency {
  /** Absent if it is computed, or outside the source. */
  dir?: string;
  /** It comes from a `dependency` block, and not from `dependencies`. */
  readsOutputs: boolean;
  hasMocks: boolean;
}

export function dependenciesOfUnit({ dir, config, generated }: UnitConfig): Dependency[] {
  // A template that is not in the source gets the paths of its dependencies as values.
  if (!config) return (generated?.named ?? []).map((path) => ({ dir: path, readsOutputs: true, hasMocks: false }));
  const folder = (path: Static | undefined) => inSource(dir, path)?.replace(/(^|\/)terragrunt\.hcl(\.json)?$/, '');
  const blocks = chainOf(config).flatMap(({ root, value }) =>
    blocksOf(root, 'dependency', 1).map(({ labels, body }) => ({ name: labels[0], block: value(body) })),
  );
  const named = [...new Set(blocks.map(({ name }) => name))].flatMap((name) => {
    const setting = (field: string) =>
      blocks
        .filter((each) => each.name === name)
        .map(({ block }) => fieldOf(block, field))
        .find((value) => value !== undefined);
    if (setting('enabled') === 'false') return [];
    return {
      dir: folder(setting('config_path')),
      readsOutputs: setting('skip_outputs') !== 'true',
      hasMocks: setting('mock_outputs') !== undefined,
    };
  });
  const ordered = settingsOf(config, 'dependencies').flatMap((block) => fieldOf(block, 'paths') ?? []);
  return [...named, ...ordered.map((path) => ({ dir: folder(path), readsOutputs: false, hasMocks: false }))];
}

/** The outputs that the unit's files name, by dependency. Nothing, if it may read any. */
export function outputsRead({ reading, config }: UnitConfig): UnitInputs['reads'] {
  if (!config || reading.incomplete) return undefined;
  const references: string[][] = [];
  const visit = (expr: Expr): void => {
    if (expr.kind === 'reference') references.push(expr.name.split('.'));
    for (const child of childrenOf(expr)) visit(child);
  };
  for (const { root } of reading.configs) visit(root);
  const uses = references
    .filter((names) => names.includes('dependency') && names.length > 1)
    .map((names) => names.slice(names.indexOf('dependency') + 1));
  // Each block has the bare word as its key. Any further one stands for all dependencies.
  const bare = references.filter(([first, second]) => first === 'dependency' && !second).length;
  const blocks = reading.configs.flatMap(({ root }) => valuesOf(root, 'dependency')).length;
  if (bare > blocks || uses.some(([name]) => !name)) return undefined;
  const names = [...new Set(uses.map(([name = '']) => name))];
  return Object.fromEntries(
    names.map((name) => [name, uses.filter(([used]) => used === name).map(([, , output = '*']) => output)]),
  );
}
