// Gives root variables values with unknown parts. Each passes through a generated module with the variable's own
// declaration, so that the engine still converts it to its type, fills in optional attributes and marks it.

import type { Parser } from 'web-tree-sitter';
import { installedModules, modulesList } from '../../engine/cli/init/data-folder.ts';
import type { PartlyKnown } from '../../model/inputs/planned.ts';
import type { CodeFile } from '../../module/rewrite/files.ts';
import { type DetachedVariable, detachVariables, variableLocal } from '../../module/rewrite/variables.ts';
import { canonicalJson, isRecord, parseJson } from '../../support/json.ts';
import { block, expressionOf, unknownValue } from './expressions.ts';
import { generatedDir } from './folder.ts';

const moduleName = 'nigari_planned';

export interface UnknownVariables {
  /** The root module's files. */
  code: CodeFile[];
  generated: CodeFile[];
  /** Those that the module declares. */
  variables: DetachedVariable[];
}

export function withUnknownVariables(
  parser: Parser,
  code: CodeFile[],
  values: Record<string, PartlyKnown>,
  given: Map<string, unknown>,
): UnknownVariables {
  const { files, variables } = detachVariables(parser, code, Object.keys(values));
  if (!variables.length) return { code, generated: [], variables };
  const each = (entry: (name: string) => [string, string]) => variables.map(({ name }) => entry(name));
  const literals = variables.map((variable): [string, string] => [
    `nigari_given_${variable.name}`,
    plannedValue(variable, values[variable.name], given.get(variable.name)),
  ]);
  const call = block(`module "${moduleName}"`, [
    ['source', `"./${generatedDir}"`],
    ...each((name) => [name, `local.nigari_given_${name}`]),
  ]);
  const results = each((name) => [variableLocal(name), `module.${moduleName}.${name}`]);
  const generated = [
    // An error quotes the lines that it is about, and none is about these.
    { path: 'nigari_planned_values.tf', text: block('locals', literals) },
    { path: 'nigari_planned_variables.tf', text: call + block('locals', results) },
    { path: `${generatedDir}/nigari_variables.tf`, text: variables.map(passedThrough).join('') },
  ];
  return { code: files, generated, variables };
}

/** A structure in the environment is JSON text, which the engine parses only for a variable of a structured type. */
function plannedValue(
  { settings: { type = 'string' } }: DetachedVariable,
  known: PartlyKnown | undefined,
  given: unknown,
) {
  if (!known || (typeof given === 'string' && type === 'string')) return unknownValue;
  return expressionOf(parseJson(known.value), known.unknown);
}

function passedThrough({ name, settings }: DetachedVariable): string {
  const kept = (...names: string[]) => Object.entries(settings).filter(([setting]) => names.includes(setting));
  return (
    block(`variable "${name}"`, kept('type', 'nullable', 'sensitive', 'ephemeral')) +
    block(`output "${name}"`, [['value', `var.${name}`], ...kept('sensitive', 'ephemeral')])
  );
}

/** All that `get` would do for a local module. That command would also need the arguments of `init`. */
export function withGeneratedModule(root: string): CodeFile {
  const others = installedModules(root).filter(({ Key }) => Key !== moduleName);
  const own = { Key: moduleName, Source: `./${generatedDir}`, Dir: generatedDir };
  return { path: modulesList(root), text: JSON.stringify({ Modules: [...others, own] }) };
}

/** The variables for which a plan had another value than the job's, since a variable file takes precedence. */
export function overridden(shown: unknown, variables: DetachedVariable[], given: Map<string, unknown>): string[] {
  const used = isRecord(shown) && isRecord(shown.variables) ? shown.variables : {};
  return variables.flatMap(({ name, settings }) => {
    const entry = used[name];
    if (settings.ephemeral === 'true' || !given.has(name) || !isRecord(entry)) return [];
    return canonicalJson(entry.value) === canonicalJson(given.get(name)) ? [] : name;
  });
}
