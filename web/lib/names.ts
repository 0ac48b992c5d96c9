// Shortens names so that they can still be told apart.

/** Words with the separator after them. A long one is split, so that part of it can go. */
const partsOf = (name: string): string[] => name.match(/[^-._]{1,12}[-._]?|[-._]/g) ?? [];

/** For each name, the positions of the parts at which it first differs from some other name. */
function forksOf(names: string[][]): Set<number>[] {
  const following = new Map<string, Set<string>>();
  const prefixes = names.map((parts) => parts.map((_, index) => parts.slice(0, index).join('')));
  for (const [which, parts] of names.entries()) {
    for (const [index, part] of parts.entries()) {
      const prefix = prefixes[which]?.[index] ?? '';
      following.set(prefix, (following.get(prefix) ?? new Set<string>()).add(part));
    }
  }
  const isFork = (prefix: string) => (following.get(prefix)?.size ?? 0) > 1;
  return prefixes.map((own) => new Set(own.flatMap((prefix, index) => (isFork(prefix) ? index : []))));
}

const withOnly = (parts: string[], kept: Set<number>) =>
  parts.map((part, index) => (kept.has(index) ? part : index === 0 || kept.has(index - 1) ? '…' : '')).join('');

function shorten(parts: string[], forks: Set<number>, room: number): string {
  const kept = new Set([...forks, parts.length - 1]);
  for (const index of parts.keys()) {
    if (withOnly(parts, new Set([...kept, index])).length > room) break;
    kept.add(index);
  }
  return withOnly(parts, kept);
}

/** Each name in about `room` characters. The parts in which names differ stay, even if they need more. */
export function shortNames(given: string[], room: number): Map<string, string> {
  const names = [...new Set(given)];
  if (names.every((name) => name.length <= room)) return new Map(names.map((name) => [name, name]));
  const parts = names.map(partsOf);
  const forks = forksOf(parts);
  const short = names.map((name, index) =>
    name.length <= room ? name : shorten(parts[index] ?? [], forks[index] ?? new Set(), room),
  );
  const uses = new Map<string, number>();
  for (const text of short) uses.set(text, (uses.get(text) ?? 0) + 1);
  return new Map(
    names.map((name, index) => [name, uses.get(short[index] ?? '') === 1 ? (short[index] ?? name) : name]),
  );
}
