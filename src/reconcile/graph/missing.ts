// What to tell the owner of an object whose dependency does not exist.

import { distance } from 'fastest-levenshtein';
import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { dependenciesOf } from '../../model/spec.ts';

/** What a reader is interested in if any object that is created in the namespace may concern it. */
export const anyNewObjectIn = (namespace: string): string => `New/${namespace}`;

/** How many edits apart two names are, if one may be a misspelling or a part of the other. */
function gapBetween(written: string, name: string): number | undefined {
  const [short = '', long = ''] = [written.toLowerCase(), name].sort((a, b) => a.length - b.length);
  if (short.length >= 3 && long.includes(short)) return long.length - short.length;
  const allowed = long.length < 3 ? 1 : Math.max(2, Math.floor(long.length / 4));
  if (long.length - short.length > allowed) return undefined;
  const gap = distance(short, long);
  return gap <= allowed && gap < long.length ? gap : undefined;
}

/** By a listing of the objects: many may depend on one missing name, and it is compared with all others only once. */
const similar = new WeakMap<ObjectName[], Map<string, string[]>>();

/** The nearest first. Only the two namespaces are searched, so no other tenant's names are given away. */
function similarTo(missing: ObjectName, ownNamespace: string, existing: ObjectName[]): string[] {
  const candidates = existing.flatMap((other) => {
    const isInReach = other.namespace === missing.namespace || other.namespace === ownNamespace;
    const gap = isInReach ? gapBetween(missing.name, other.name) : undefined;
    return gap === undefined ? [] : { key: keyOf(other), gap };
  });
  return candidates.sort((a, b) => a.gap - b.gap || (a.key < b.key ? -1 : 1)).map(({ key }) => key);
}

function nearest(object: Terraform, missing: ObjectName, existing: ObjectName[]): string | undefined {
  const known = similar.get(existing) ?? new Map<string, string[]>();
  const question = `${keyOf(missing)} ${object.namespace}`;
  const candidates = known.get(question) ?? similarTo(missing, object.namespace, existing);
  similar.set(existing, known.set(question, candidates));
  const taken = new Set([object, ...dependenciesOf(object)].map(keyOf));
  return candidates.find((key) => !taken.has(key));
}

export function describeMissing(object: Terraform, missing: ObjectName, existing: ObjectName[]): string {
  const meant = nearest(object, missing, existing);
  const guess = meant ? ` Did you mean ${meant}?` : '';
  return `Dependency ${keyOf(missing)} does not exist.${guess} Correct the name in spec.dependsOn, or create that object.`;
}
