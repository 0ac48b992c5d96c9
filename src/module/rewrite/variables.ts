// The engine takes no unknown value for a root variable. So the module is made to read a local value instead, and the
// variable loses the type and the validations that would refuse its stand-in.

import type { Parser } from 'web-tree-sitter';
import { Deferred } from '../../model/inputs/planned.ts';
import { type CodeFile, type Edit, edited, isJson } from './files.ts';
import { inJson, jsonMentions, labelsInJson } from './json.ts';
import { type Block, isWithin, outlineOf, toLocal } from './outline.ts';

export interface DetachedVariable {
  name: string;
  /** The arguments of its block as they were written, with those of override files. */
  settings: Record<string, string>;
  isRead: boolean;
}

export const variableLocal = (name: string) => `nigari_var_${name}`;

/** `files` are in the order of their precedence. A name that they do not declare is ignored. */
export function detachVariables(
  parser: Parser,
  files: CodeFile[],
  names: string[],
): { files: CodeFile[]; variables: DetachedVariable[] } {
  const concerned = files.filter(({ text }) => names.some((name) => text.includes(name)));
  const outlines = new Map(concerned.filter((file) => !isJson(file)).map((file) => [file, outlineOf(parser, file)]));
  const declares = ({ type, labels: [name = ''] }: Block) => type === 'variable' && names.includes(name);
  const variables = declaredIn([...outlines.values()].flatMap(({ blocks }) => blocks.filter(declares)));
  for (const file of concerned.filter(isJson)) refuseJson(file, names, variables);

  const rewritten = files.map((file) => {
    const { blocks = [], references = [] } = outlines.get(file) ?? {};
    const removals = blocks.filter(declares).flatMap(constraintsOf);
    const replacements = references.flatMap((reference) => {
      const [root, second] = reference.steps;
      const variable = root?.name === 'var' && variables.find(({ name }) => name === second?.name);
      if (!variable || removals.some((removal) => isWithin(removal, reference.start))) return [];
      variable.isRead = true;
      return toLocal(file, reference, 2, variableLocal(variable.name));
    });
    return edited(file, [...removals, ...replacements]);
  });
  return { files: rewritten, variables };
}

function declaredIn(blocks: Block[]): DetachedVariable[] {
  const found = new Map<string, Record<string, string>>();
  for (const { labels, attributes } of blocks) {
    const [name = ''] = labels;
    const own = attributes.map((attribute) => [attribute.name, attribute.expression]);
    found.set(name, { ...found.get(name), ...Object.fromEntries(own) });
  }
  return [...found].map(([name, settings]) => {
    if (settings.const === 'true') throw new Deferred(`var.${name} is a constant, and is not known until the apply.`);
    return { name, settings, isRead: false };
  });
}

const constraintsOf = ({ attributes, blocks }: Block): Edit[] =>
  [...attributes.filter(({ name }) => name === 'type'), ...blocks].map(({ start, end }) => ({ start, end, text: '' }));

function refuseJson(file: CodeFile, names: string[], variables: DetachedVariable[]): void {
  const declared = labelsInJson(file, 'variable', 1).flat();
  const used =
    declared.find((name) => names.includes(name)) ??
    variables.find(({ name }) => jsonMentions(file, `var.${name}`))?.name;
  if (used !== undefined) throw inJson(file, `var.${used}`);
}
