// The namespaces that a request about many objects covers.
import type { Client, Resource } from '../../../client/client.ts';
import { inParallel } from '../../../client/in-parallel.ts';
import type { ConsoleHome, Right, Visitor } from '../../console-home.ts';
import type { Context } from '../../http.ts';
import { demand, missingRight } from '../access.ts';

export interface Scope {
  /** `undefined` stands for all, as in a client's calls. */
  namespaces: (string | undefined)[];
  /** The namespaces that the visitor may list, and lacks another of the rights in. */
  withheld: string[];
}

async function allowedFor(visitor: Visitor, needs: Right[], only: string | undefined): Promise<Scope> {
  if (!(await missingRight(visitor, needs, { namespace: only }))) return { namespaces: [only], withheld: [] };
  const known = [...new Set((await visitor.reader.list()).map(({ metadata }) => metadata.namespace))].sort();
  const missing = await inParallel(known, (namespace) => missingRight(visitor, ['list', ...needs], { namespace }));
  return {
    namespaces: known.filter((_, index) => !missing[index]),
    withheld: known.filter((_, index) => missing[index] && missing[index] !== 'list'),
  };
}

/** The namespace in the query, which the visitor must have the rights in, or else all that they have them in. */
export async function scopeOf(c: Context, { namespace: only }: ConsoleHome, needs: Right[]): Promise<Scope> {
  const namespace = c.req.query('namespace');
  if (!namespace) return allowedFor(c.var.visitor, needs, only);
  await demand(c.var.visitor, needs, { namespace });
  return { namespaces: only && only !== namespace ? [] : [namespace], withheld: [] };
}

/** A client for one request. Its listings hold nothing from outside the scope, and it lists the objects once. */
export function within(client: Client, { namespaces }: Scope): Client {
  let listing: Promise<Resource[][]> | undefined;
  return {
    ...client,
    async list() {
      listing ??= inParallel(namespaces, client.list);
      return (await listing).flat();
    },
    async *indexes() {
      for (const namespace of namespaces) yield* client.indexes(namespace);
    },
  };
}
