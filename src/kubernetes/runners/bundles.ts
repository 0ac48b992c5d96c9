// Source trees as Secrets. Flux's network policies keep runners from reaching source-controller, and runners listen on
// no port, so files reach them through the API server: once for each revision and namespace.
import { posix } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { Failure } from '../../model/problem.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { messageOf } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { type DataResource, kinds } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';
import { compress, readChunks, split, store } from '../records/chunks.ts';

export const bundleName = (digest: string, chunk = 0): string => `nigari-source-${digest.slice(0, 32)}-${chunk}`;

const contentsOf = (content: ContentStore, digest: string) => [
  digest,
  ...new Set([...content.readTree(digest).values()].map(({ hash }) => hash)),
];

/** The patterns that would save the most, such as `*.png (80 MiB)`. */
function largestKinds(content: ContentStore, digest: string): string {
  const sizes = new Map<string, number>();
  for (const [path, { hash }] of content.readTree(digest)) {
    const pattern = posix.extname(path) ? `*${posix.extname(path)}` : posix.basename(path);
    sizes.set(pattern, (sizes.get(pattern) ?? 0) + content.size(hash));
  }
  const largest = [...sizes].sort(([, a], [, b]) => b - a).slice(0, 3);
  return largest.map(([pattern, bytes]) => `${pattern} (${Math.ceil(bytes / 2 ** 20)} MiB)`).join(', ');
}

export async function putBundle(
  api: Api,
  namespace: string,
  content: ContentStore,
  digest: string,
): Promise<DataResource[]> {
  const files = Object.fromEntries(contentsOf(content, digest).map((hash) => [hash, content.read(hash)]));
  // A fixed time makes equal trees give equal bytes, so two writers cannot mix their parts.
  const archive = await compress(Buffer.from(zipSync(files, { level: 0, mtime: new Date(2000, 0, 1) })));
  let parts: Buffer[];
  try {
    parts = split(archive, 'The source');
  } catch (error) {
    throw new Failure(
      'ArtifactFailed',
      `${messageOf(error)} Leave files out with the source's spec.ignore. The most room goes to ${largestKinds(content, digest)}.`,
    );
  }
  const stored: DataResource[] = [];
  // The first part goes last: where it is, all are.
  for (const [index, part] of [...parts.entries()].reverse()) {
    const metadata = {
      namespace,
      name: bundleName(digest, index),
      labels: { [labels.record]: 'source' },
      annotations: { [annotations.hash]: digest, [annotations.chunks]: String(parts.length) },
    };
    stored.push(await store(api, 'Secret', { metadata, data: { content: part.toString('base64') } }));
  }
  return stored;
}

/** Brings a tree into a runner's store, and returns whether it is all there. Only hashes are trusted. */
export async function getBundle(api: Api, namespace: string, content: ContentStore, digest: string): Promise<boolean> {
  const complete = () => content.has(digest) && contentsOf(content, digest).every(content.has);
  if (complete()) return true;
  const first = await api.get<DataResource>(kinds.Secret, { namespace, name: bundleName(digest) });
  const count = Math.min(Number(first?.metadata.annotations?.[annotations.chunks]) || 0, 100);
  const names = Array.from({ length: count }, (_, index) => bundleName(digest, index));
  const archive = count ? await readChunks(api, namespace, names, 'content') : undefined;
  for (const file of Object.values(archive ? unzipSync(archive) : {})) content.put(file);
  if (complete()) return true;
  // With its first part gone, the controller stores it again.
  if (first) await api.remove(kinds.Secret, first.metadata);
  return false;
}
