// Blobs as Secrets, or as entries of their object's pack. A plan and its readable copies have tofu-controller's names, labels and layout.

import type { Job } from '../../model/job.ts';
import type { BlobKind, BlobRef } from '../../model/records/blobs.ts';
import { sha256 } from '../../support/hash.ts';
import { type Bytes, hashOfParts, partsOf } from '../../support/large/bytes.ts';
import type { Api } from '../api/api.ts';
import { ownedBy } from '../api/kinds.ts';
import { annotations, belongingTo, labelValue, shorten } from '../api/names.ts';
import { compress, readChunks, split, store } from './chunks.ts';
import { addToPack, blobKey, isPackable, packName, packOf } from './packs/pack.ts';

const upstream = 'infra.contrib.fluxcd.io';
const isPlanForm = (kind: BlobKind) => kind === 'plan' || kind === 'human' || kind === 'json';
export const dataKey = (kind: BlobKind) =>
  isPlanForm(kind) ? 'tfplan' : kind === 'rescued' ? 'errored.tfstate.gz' : 'content';

export const resourceKindOf = (kind: BlobKind) => (kind === 'human' ? 'ConfigMap' : 'Secret');

export async function putBlob(
  api: Api,
  { object, inputs }: Job,
  kind: BlobKind,
  content: Bytes,
  planId = '',
): Promise<BlobRef> {
  if (kind === 'rescued') return putRescued(api, object, content.subarray());
  const hash = hashOfParts(partsOf(content));
  const plain = kind === 'human';
  const stored = plain ? content.subarray() : await compress(content);
  if (isPackable(kind) && (await addToPack(api, object, blobKey({ kind, hash }), stored)))
    return { kind, hash, at: [packName(object.uid)] };
  const parts = split(stored, `The ${kind} file`, plain);
  const chunked = parts.length > 1;
  const fullName = kind === 'json' ? `${object.name}.json` : object.name;
  const base = isPlanForm(kind)
    ? shorten(`tfplan-${inputs.workspace.toLowerCase().replace(/[^a-z0-9.-]/g, '-')}-${fullName}`, 249)
    : `nigari-${kind}-${sha256(object.uid + hash).slice(0, 32)}`;
  const own = belongingTo(object, kind);
  const at: string[] = [];

  for (const [index, part] of parts.entries()) {
    const forTools = isPlanForm(kind) && {
      labels: {
        [`${upstream}/plan-name`]: labelValue(fullName),
        [`${upstream}/plan-workspace`]: labelValue(inputs.workspace),
      },
      annotations: {
        ...(plain ? {} : { encoding: 'gzip' }),
        ...(chunked ? { [`${upstream}/plan-chunk`]: String(index) } : {}),
        savedPlan: planId,
        [`${upstream}/plan-full-name`]: fullName,
        [`${upstream}/plan-full-workspace`]: inputs.workspace,
        [`${upstream}/plan-hash`]: chunked ? sha256(part) : hash,
      },
    };
    const name = chunked ? `${base}-${index}` : base;
    await store(api, resourceKindOf(kind), {
      metadata: {
        namespace: object.namespace,
        name,
        labels: { ...own.labels, ...(forTools ? forTools.labels : {}) },
        annotations: { ...own.annotations, [annotations.hash]: hash, ...(forTools ? forTools.annotations : {}) },
        // Deletion in the foreground would collect a destroy plan as soon as it is stored.
        ownerReferences: forTools && !object.deleting ? ownedBy(object) : undefined,
      },
      data: { [dataKey(kind)]: part.toString(plain ? 'utf8' : 'base64') },
    });
    at.push(name);
  }
  return { kind, hash, at };
}

export async function getBlob(api: Api, namespace: string, ref: BlobRef): Promise<Buffer | undefined> {
  const content = await readChunks(api, namespace, ref.at ?? [], packOf(ref) ? blobKey(ref) : dataKey(ref.kind));
  return content && sha256(content) === ref.hash ? content : undefined;
}

/** State that an apply could not save. It carries no label by which nigari collects things, and outlasts its object. */
async function putRescued(api: Api, { namespace, name }: Job['object'], state: Buffer): Promise<BlobRef> {
  const hash = sha256(state);
  const parts = split(await compress(state), 'The state');
  const base = `${shorten(name, 200)}-errored-tfstate-${hash.slice(0, 8)}`;
  const at: string[] = [];
  for (const [index, part] of parts.entries()) {
    const metadata = { namespace, name: parts.length > 1 ? `${base}-${index}` : base };
    await store(api, 'Secret', { metadata, data: { [dataKey('rescued')]: part.toString('base64') } });
    at.push(metadata.name);
  }
  return { kind: 'rescued', hash, at };
}
