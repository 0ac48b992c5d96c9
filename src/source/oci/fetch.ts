import type { OciRepositorySpec } from '../../model/schema/sources.ts';
import { UserError } from '../../support/errors.ts';
import { downloadArchive } from '../archive/download.ts';
import type { ContentStore } from '../content-store.ts';
import { cachedTree } from '../fetch/cache.ts';
import { connectionOf } from '../fetch/connection.ts';
import { algorithmOf } from '../fetch/digest.ts';
import type { FetchOptions } from '../fetch/options.ts';
import { quoted } from '../fetch/paths.ts';
import { fluxIgnore } from '../flux/exclusions.ts';
import { ignoreTexts, sourceIgnore } from '../ignore.ts';
import type { Fetched, Tree } from '../tree.ts';
import { verifyArtifact } from './cosign/verify.ts';
import { basicCredentials } from './credentials.ts';
import { readManifest, selectLayer } from './manifest.ts';
import { openRegistry, type Registry } from './registry.ts';
import { highestTag, isTag, listTags } from './tags.ts';
import { parseRepository } from './url.ts';

export async function fetchOci(spec: OciRepositorySpec, options: FetchOptions): Promise<Fetched> {
  const { secret, store } = options;
  const { mediaType, operation } = spec.layerSelector ?? {};
  const repository = parseRepository(spec.url, spec.insecure);
  const registry = openRegistry(repository, secret && basicCredentials(secret, repository), connectionOf(options));
  const reference = await resolveRef(registry, spec.ref);
  // Asked even for a digest, so that a login that was revoked stops working.
  const manifest = await readManifest(registry, reference);
  // Before the cache is asked, so that an unchanged artifact is judged by today's keys.
  if (spec.verify) await verifyArtifact(registry, manifest.digest, options.verifySecret ?? {});

  const inputs = ['OCIRepository', manifest.digest, mediaType, operation, spec.ignore];
  const tree = await cachedTree(options, inputs, async () => {
    const layer = await selectLayer(registry, manifest, mediaType);
    const missing = `${repository.name} has lost the layer ${layer}. Push the artifact again.`;
    const files = await downloadArchive(options, layer, `a layer of ${repository.name}`, (limits) =>
      registry.read(`blobs/${layer}`, { missing, ...limits }),
    );
    // Flux hands a copied layer on untouched, and its consumers unpack all of it.
    return operation === 'copy' ? files : withoutIgnored(files, spec.ignore, store);
  });
  return { revision: spec.ref?.digest ? manifest.digest : `${reference}@${manifest.digest}`, tree };
}

async function resolveRef(registry: Registry, ref: OciRepositorySpec['ref'] = {}): Promise<string> {
  if (ref.digest) {
    algorithmOf(ref.digest, 'ref.digest', 'Write it as sha256: and all 64 digits.');
    return ref.digest;
  }
  if (ref.semver) return highestTag(await listTags(registry), ref.semver, ref.semverFilter);
  const tag = ref.tag || 'latest';
  if (isTag(tag)) return tag;
  throw new UserError(`ref.tag ${quoted(tag)} is not a tag. Use up to 128 letters, digits, "_", "." and "-".`);
}

function withoutIgnored(tree: Tree, field: string | undefined, store: ContentStore): Tree {
  const texts = ignoreTexts(tree, store.read);
  const [ignored, isIncidental] = [sourceIgnore(texts, field), fluxIgnore(texts, field)];
  const kept = [...tree].filter(([path, { kind }]) => !ignored(kind === 'folder' ? `${path}/` : path));
  return new Map(
    kept.map(([path, entry]) => [
      path,
      isIncidental(path) ? { ...entry, incidental: true, bulk: store.size(entry.hash) } : entry,
    ]),
  );
}
