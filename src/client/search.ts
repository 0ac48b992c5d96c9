// Finds resources, providers and modules in the indexes of all objects.

import { keyOf } from '../model/objects.ts';
import type { IndexedResource } from '../model/records/resources.ts';
import type { Client } from './client.ts';

export interface Found {
  namespace: string;
  name: string;
  address: string;
  /** The resource's type, or `provider` or `module`. */
  type: string;
  id: string;
  /** If it has one besides its ID. */
  arn?: string;
}

/** Each word has to occur in an entry's address, type, ID or ARN, in any case. */
export async function search(
  client: Pick<Client, 'indexes'>,
  text: string,
  { namespace, limit }: { namespace?: string; limit: number },
): Promise<{ items: Found[]; truncated?: true }> {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  // Most indexes, and most of their lines, lack a word, and are not parsed.
  const inJson = words.map((word) => JSON.stringify(word).slice(1, -1));
  const holds = (parts: string[], whole: string) => {
    const lower = whole.toLowerCase();
    return parts.every((part) => lower.includes(part));
  };
  /** For a moment after a job, an object has two indexes. */
  const found = new Map<string, Found>();
  for await (const { object, lines } of client.indexes(namespace)) {
    for (const line of holds(inJson, lines) ? lines.split('\n') : []) {
      if (!holds(inJson, line)) continue;
      const [address, type, , id, arn = '']: IndexedResource = JSON.parse(line);
      if (!holds(words, [address, type, id, arn].join('\n'))) continue;
      if (found.size >= limit) return { items: sorted(found), truncated: true };
      const item = { ...object, address, type, id: id || arn, arn: id && arn && arn !== id ? arn : undefined };
      found.set(`${keyOf(object)} ${address} ${id}`, item);
    }
  }
  return { items: sorted(found) };
}

const sorted = (found: Map<string, Found>): Found[] =>
  [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
