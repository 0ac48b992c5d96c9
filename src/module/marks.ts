// The outputs that a root module's code makes sensitive for certain. The engine finds the rest when it plans.

import { argumentByBlock, type Expr, isTrue } from './syntax/syntax.ts';

/** What one file says, by name. A block that does not set an argument has no entry for it. */
export interface Marks {
  outputs: [string, boolean][];
  variables: [string, boolean][];
  /** The variables whose marks an output's value takes on. */
  passedOn: [string, string[]][];
}

/** A function or a condition may drop a mark, so only plain references, strings and collections are followed. */
function variablesIn(expr: Expr): string[] {
  switch (expr.kind) {
    case 'reference':
      return /^var\.([\w-]+)/.exec(expr.name)?.slice(1) ?? [];
    case 'template':
      return expr.parts.flatMap((part) => (typeof part === 'string' ? [] : variablesIn(part)));
    case 'tuple':
      return expr.items.flatMap(variablesIn);
    case 'object':
      return expr.entries.flatMap(({ value }) => variablesIn(value));
    default:
      return [];
  }
}

export const marksOf = (root: Expr): Marks => ({
  outputs: argumentByBlock(root, 'output', 'sensitive', isTrue),
  variables: argumentByBlock(root, 'variable', 'sensitive', isTrue),
  passedOn: argumentByBlock(root, 'output', 'value', variablesIn),
});

/** Later files override earlier ones. */
export function sensitiveOutputsAmong(files: { marks?: Marks }[]): string[] | undefined {
  const all = files.flatMap(({ marks }) => marks ?? []);
  const variables = new Map(all.flatMap((marks) => marks.variables));
  const marked = [...new Map(all.flatMap((marks) => marks.outputs))].filter(([, isOn]) => isOn);
  const derived = [...new Map(all.flatMap((marks) => marks.passedOn))].filter(([, used]) =>
    used.some((name) => variables.get(name)),
  );
  const names = [...new Set([...marked, ...derived].map(([name]) => name))];
  return names.length ? names.sort() : undefined;
}
