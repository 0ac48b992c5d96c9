// The runs that wait for the archive, as Secrets in the controller's own namespace. There they outlast their object's
// namespace, and its runners cannot alter them.
import type { Spool } from '../../archive/delivery.ts';
import { bucketIn } from '../../archive/location.ts';
import { sha256 } from '../../support/hash.ts';
import { type Api, metadataOnly, unless } from '../api/api.ts';
import { type DataResource, type KubeObject, kinds } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';
import { compress, readChunks, split } from './chunks.ts';

const nameOf = (id: string, part: number) => `nigari-archive-${sha256(id).slice(0, 32)}${part ? `-${part}` : ''}`;

export function createSpool(api: Api, namespace: string, shard: string, location: string): Spool {
  // Two controllers with the same path may have different volumes, and two servers may have a bucket of one name.
  const host = bucketIn(location) ? process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL : shard;
  const archive = sha256(`${host ?? ''} ${location}`).slice(0, 16);

  async function partsOf(id: string): Promise<string[]> {
    const head = await api.get<KubeObject>(kinds.Secret, { namespace, name: nameOf(id, 0) });
    const length = Number(head?.metadata.annotations?.[annotations.chunks] ?? 0);
    return Array.from({ length }, (_, part) => nameOf(id, part));
  }

  return {
    async put(entry) {
      const { id } = entry.record;
      if ((await partsOf(id)).length) return;
      const parts = split(await compress(Buffer.from(JSON.stringify(entry))), 'The copy for the archive');
      // The first part goes last, since it is what makes the entry count.
      for (const [index, part] of [...parts.entries()].reverse()) {
        const name = { namespace, name: nameOf(id, index) };
        const secret: DataResource = {
          metadata: {
            ...name,
            labels: { [labels.record]: 'archive', [labels.shard]: shard, [labels.archive]: archive },
            annotations: index ? {} : { [annotations.apply]: id, [annotations.chunks]: String(parts.length) },
          },
          data: { content: part.toString('base64') },
        };
        // An attempt that was cut short may have left a part with other content.
        if (index) await api.remove(kinds.Secret, name);
        await unless(api.create(kinds.Secret, secret), 409);
      }
    },

    /** Its own, whichever archive they were meant for, and those that any other shard has left for this bucket. */
    async ids() {
      const all = await api.list<KubeObject>(kinds.Secret, namespace, `${labels.record}=archive`, metadataOnly(true));
      return all.flatMap(({ metadata: { labels: own = {}, annotations: noted = {} } }) =>
        own[labels.shard] === shard || own[labels.archive] === archive ? (noted[annotations.apply] ?? []) : [],
      );
    },

    async read(id) {
      const names = await partsOf(id);
      const content = names.length ? await readChunks(api, namespace, names, 'content') : undefined;
      return content && JSON.parse(content.toString());
    },

    async remove(id) {
      for (const name of await partsOf(id)) await api.remove(kinds.Secret, { namespace, name });
    },
  };
}
