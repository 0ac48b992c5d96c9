import pLimit from 'p-limit';
import type { Right, Visitor } from '../console-home.ts';

/** Which namespaces a visitor may list. Each is asked about once. */
export async function visibilityFor(visitor: Visitor, right: Right = 'list') {
  const everywhere = await visitor.may(right, {});
  const answers = new Map<string, boolean>();
  const limit = pLimit(8);
  const mayList = (namespace: string) => limit(() => visitor.may(right, { namespace }));

  return {
    async filter<T>(items: T[], namespaceOf: (item: T) => string): Promise<T[]> {
      if (everywhere) return items;
      const unknown = [...new Set(items.map(namespaceOf))].filter((namespace) => !answers.has(namespace));
      await Promise.all(unknown.map(async (namespace) => answers.set(namespace, await mayList(namespace))));
      return items.filter((item) => answers.get(namespaceOf(item)));
    },
    /** Whether they may still see all that they have been shown. */
    async holds(): Promise<boolean> {
      if (everywhere) return visitor.may(right, {});
      const shown = [...answers].flatMap(([namespace, allowed]) => (allowed ? namespace : []));
      return (await Promise.all(shown.map(mayList))).every(Boolean);
    },
  };
}

export type Visibility = Awaited<ReturnType<typeof visibilityFor>>;
