// Tells whether a plan used `mock_outputs`. Terragrunt warns when it uses all of a dependency's mocks, but says nothing
// when it merges some into the real outputs.

import { join, relative, resolve } from 'node:path';
import type { UnitInputs } from '../../model/inputs/terragrunt.ts';
import { isRecord } from '../../support/json.ts';

/** A `dependency` block as `terragrunt render` gives it. */
export interface RenderedDependency {
  config_path?: string;
  mock_outputs?: Record<string, unknown> | null;
  mock_outputs_allowed_terraform_commands?: string[] | null;
  mock_outputs_merge_strategy_with_state?: string | null;
  mock_outputs_merge_with_state?: boolean | null;
}

export const dependencyFolder = (unitDir: string, configPath = ''): string =>
  resolve(unitDir, configPath).replace(/\/terragrunt\.hcl(\.json)?$/, '');

/** Whether a deep merge would add something to `real`. */
const adds = (mock: unknown, real: unknown): boolean =>
  real === undefined ||
  (isRecord(mock) && isRecord(real) && Object.entries(mock).some(([key, item]) => adds(item, real[key])));

/** The names of the outputs that come from mocks. `real` is absent if Terragrunt has not read the dependency's state. */
export function mockedOutputs(block: RenderedDependency, real: Record<string, unknown> | undefined): string[] {
  const mocks = Object.entries(block.mock_outputs ?? {});
  if (!real) return mocks.map(([name]) => name);
  const allowed = block.mock_outputs_allowed_terraform_commands;
  if (allowed?.length && !allowed.includes('plan')) return [];
  const strategy =
    block.mock_outputs_merge_strategy_with_state ?? (block.mock_outputs_merge_with_state ? 'shallow' : 'no_merge');
  if (strategy === 'no_merge' && Object.keys(real).length) return [];
  const isMocked = ([name, mock]: [string, unknown]) =>
    !Object.hasOwn(real, name) || (strategy.startsWith('deep') && adds(mock, real[name]));
  return mocks.filter(isMocked).map(([name]) => name);
}

interface Evidence extends Pick<UnitInputs, 'reads' | 'unrendered'> {
  workDir: string;
  unitDir: string;
  dependencies: Record<string, RenderedDependency>;
  /** The real outputs that Terragrunt has read, by the dependency's folder. */
  outputs: ReadonlyMap<string, Record<string, unknown>>;
  /** Terragrunt's own, from the plan. */
  warnings: string[];
}

const described = (name: string, outputs: string[]) =>
  outputs.length ? `dependency "${name}" (${outputs.slice(0, 5).join(', ')})` : [];

/** Says which mocks the plan used, if any. */
export function mocksUsed(evidence: Evidence): string | undefined {
  const { workDir, unitDir, dependencies, unrendered = [], reads, outputs, warnings } = evidence;
  const folderOf = (path?: string) => dependencyFolder(unitDir, path);
  const blocks = [
    ...Object.entries(dependencies),
    ...unrendered.map(({ name, dir, mocks, strategy }): [string, RenderedDependency] => [
      name,
      { config_path: join(workDir, dir), mock_outputs: mocks, mock_outputs_merge_strategy_with_state: strategy },
    ]),
  ];
  const ofBlocks = blocks.flatMap(([name, block]) => {
    const isRead = (output: string) => !reads || reads[name]?.some((read) => read === '*' || read === output);
    return described(name, mockedOutputs(block, outputs.get(folderOf(block.config_path))).filter(isRead));
  });

  // A block in a file whose path is computed is not known. An output that no dependency really has is then a mock.
  const folders = blocks.map(([, { config_path }]) => folderOf(config_path));
  const isMock = (output: string) =>
    output !== '*' && ![...outputs.values()].some((real) => Object.hasOwn(real, output));
  const unreal = Object.entries(reads ?? {})
    .filter(([name]) => !blocks.some(([known]) => known === name))
    .flatMap(([name, read]) => described(name, read.filter(isMock)));
  const warned = warnings.flatMap((warning) => {
    const [, target, reader = ''] =
      /^Config (.+) is a dependency of (.+) that has no outputs, but mock/.exec(warning) ?? [];
    const isAnotherUnits = folderOf(reader) !== unitDir && outputs.has(folderOf(reader));
    return target && !isAnotherUnits && !folders.includes(folderOf(target)) ? relative(unitDir, folderOf(target)) : [];
  });

  const all = [...new Set([...ofBlocks, ...(warned.length ? warned : unreal)])];
  if (!all.length) return undefined;
  return `It used the mock_outputs of ${all.slice(0, 5).join(' and ')}, and is made again once the real outputs exist.`;
}
