import type { Pinned } from '../snapshot.ts';

/** The revisions of included sources, and of those that they include. The two lists have the same order. */
export function revisionsByName(names: string[], included: Omit<Pinned, 'digest'>[]): Pinned['includedRevisions'] {
  const entries = names.flatMap((name, index) => {
    const source = included[index];
    return source ? [...Object.entries(source.includedRevisions ?? {}), [name, source.revision] as const] : [];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}
