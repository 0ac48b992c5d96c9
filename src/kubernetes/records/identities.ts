// Which objects have a resource in common, as their ledgers have it.

import { keyOf, type ObjectName } from '../../model/objects.ts';
import { unpackIdentities } from '../../plan/ownership/identity.ts';

export function createIdentities() {
  /** By namespace and identity. Nearly all have one holder, which is then kept without a list. */
  const holders = new Map<string, Map<number, string | string[]>>();
  const held = new Map<string, string>();

  function overlapping({ namespace, name }: ObjectName): ObjectName[] {
    const names = unpackIdentities(held.get(keyOf({ namespace, name }))).flatMap(
      (identity) => holders.get(namespace)?.get(identity) ?? [],
    );
    return [...new Set(names)].flatMap((other) => (other === name ? [] : { namespace, name: other }));
  }

  return {
    overlapping,

    /** It returns those that have shared a resource with the object, or do now, if anything has changed. */
    set(object: ObjectName, packed = ''): ObjectName[] {
      const { namespace, name } = object;
      const old = held.get(keyOf(object)) ?? '';
      if (old === packed) return [];
      const before = overlapping(object);
      const known = holders.get(namespace) ?? new Map<number, string | string[]>();
      function change(identities: string, added: string[]): void {
        for (const identity of unpackIdentities(identities)) {
          const names = [...[known.get(identity) ?? []].flat().filter((other) => other !== name), ...added];
          if (names.length) known.set(identity, names.length > 1 ? names : (names[0] ?? ''));
          else known.delete(identity);
        }
      }
      change(old, []);
      change(packed, [name]);
      if (known.size) holders.set(namespace, known);
      else holders.delete(namespace);
      if (packed) held.set(keyOf(object), packed);
      else held.delete(keyOf(object));
      return [...before, ...overlapping(object)];
    },
  };
}
