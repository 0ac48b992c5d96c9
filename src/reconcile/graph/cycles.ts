import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { dependenciesOf } from '../../model/spec.ts';

const namedMembers = 20;

/** For one of its members, the cycle starts and ends with that one, and the cure names that one's own entry. */
export function describeCycle(members: string[], key: string): string {
  const start = Math.max(members.indexOf(key), 0);
  const named = [
    ...members.slice(start, start + namedMembers),
    ...members.slice(0, Math.min(start, namedMembers)),
  ].slice(0, namedMembers);
  const more = members.length > named.length ? [`${members.length - named.length} more`] : [];
  const [first, second = first] = named;
  const cure = `Remove one of these links, such as ${second} from spec.dependsOn of ${first}.`;
  return `spec.dependsOn forms a cycle: ${[...named, ...more, first].join(' -> ')}. ${cure}`;
}

/** The part of a path that a step back to `key` closes. */
export function cycleIn(path: ReadonlySet<string>, key: string): string[] {
  const keys = [...path];
  return keys.slice(keys.indexOf(key));
}

/** Returns a function that finds a cycle which an object is in or depends on. Each object is visited once in all. */
export function cycleFinder(get: (name: ObjectName) => Terraform | undefined) {
  const found = new Map<string, string[] | undefined>();
  const path = new Set<string>();
  return async function find(name: ObjectName): Promise<string[] | undefined> {
    const key = keyOf(name);
    if (path.has(key)) return cycleIn(path, key);
    if (found.has(key)) return found.get(key);
    // Waiting unwinds the stack, which a long chain would overflow.
    const object = await get(name);
    let cycle: string[] | undefined;
    path.add(key);
    for (const next of object ? dependenciesOf(object) : []) cycle ??= await find(next);
    path.delete(key);
    found.set(key, cycle);
    return cycle;
  };
}
