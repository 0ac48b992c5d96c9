/** Whether a name is in the list, or starts with what an entry has before its final `*`. */
export const isListedIn = (patterns: string[], name: string): boolean =>
  patterns.some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
