/** Remembers results by key, and drops the least recently used once their weights pass `capacity`. */
export function boundedCache<T>(capacity: number): (key: string, weight: number, compute: () => T) => T {
  const entries = new Map<string, { value: T; weight: number }>();
  let total = 0;
  return (key, weight, compute) => {
    const entry = entries.get(key) ?? { value: compute(), weight };
    if (!entries.delete(key)) total += weight;
    entries.set(key, entry);
    for (const [oldKey, old] of entries) {
      if (total <= capacity) break;
      entries.delete(oldKey);
      total -= old.weight;
    }
    return entry.value;
  };
}
