// Lays the specs of a template, a folder, a variant and overrides over each other.

import type { MemberSpec } from '../model/schema/set.ts';
import { UserError } from '../support/errors.ts';
import { canonicalJson, isRecord } from '../support/json.ts';

/** Lists whose entries are told apart by name. Any other list is replaced whole. */
const namedLists = ['vars', 'env', 'hooks', 'dependsOn', 'rules'];

const keyOfEntry = (entry: unknown) =>
  isRecord(entry) ? canonicalJson([entry.name, entry.namespace, entry.stage]) : '';

function merged(under: unknown, over: unknown, field: string): unknown {
  if (Array.isArray(under) && Array.isArray(over) && namedLists.includes(field))
    return [...new Map([...under, ...over].map((entry) => [keyOfEntry(entry), entry])).values()];
  if (!isRecord(under) || !isRecord(over)) return over ?? under;
  const fields = [...new Set([...Object.keys(under), ...Object.keys(over)])];
  // Inside `values`, a list may have any of those names.
  const inner = (name: string) => (field === 'values' ? field : name);
  return Object.fromEntries(fields.map((name) => [name, merged(under[name], over[name], inner(name))]));
}

/** Later ones win. */
export const mergeSpecs = (...specs: (MemberSpec | undefined)[]): MemberSpec =>
  specs.reduce<MemberSpec>((under, over = {}) => merged(under, over, '') as MemberSpec, {});

export type Placeholders = Record<'name' | 'path' | 'variant', string>;

/** Puts in `{{name}}`, `{{path}}` and `{{variant}}`. A folder's name may land in HCL or a command, so it has to be plain. */
export function filledIn<T>(value: T, placeholders: Placeholders): T {
  function fill(item: unknown): unknown {
    if (Array.isArray(item)) return item.map(fill);
    if (isRecord(item)) return Object.fromEntries(Object.entries(item).map(([key, inner]) => [key, fill(inner)]));
    if (typeof item !== 'string') return item;
    return item.replace(/(?<!\$)\{\{\s*(name|path|variant)\s*\}\}/g, (_, name: keyof Placeholders) => {
      if (/^(?!-)[\w./-]*$/.test(placeholders[name])) return placeholders[name];
      throw new UserError('{{path}} takes only letters, digits, "_", "-", "." and "/". Rename the folder.');
    });
  }
  return fill(value) as T;
}
