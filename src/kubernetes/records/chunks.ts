// Content of any size, in Secrets or ConfigMaps of at most 1 MiB.

import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { constants, createGzip, gunzip } from 'node:zlib';
import { UserError } from '../../support/errors.ts';
import { type Bytes, partsOf } from '../../support/large/bytes.ts';
import { type Api, unless } from '../api/api.ts';
import { type DataResource, kinds, type Metadata } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';

const chunkBytes = 2 ** 20;

const storageLimits = { compressedBytes: 64 * 2 ** 20, bytes: 2 ** 30 + 2 ** 27 };

export const compress = (content: Bytes): Promise<Buffer> =>
  pipeline(partsOf(content), createGzip(), (packed: AsyncIterable<Buffer>) => buffer(packed));

/** gzip ends with the size of its content. With room for all of that, zlib has no parts to join in a second copy. */
export async function expand(packed: Buffer): Promise<Buffer> {
  const size = Math.min(packed.readUInt32LE(packed.length - 4), storageLimits.bytes);
  return promisify(gunzip)(packed, { chunkSize: size + constants.Z_MIN_CHUNK, maxOutputLength: storageLimits.bytes });
}

/** `text` moves each cut back to the start of a character. */
export function split(content: Buffer, what: string, text = false): Buffer[] {
  if (content.length > storageLimits.compressedBytes) {
    throw new UserError(
      `${what} takes more than ${storageLimits.compressedBytes / 2 ** 20} MiB, too much to store in the cluster.`,
    );
  }
  const parts: Buffer[] = [];
  for (let start = 0, end = 0; end < content.length || !parts.length; start = end) {
    end = Math.min(start + chunkBytes, content.length);
    while (text && ((content[end] ?? 0) & 0xc0) === 0x80) end -= 1;
    parts.push(content.subarray(start, end));
  }
  return parts;
}

/** Creates the object, or replaces one that is not another Terraform object's. */
export async function store(api: Api, kind: 'Secret' | 'ConfigMap', resource: DataResource): Promise<DataResource> {
  const created = await unless(api.create(kinds[kind], resource), 409);
  if (created) return created;
  const existing = await api.get<DataResource>(kinds[kind], resource.metadata);
  if (!existing) return store(api, kind, resource);
  const [theirs, ours] = [existing, resource].map(({ metadata }) => metadata.annotations?.[annotations.ownerName]);
  if (theirs !== undefined && theirs !== ours)
    throw new UserError(`${kind} ${resource.metadata.name} belongs to the Terraform object ${theirs}.`);
  const owner = ({ metadata }: DataResource) => metadata.labels?.[labels.owner];
  const same = JSON.stringify(existing.data) === JSON.stringify(resource.data) && owner(existing) === owner(resource);
  if (same && existing.metadata.annotations?.savedPlan === resource.metadata.annotations?.savedPlan) return existing;
  const metadata: Metadata = { ...resource.metadata, resourceVersion: existing.metadata.resourceVersion };
  return (await unless(api.replace(kinds[kind], { ...resource, metadata }), 404, 409)) ?? store(api, kind, resource);
}

/** The joined and expanded content of Secrets, or nothing if one is gone or damaged. */
export async function readChunks(
  api: Api,
  namespace: string,
  names: string[],
  key: string,
): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  for (const name of names) {
    const part = (await api.get<DataResource>(kinds.Secret, { namespace, name }))?.data?.[key];
    if (part === undefined) return undefined;
    parts.push(Buffer.from(part, 'base64'));
  }
  return expand(Buffer.concat(parts)).catch(() => undefined);
}
