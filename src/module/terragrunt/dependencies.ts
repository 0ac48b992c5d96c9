// The units that a unit depends on, and what it reads of them.

import type { MockedDependency, UnitInputs } from '../../model/inputs/terragrunt.ts';
import type { Static } from '../static/values.ts';
import { fieldOf, inSource, knownText } from '../static/values.ts';
import type { Expr } from '../syntax/syntax.ts';
import { blocksOf, childrenOf, valuesOf } from '../syntax/syntax.ts';
import type { Config } from './config.ts';
import { chainOf, settingsOf } from './config.ts';
import type { UnitConfig } from './unit.ts';

export interface Dependency {
  /** Absent if it is computed, or outside the source. */
  dir?: string;
  /** It comes from a `dependency` block, and not from `dependencies`. */
  readsOutputs: boolean;
  hasMocks: boolean;
}

const folderAt = ({ dir }: Config, path: Static | undefined) =>
  inSource(dir, path)?.replace(/(^|\/)terragrunt\.hcl(\.json)?$/, '');

/** The `dependency` blocks of a file, merged with those of the files that it includes. */
function blocksIn(config: Config) {
  const blocks = chainOf(config).flatMap(({ root, value }) =>
    blocksOf(root, 'dependency', 1).map(({ labels: [name = ''], body }) => ({ name, block: value(body) })),
  );
  return [...new Set(blocks.map(({ name }) => name))].map((name) => {
    const setting = (field: string) =>
      blocks
        .filter((each) => each.name === name)
        .map(({ block }) => fieldOf(block, field))
        .find((value) => value !== undefined);
    return { name, dir: folderAt(config, setting('config_path')), setting };
  });
}

/** Those of the files that the unit reads with `read_terragrunt_config`. */
function blocksReadBy({ config, reading: { configs } }: UnitConfig) {
  const included = new Set(configs.flatMap(({ includes }) => [...includes.values()]));
  return configs.filter((each) => each !== config && !included.has(each)).flatMap(blocksIn);
}

export function dependenciesOfUnit(unit: UnitConfig): Dependency[] {
  const { config, generated } = unit;
  // A template that is not in the source gets the paths of its dependencies as values.
  if (!config) return (generated?.named ?? []).map((dir) => ({ dir, readsOutputs: true, hasMocks: false }));
  const named = [...blocksIn(config), ...blocksReadBy(unit)]
    .filter(({ dir, setting }) => setting('enabled') !== 'false' && dir !== unit.dir)
    .map(({ dir, setting }) => ({
      dir,
      readsOutputs: setting('skip_outputs') !== 'true',
      hasMocks: setting('mock_outputs') !== undefined,
    }));
  const ordered = settingsOf(config, 'dependencies').flatMap((block) => fieldOf(block, 'paths') ?? []);
  return [...named, ...ordered.map((path) => ({ dir: folderAt(config, path), readsOutputs: false, hasMocks: false }))];
}

/** Only the keys of mocks matter. */
const keysIn = (value: Static, depth = 0): Record<string, unknown> | null =>
  value instanceof Map && depth < 5
    ? Object.fromEntries([...value].map(([key, field]) => [key, keysIn(field(), depth + 1)]))
    : null;

/** The blocks that `terragrunt render` leaves out. A merge strategy that is computed counts as the widest. */
export const unrenderedDependencies = (unit: UnitConfig): MockedDependency[] =>
  blocksReadBy(unit).flatMap(({ name, dir, setting }) => {
    const mocks = keysIn(setting('mock_outputs') ?? new Map());
    const merges = (setting('mock_outputs_merge_with_state') ?? 'false') !== 'false';
    const strategy = setting('mock_outputs_merge_strategy_with_state') ?? (merges ? 'shallow' : 'no_merge');
    return dir === undefined || !mocks ? [] : { name, dir, mocks, strategy: knownText(strategy) ?? 'deep_map_only' };
  });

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
