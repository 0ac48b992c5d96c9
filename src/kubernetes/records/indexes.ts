// Reads the indexes of resources with the user's own rights, so that a search finds only what that user may see.

import type { ObjectName } from '../../model/objects.ts';
import { UserError } from '../../support/errors.ts';
import { type Api, isStatus } from '../api/api.ts';
import { type DataResource, kinds } from '../api/kinds.ts';
import { labels, ownerNameOf } from '../api/names.ts';
import { dataKey } from './blobs.ts';
import { expand, readChunks } from './chunks.ts';

/** Without a namespace: of all, or of `own` for a user who may not list Secrets everywhere. */
export async function* readIndexes(
  api: Api,
  namespace: string | undefined,
  own: string,
): AsyncGenerator<{ object: ObjectName; lines: string }> {
  try {
    const query = { labelSelector: `${labels.record}=index` };
    for await (const { items } of api.pages<DataResource>(kinds.Secret, namespace, { query })) {
      const contents = await Promise.all((items ?? []).map((secret) => contentOf(api, secret)));
      for (const [index, content] of contents.entries()) {
        const object = items[index] && ownerNameOf(items[index].metadata);
        if (object && content) yield { object, lines: content.toString() };
      }
    }
  } catch (error) {
    if (!isStatus(error, 403)) throw error;
    if (namespace)
      throw new UserError(`Searching takes "list" on secrets in ${namespace}, where the indexes are kept.`);
    yield* readIndexes(api, own, own);
  }
}

/** A large index has several parts, whose names end in their number. The first stands for all. */
async function contentOf(api: Api, { metadata, data }: DataResource): Promise<Buffer | undefined> {
  const [, base, part] = /^(nigari-index-[0-9a-f]{32})-(\d+)$/.exec(metadata.name) ?? [];
  if (part === undefined) return expand(Buffer.from(data?.[dataKey('index')] ?? '', 'base64')).catch(() => undefined);
  if (part !== '0') return undefined;
  const names: string[] = [];
  while (await api.get(kinds.Secret, { namespace: metadata.namespace, name: `${base}-${names.length}` }))
    names.push(`${base}-${names.length}`);
  return readChunks(api, metadata.namespace, names, dataKey('index'));
}
