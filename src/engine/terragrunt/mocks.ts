// Tells whether a plan used `mock_outputs`. Terragrunt warns when it uses all of a dependency's mocks, but says nothing
// when it merges some into the real outputs.

import { relative, resolve } from 'node:path';
import type { UnitInputs } from '../../model/terragrunt.ts';
import { isRecord } from '../../support/json.ts';

/** A `dependency` block as `terragrunt render` gives it. */
export interface RenderedDependency {
  config_path?: string;
  mock_outputs?: Record<string, unknown> | null;
  mock_outputs_allowed_terraform_commands?: string[] | null;
  mock_outputs_merge_strategy_with_state?: string | null;
  mock_outputs_merge_with_state?: boolean | null;
}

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

interface Evidence {
  unitDir: string;
  dependencies: Record<string, RenderedDependency>;
  reads: UnitInputs['reads'];
  outputsOf(unitDir: string): Record<string, unknown> | undefined;
  /** Terragrunt's own, from the plan. */
  warnings: string[];
}

/** Says which mocks the plan used, if any. */
export function mocksUsed({ unitDir, dependencies, reads, outputsOf, warnings }: Evidence): string | undefined {
  const folderOf = (path = '') => resolve(unitDir, path).replace(/\/terragrunt\.hcl(\.json)?$/, '');
  const used = Object.entries(dependencies).flatMap(([name, block]) => {
    const isRead = (output: string) => !reads || reads[name]?.some((read) => read === '*' || read === output);
    const mocked = mockedOutputs(block, outputsOf(folderOf(block.config_path))).filter(isRead);
    return mocked.length ? `dependency "${name}" (${mocked.slice(0, 5).join(', ')})` : [];
  });
  // A `dependency` block in a file that the unit reads with `read_terragrunt_config` is not rendered.
  const rendered = Object.values(dependencies).map(({ config_path }) => folderOf(config_path));
  const others = warnings.flatMap((warning) => {
    const [, target, reader = ''] =
      /^Config (.+) is a dependency of (.+) that has no outputs, but mock/.exec(warning) ?? [];
    const isAnotherUnits = folderOf(reader) !== unitDir && outputsOf(folderOf(reader)) !== undefined;
    return target && !isAnotherUnits && !rendered.includes(folderOf(target)) ? relative(unitDir, folderOf(target)) : [];
  });
  const all = [...new Set([...used, ...others])];
  if (!all.length) return undefined;
  return `It used the mock_outputs of ${all.slice(0, 5).join(' and ')}, and is made again once the real outputs exist.`;
}
