// Most blobs and logs take a few hundred bytes, so those of one object share a Secret, its pack. Runners add blobs to
// it. The controller adds the logs of ended jobs, and takes out what no record names (repack.ts).

import type { ObjectName } from '../../../model/objects.ts';
import type { BlobKind, BlobRef } from '../../../model/records/blobs.ts';
import { sha256 } from '../../../support/hash.ts';
import { type Api, unless } from '../../api/api.ts';
import { type DataResource, kinds } from '../../api/kinds.ts';
import { belongingTo } from '../../api/names.ts';

/** In base64. Each write sends the whole pack to etcd, and a job's parallel writes must not take it past 1 MiB. */
export const packLimits = { entry: 48 * 1024, total: 512 * 1024 };

/** Other tools read the plan and its copies, a search lists indexes, and state has to be found without its records. */
const keptApart: BlobKind[] = ['plan', 'human', 'json', 'index', 'snapshot', 'rescued'];
export const isPackable = (kind: BlobKind): boolean => !keptApart.includes(kind);

const prefix = 'nigari-pack-';

/** By uid, so that a restored pack never meets one that the restored object has already made. */
export const packName = (uid: string): string => prefix + sha256(uid).slice(0, 32);

export const blobKey = ({ kind, hash }: BlobRef): string => `${kind}.${hash}`;

/** The pack that holds the blob, unless that has Secrets of its own. */
export const packOf = ({ kind, at = [] }: BlobRef): string | undefined =>
  isPackable(kind) ? at.find((name) => name.startsWith(prefix)) : undefined;

export const sizeOf = (data: Record<string, string> = {}): number =>
  Object.values(data).reduce((sum, entry) => sum + entry.length, 0);

export const newPack = (object: ObjectName & { uid: string }, data: Record<string, string>): DataResource => ({
  metadata: { namespace: object.namespace, name: packName(object.uid), ...belongingTo(object, 'pack') },
  data,
});

/** Returns whether the pack has the entry now. It may have no room. */
export async function addToPack(
  api: Api,
  object: ObjectName & { uid: string },
  key: string,
  compressed: Buffer,
): Promise<boolean> {
  if (compressed.length / 0.75 > packLimits.entry) return false;
  const entry = compressed.toString('base64');
  const fresh = newPack(object, { [key]: entry });
  for (;;) {
    const pack = await api.get<DataResource>(kinds.Secret, fresh.metadata);
    if (pack?.data?.[key] === entry) return true;
    if (sizeOf(pack?.data) + entry.length > packLimits.total) return false;
    const written = pack
      ? await unless(api.patch(kinds.Secret, fresh.metadata, { data: fresh.data }), 404, 409)
      : await unless(api.create(kinds.Secret, fresh), 409);
    if (written) return true;
  }
}
