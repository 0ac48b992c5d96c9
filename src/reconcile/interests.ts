/** Which Terraform objects have read which other objects, and so have to hear when those change. */
export function createInterests() {
  const readers = new Map<string, Set<string>>();
  const reads = new Map<string, Set<string>>();
  const addTo = (index: typeof reads, key: string, value: string) =>
    index.set(key, (index.get(key) ?? new Set<string>()).add(value));

  return {
    add(key: string, id: string): void {
      addTo(readers, id, key);
      addTo(reads, key, id);
    },
    clear(key: string): void {
      for (const id of reads.get(key) ?? []) {
        const keys = readers.get(id);
        if (keys?.delete(key) && !keys.size) readers.delete(id);
      }
      reads.delete(key);
    },
    readersOf: (id: string): string[] => [...(readers.get(id) ?? [])],
  };
}
