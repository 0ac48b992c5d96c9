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
  const groups: T[][] = [];
  const groupOf = new Map<T, T[]>();
  for (const first of objects) {
    if (groupOf.has(first)) continue;
    const group: T[] = [];
    groups.push(group);
    // A set's iterator also visits what is added on the way, each once.
    const linked = new Set([first]);
    for (const object of linked) {
      groupOf.set(object, group);
      const above = dependenciesOf(object).flatMap((name) => byKey.get(keyOf(name)) ?? []);
      for (const next of [...above, ...(dependants.get(keyOf(object)) ?? [])]) linked.add(next);
    }
  }
  // Each group keeps the order in which its objects were given.
  for (const object of objects) groupOf.get(object)?.push(object);
  return groups;
}

const tearsDown = (object: Linked) => Boolean(object.spec.destroy) || hasVanished(object);

/** Each object after its dependencies. Of those whose turn it is, the one with the highest `priority` is next. */
function dependenciesFirst<T extends Linked>(objects: T[], priority: (object: T) => number): T[] {
  const keys = new Set(objects.map(keyOf));
  const dependants = dependantsAmong(objects);
  const waitsFor = new Map(
    objects.map((object) => [
      object,
      new Set(
        dependenciesOf(object)
          .map(keyOf)
          .filter((key) => keys.has(key)),
      ),
    ]),
  );
  const lastFirst = (a: T, b: T) => priority(a) - priority(b) || (keyOf(a) < keyOf(b) ? 1 : -1);
  const ordered = new Set<T>();
  let due = objects.filter((object) => !waitsFor.get(object)?.size).sort(lastFirst);
  for (let next = due.pop(); next; next = due.pop()) {
    ordered.add(next);
    const key = keyOf(next);
    const freed = (dependants.get(key) ?? []).filter(
      (other) => waitsFor.get(other)?.delete(key) && !waitsFor.get(other)?.size,
    );
    if (freed.length) due = [...due, ...freed].sort(lastFirst);
  }
  // The members of a cycle come last.
  return [...new Set([...ordered, ...objects])];
}

/** The order of the applies: what a teardown waits for, the teardown from its last dependant on, and then the rest. */
export function inOrder<T extends Linked>(objects: T[], priority: (object: T) => number = () => 0): T[] {
  const forward = dependenciesFirst(objects, priority);
  const teardown = forward.filter(tearsDown).reverse();
  const above = new Set(teardown.map(keyOf));
  for (const object of forward.toReversed())
    if (above.has(keyOf(object))) for (const name of dependenciesOf(object)) above.add(keyOf(name));
  const others = forward.filter((object) => !tearsDown(object));
  return [
    ...others.filter((object) => above.has(keyOf(object))),
    ...teardown,
    ...others.filter((object) => !above.has(keyOf(object))),
  ];
}
