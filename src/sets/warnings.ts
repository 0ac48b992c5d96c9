// Mistakes in a set that stop nothing.

import type { SetSpec } from '../model/schema/set.ts';
import type { Listing } from './listing.ts';
import { matches, pathFrom } from './listing.ts';

/** A typing error in an override would drop its settings without a word. */
export function unusedPatterns({ include = [], overrides = [], variants = [] }: SetSpec, listing: Listing): string[] {
  const paths = listing.roots.map(({ dir }) => pathFrom(listing.base, dir));
  const patterns = [
    ...include.map((match, index) => ({ field: `include[${index}]`, match })),
    ...overrides.map(({ match }, index) => ({ field: `overrides[${index}].match`, match })),
    ...variants.map(({ match }, index) => ({ field: `variants[${index}].match`, match })),
  ];
  const isUsed = (pattern: string) => paths.some((path) => matches(pattern, path));
  return patterns.flatMap(({ field, match }) =>
    match === undefined || isUsed(match) || !paths.length
      ? []
      : `spec.${field}: "${match}" matches none of the set's folders.${match.includes('*') ? '' : ' For those below it, add "/**".'}`,
  );
}

/** Each object of a fetched source has a working folder of its own. */
export function unreachableStates({ roots, base, snapshot }: Listing): string[] {
  if (snapshot.origin) return [];
  const owners = new Map(roots.flatMap(({ dir, place, localFile }) => (localFile ? [[place, dir] as const] : [])));
  return roots.flatMap(({ dir, reads }) =>
    reads
      .flatMap(({ place }) => owners.get(place) ?? [])
      .map(
        (owner) =>
          `${pathFrom(base, dir) || '.'}: it reads the local state of ${owner || 'the root folder'}, which works only in a local folder. Give that module a remote backend, or pass its outputs with writeOutputsToSecret.`,
      ),
  );
}
