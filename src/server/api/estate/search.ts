import type { Client } from '../../../client/client.ts';
import { inParallel } from '../../../client/in-parallel.ts';
import { search } from '../../../client/search.ts';
import { sharedAddresses } from '../../../client/shared.ts';
import { keyOf, nameFromKey } from '../../../model/objects.ts';
import { refusal } from '../../http.ts';
import type { SearchReply } from '../schemas.ts';
import { type Scope, within } from './scope.ts';

const limits = { found: 200, text: 500 };

export async function searchResources(client: Client, scope: Scope, text: string): Promise<SearchReply> {
  if (!text.trim() || text.length > limits.text)
    throw refusal(400, `Give q: a part of an address, a type, an ID or a version, of up to ${limits.text} characters.`);
  const { items, truncated } = await search(within(client, scope), text, { limit: limits.found });
  const keys = [...new Set(items.map(keyOf))];
  const shared = new Map(
    await inParallel(keys, async (key) => [key, await sharedAddresses(client, nameFromKey(key))] as const),
  );
  return {
    items: items.map((item) => ({ ...item, sharedWith: shared.get(keyOf(item))?.get(item.address) })),
    truncated,
    withheld: scope.withheld,
  };
}
