// What a unit's files say of it.

import { posix } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { stackFile, unitFiles } from '../../model/inputs/terragrunt.ts';
import type { SourceView } from '../../source/tree.ts';
import { readFile } from '../folder.ts';
import type { Static } from '../static/values.ts';
import { fieldOf, HOLE } from '../static/values.ts';
import type { Config, Reading } from './config.ts';
import { evaluateCalls, newReading, openConfig, settingsOf } from './config.ts';
import type { StackUnit } from './stacks.ts';
import { localSource, stackUnitAt, withCopy } from './stacks.ts';

export interface UnitConfig {
  dir: string;
  reading: Reading;
  /** Absent for a stack's unit whose template is not in the source. */
  config?: Config;
  generated?: StackUnit;
}

const unitFileIn = (view: SourceView, dir: string): string | undefined =>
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
  evaluateCalls(reading);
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
