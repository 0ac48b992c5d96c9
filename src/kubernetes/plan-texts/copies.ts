// Keeps the TerraformPlans equal to the ledgers. It works beside the loop, so that no plan or apply waits for it.

import { keyInId, keyOf, nameFromKey, type ObjectName } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { isStatus, unless } from '../api/api.ts';
import { startInformer } from '../api/informer.ts';
import { kinds } from '../api/kinds.ts';
import { belongingTo, ownerNameOf, storedFor } from '../api/names.ts';
import { servedAs } from '../api/served.ts';
import type { Cluster, ClusterOptions } from '../cluster.ts';
import type { Terraforms } from '../objects/terraforms.ts';
import { compress } from '../records/chunks.ts';
import type { ClusterRecords } from '../records/records.ts';
import { ledgerIn } from '../records/run-resource.ts';
import { copyOf, maxTextBytes, type PlanResource, waitingTexts } from './resource.ts';

/** Returns a function that brings the copies of the objects that have changed up to date. */
export function keepPlanTexts(
  cluster: Cluster,
  terraforms: Terraforms,
  { records, runs }: ClusterRecords,
  { namespace, signal, onError }: Pick<ClusterOptions, 'namespace' | 'signal' | 'onError'>,
): () => Promise<void> {
  const { api } = cluster;
  const changed = new Set<string>();
  cluster.subscribe((id) => {
    if (id.startsWith('Terraform/')) changed.add(keyInId(id));
  });
  // Nothing waits for it to be listed: after an upgrade, the CRD or the right to read it may come later.
  let isServed = false;
  const copies = startInformer<PlanResource>(api, {
    ...{ namespace, signal, onError, metadataOnly: true },
    async kind() {
      const kind = await servedAs(api, kinds.TerraformPlan);
      isServed = Boolean(kind);
      return kind;
    },
    groupsOf({ metadata }) {
      const owner = ownerNameOf(metadata);
      return [owner && storedFor(owner)];
    },
    onChange(now, before) {
      const copy = now ?? before;
      const owner = copy && ownerNameOf(copy.metadata);
      if (owner) changed.add(keyOf(owner));
    },
  });

  async function create(object: ObjectName & { uid: string }, ref: BlobRef): Promise<void> {
    const text = await records.readBlob(object, ref);
    if (!text) return;
    const packed = await compress(text);
    const copy: PlanResource = {
      metadata: { ...copyOf(object, ref), ...belongingTo(object, 'text') },
      spec: { terraform: object.name, text: packed.length > maxTextBytes ? undefined : packed.toString('base64') },
    };
    await unless(api.create(kinds.TerraformPlan, copy), 409);
  }

  async function update(name: ObjectName): Promise<void> {
    const uid = terraforms.own.get(name)?.metadata.uid;
    // Another shard's.
    if (!uid && !terraforms.isLeaving(name)) return;
    if (uid) await cluster.otherShards.load(name);
    const texts = uid ? waitingTexts(ledgerIn(runs.latestOf(name), { uid })) : [];
    const wanted = new Set(texts.map((ref) => copyOf(name, ref).name));
    for (const { metadata } of copies.group(storedFor(name)))
      if (!wanted.has(metadata.name)) await api.remove(kinds.TerraformPlan, metadata);
    for (const ref of texts) if (uid && !copies.get(copyOf(name, ref))) await create({ ...name, uid }, ref);
  }

  return async () => {
    if (!isServed) return;
    for (const key of [...changed]) {
      changed.delete(key);
      await update(nameFromKey(key)).catch((error: unknown) => {
        // A refusal, as by a quota or in a namespace that is being deleted, is tried again at the object's next change.
        if (!isStatus(error, 403, 404)) changed.add(key);
        onError(error);
      });
    }
  };
}
