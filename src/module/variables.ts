// A module's variables, from files in which overrides come last.

import type { VariableType } from '../model/inputs/module.ts';
import type { FileFacts } from './analyse.ts';

/** An override that gives no type keeps the one declared before. */
export function mergedVariables(files: FileFacts[]): Record<string, VariableType> {
  const types = new Map<string, VariableType>();
  for (const [name, type] of files.flatMap((file) => file.variables)) {
    if (type !== 'untyped' || !types.has(name)) types.set(name, type);
  }
  return Object.fromEntries(types);
}

export const ephemeralVariables = (files: FileFacts[]): string[] =>
  [...new Map(files.flatMap((file) => file.ephemeral ?? []))].flatMap(([name, on]) => (on ? name : []));
