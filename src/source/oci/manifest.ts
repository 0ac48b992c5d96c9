import * as z from 'zod';
import { UserError } from '../../support/errors.ts';
import { readJson } from '../../support/json.ts';
import { algorithmOf, digestOf, verifyDigest } from '../fetch/digest.ts';
import { quoted } from '../fetch/paths.ts';
import type { Registry } from './registry.ts';

const accept = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');

const descriptor = z.object({
  mediaType: z.string(),
  digest: z.string(),
  size: z.number().optional(),
  annotations: z.record(z.string(), z.string()).nullish(),
  platform: z.object({ os: z.string(), architecture: z.string() }).partial().optional(),
});
const manifestSchema = z.object({ layers: z.array(descriptor).nullish(), manifests: z.array(descriptor).nullish() });

export type Descriptor = z.infer<typeof descriptor>;
export type Manifest = z.infer<typeof manifestSchema> & { digest: string };

/** Reads a manifest by tag or digest. Its `digest` is always that of the bytes received. */
export async function readManifest({ read, repository }: Registry, reference: string): Promise<Manifest> {
  const pinned = reference.includes(':');
  const missing = `${repository.name} has no ${pinned ? 'manifest' : 'tag'} ${reference}. Check url and ref, or push it.`;
  const { body, headers } = await read(`manifests/${reference}`, { accept, missing });
  const claimed = pinned ? reference : headers['docker-content-digest'];
  if (claimed) verifyDigest(body, claimed, `the manifest ${reference}`);
  const manifest = readJson(body, manifestSchema);
  if (!manifest) throw new UserError(`${repository.host} sent no OCI manifest. Check that url names a registry.`);
  return { ...manifest, digest: claimed || digestOf(body) };
}

/** The manifest or index at a path of the API, if there is one, with the `Link` header that may lead to its next page. */
export async function findManifest({ find }: Registry, path: string) {
  const reply = await find(path, { accept });
  const manifest = reply && readJson(reply.body, manifestSchema);
  return manifest && { ...manifest, url: reply.url, link: reply.headers.link };
}

export function checkedDigest({ digest }: Descriptor): string {
  algorithmOf(digest, 'A digest in the manifest', 'Push the artifact again.');
  return digest;
}

/** The digest of the first layer, or of the first of the given type. */
export async function selectLayer(registry: Registry, manifest: Manifest, mediaType?: string): Promise<string> {
  const layers = (await imageOf(registry, manifest)).layers ?? [];
  const layer = layers.find((candidate) => !mediaType || candidate.mediaType === mediaType);
  if (layer) return checkedDigest(layer);
  if (layers.length === 0) throw new UserError('The artifact has no layers. Push one that holds a tar.gz.');
  const types = [...new Set(layers.map((other) => quoted(other.mediaType)))].slice(0, 10).join(', ');
  throw new UserError(`The artifact has no layer of the type ${mediaType}. Set layerSelector.mediaType to: ${types}.`);
}

/** Of an index, Flux takes the entry for linux/amd64, whatever machine it runs on. */
async function imageOf(registry: Registry, manifest: Manifest): Promise<Manifest> {
  if (!manifest.manifests) return manifest;
  const entry = manifest.manifests.find(
    ({ platform }) => !platform || (platform.os === 'linux' && platform.architecture === 'amd64'),
  );
  if (!entry) throw new UserError('The index has no entry for linux/amd64. Choose one of its entries by ref.digest.');
  return readManifest(registry, checkedDigest(entry));
}
