/** Objects by the names of their groups. Most groups have one member, which is kept without a Set around it. */
export function createGroups<T extends object>() {
  const groups = new Map<string, T | Set<T>>();
  return {
    add(name: string, member: T): void {
      const group = groups.get(name);
      if (group instanceof Set) group.add(member);
      else groups.set(name, group && group !== member ? new Set([group, member]) : member);
    },
    remove(name: string, member: T): void {
      const group = groups.get(name);
      if (group instanceof Set ? group.delete(member) && !group.size : group === member) groups.delete(name);
    },
    members(name: string): T[] {
      const group = groups.get(name);
      return group instanceof Set ? [...group] : group ? [group] : [];
    },
  };
}
