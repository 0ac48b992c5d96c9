import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { BucketSpec } from '../../model/schema/sources.ts';
import { hasCode, UserError } from '../../support/errors.ts';
import type { ContentStore } from '../content-store.ts';
import { readCacheFile, writeCacheFile } from '../fetch/cache.ts';
import { connectionOf } from '../fetch/connection.ts';
import { digestOf } from '../fetch/digest.ts';
import type { FetchOptions } from '../fetch/options.ts';
import { pathFault, quoted, refuseClashes } from '../fetch/paths.ts';
import { sourceIgnore } from '../ignore.ts';
import { type Entry, type Fetched, sizeGuard, sourceLimits } from '../tree.ts';
import { type BucketClient, type ListedObject, openBucket, parseEndpoint } from './client.ts';
import { bucketFailure } from './failure.ts';

const parallelDownloads = 16;
const cacheFile = 'objects.json';
const stored = z.object({ key: z.string(), etag: z.string(), hash: z.string() });
const cacheSchema = z.object({ bucket: z.string(), objects: z.array(stored) });

type StoredObject = z.infer<typeof stored>;

export async function fetchBucket(spec: BucketSpec, options: FetchOptions): Promise<Fetched> {
  const endpoint = parseEndpoint(spec);
  setMaxListeners(4 * parallelDownloads, options.signal);
  try {
    const client = await openBucket(spec, endpoint, options.secret, connectionOf(options));
    const listed = await listWanted(client, spec);
    const objects = await storeObjects(client, listed, `${endpoint.href}${spec.bucketName}`, options);
    const tree = new Map<string, Entry>(objects.map(({ key, hash }) => [key, { kind: 'file', hash }]));
    // Flux leaves this one out of the artifact and of the revision.
    const rules = tree.get(ignoreFile);
    if (rules) tree.set(ignoreFile, { ...rules, incidental: true });
    return { revision: revisionOf(objects.filter(({ key }) => key !== ignoreFile)), tree };
  } catch (error) {
    throw bucketFailure(error, spec, endpoint, Boolean(options.secret));
  }
}

/** As in Flux: the digest of one line for each object, with its key and ETag, in the byte order of the keys. */
export function revisionOf(objects: { key: string; etag: string }[]): string {
  const lines = objects.map(({ key, etag }) => ({ order: Buffer.from(key), line: `${key} ${etag}\n` }));
  lines.sort((a, b) => Buffer.compare(a.order, b.order));
  return digestOf(lines.map(({ line }) => line).join(''));
}

async function listWanted(client: BucketClient, spec: BucketSpec): Promise<ListedObject[]> {
  const ignored = await bucketIgnore(client, spec.ignore);
  const guard = sizeGuard();
  const fix = 'Rename the object, or leave it out with ignore or prefix.';
  const wanted = new Map<string, ListedObject>();
  for await (const object of client.list(spec.prefix ?? '')) {
    const { key } = object;
    if (key.endsWith('/') || ignored(key)) continue;
    const fault = pathFault(key);
    if (fault) throw new UserError(`The key ${quoted(key)} ${fault}. ${fix}`);
    guard(key, object.bytes);
    wanted.set(key, object);
  }
  refuseClashes(wanted.keys(), wanted, fix);
  return [...wanted.values()];
}

const changedMeanwhile = (key: string, how: string) =>
  new UserError(`${quoted(key)} was ${how} during the fetch. The next fetch will see the bucket as it is.`);

/** A larger object is read in ranges, so that it is never held whole. */
const rangeBytes = 8 * 2 ** 20;

async function download(client: BucketClient, store: ContentStore, { key, bytes }: ListedObject) {
  const first = bytes > rangeBytes ? await client.read(key, [0, rangeBytes]) : undefined;
  // A server may ignore the range. Without an ETag, nothing would show that all ranges are of one version.
  if (!first?.etag || first.content.length !== rangeBytes || !(first.size <= sourceLimits.fileBytes)) {
    const { etag, content } = first && first.content.length > rangeBytes ? first : await client.read(key);
    return { etag, hash: store.put(content) };
  }
  const { add, finish } = store.begin();
  add(first.content);
  for (let start = rangeBytes; start < first.size; start += rangeBytes) {
    const length = Math.min(rangeBytes, first.size - start);
    const part = await client.read(key, [start, length]);
    if (part.etag !== first.etag || part.content.length !== length) throw changedMeanwhile(key, 'changed');
    add(part.content);
  }
  return { etag: first.etag, hash: finish() };
}

async function storeObjects(
  client: BucketClient,
  listed: ListedObject[],
  bucket: string,
  { cacheDir, store }: FetchOptions,
): Promise<StoredObject[]> {
  const last = readCacheFile(cacheDir, cacheFile, cacheSchema);
  const known = new Map((last?.bucket === bucket ? last.objects : []).map((object) => [object.key, object]));
  // The sizes in the listing are only what the server claims.
  const guard = sizeGuard();
  let downloaded = false;

  async function storeObject({ key, etag, bytes }: ListedObject): Promise<StoredObject> {
    const before = known.get(key);
    if (etag && before?.etag === etag && store.has(before.hash)) {
      guard(key, bytes);
      return before;
    }
    const object = await download(client, store, { key, etag, bytes }).catch((error: unknown) => {
      throw hasCode(error, 'NoSuchKey') ? changedMeanwhile(key, 'deleted') : error;
    });
    guard(key, store.size(object.hash));
    const result = { key, etag: object.etag || etag, hash: object.hash };
    known.set(key, result);
    downloaded = true;
    return result;
  }

  const limit = pLimit(parallelDownloads);
  try {
    return await Promise.all(listed.map((object) => limit(storeObject, object)));
  } finally {
    limit.clearQueue();
    // Saved after a failure too, so that a bucket too large for one timeout is fetched in several.
    if (downloaded)
      writeCacheFile(cacheDir, cacheFile, { bucket, objects: listed.flatMap(({ key }) => known.get(key) ?? []) });
  }
}

const ignoreFile = '.sourceignore';

/** As in Flux, a bucket keeps even a `.git` folder. */
const keepAll = '!*';

/** Whether a key is left out. As in Flux, only the `.sourceignore` at the root counts, whatever the prefix. */
async function bucketIgnore(client: BucketClient, field?: string): Promise<(key: string) => boolean> {
  const text = await client.read(ignoreFile).then(
    ({ content }) => new TextDecoder().decode(content),
    (error: unknown) => {
      if (hasCode(error, 'NoSuchKey')) return '';
      throw error;
    },
  );
  return sourceIgnore(new Map([[ignoreFile, `${keepAll}\n${text}`]]), field);
}
