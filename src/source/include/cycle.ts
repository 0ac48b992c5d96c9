import type { SourceDefinition } from '../../model/schema/sources.ts';

/** The names of the GitRepositories that a source includes. They are in its own namespace. */
export const includedNames = (source: SourceDefinition | undefined): string[] =>
  source?.kind === 'GitRepository' ? (source.spec.include ?? []).map(({ repository }) => repository.name) : [];

/** A message about a cycle that the includes of `start` run into, if they do. */
export function includeCycle(start: string, includesOf: (name: string) => string[]): string | undefined {
  const cleared = new Set<string>();
  const path = [{ name: start, left: [...includesOf(start)] }];
  for (let last = path.at(-1); last; last = path.at(-1)) {
    const name = last.left.shift();
    const at = path.findIndex((step) => step.name === name);
    if (name === undefined) {
      cleared.add(last.name);
      path.pop();
    } else if (at >= 0) {
      const names = [...path.slice(at).map((step) => step.name), name];
      return `spec.include forms a cycle: ${names.join(' -> ')}. Remove one of these links.`;
    } else if (!cleared.has(name)) {
      path.push({ name, left: [...includesOf(name)] });
    }
  }
  return undefined;
}
