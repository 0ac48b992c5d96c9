// Which objects belong to a rollout, and in which order. It goes by specs and status alone.

import { keyOf, type Terraform } from '../../model/objects.ts';
import { hasVanished } from '../../model/sets.ts';
import { dependenciesOf } from '../../model/spec.ts';

type Linked = Pick<Terraform, 'namespace' | 'name' | 'spec' | 'annotations'>;

/** By key: the objects that name it in `spec.dependsOn`. */
export function dependantsAmong<T extends Linked>(objects: T[]): Map<string, T[]> {
  const found = new Map<string, T[]>();
  for (const object of objects) {
    for (const key of new Set(dependenciesOf(object).map(keyOf))) {
      if (!found.has(key)) found.set(key, []);
      found.get(key)?.push(object);
    }
  }
  return found;
}

/** The groups that `spec.dependsOn` links, in either direction. */
export function groupsAmong<T extends Linked>(objects: T[]): T[][] {
  const byKey = new Map(objects.map((object) => [keyOf(object), object]));
  const dependants = dependantsAmong(objects);
  const placed = new Set<T>();
  return objects.flatMap((first) => {
    if (placed.has(first)) return [];
    // A set's iterator also visits what is added on the way, each once.
    const group = new Set([first]);
    for (const object of group) {
      placed.add(object);
      const above = dependenciesOf(object).flatMap((name) => byKey.get(keyOf(name)) ?? []);
      for (const next of [...above, ...(dependants.get(keyOf(object)) ?? [])]) group.add(next);
    }
    return [objects.filter((object) => group.has(object))];
  });
}

const tearsDown = (object: Linked) => Boolean(object.spec.destroy) || hasVanished(object);

/**
 * Each object after its dependencies, but in a teardown before them. Of those whose turn it is, the one with the
 * highest `priority` is next. The members of a cycle come last.
 */
export function inOrder<T extends Linked>(objects: T[], priority: (object: T) => number = () => 0): T[] {
  const byKey = new Map(objects.map((object) => [keyOf(object), object]));
  const after = new Map(objects.map((object) => [object, new Set<T>()]));
  const waitsFor = new Map(objects.map((object) => [object, new Set<T>()]));
  for (const object of objects) {
    for (const dependency of dependenciesOf(object).flatMap((name) => byKey.get(keyOf(name)) ?? [])) {
      const [first, second] = tearsDown(object) && tearsDown(dependency) ? [object, dependency] : [dependency, object];
      after.get(first)?.add(second);
      waitsFor.get(second)?.add(first);
    }
  }
  const ordered = new Set<T>();
  const due = objects.filter((object) => !waitsFor.get(object)?.size);
  const lastFirst = (a: T, b: T) => priority(a) - priority(b) || (keyOf(a) < keyOf(b) ? 1 : -1);
  for (let next = due.sort(lastFirst).pop(); next; next = due.pop()) {
    ordered.add(next);
    const freed = [...(after.get(next) ?? [])].filter(
      (other) => waitsFor.get(other)?.delete(next) && !waitsFor.get(other)?.size,
    );
    if (freed.length) due.splice(0, due.length, ...[...due, ...freed].sort(lastFirst));
  }
  return [...new Set([...ordered, ...objects])];
}
