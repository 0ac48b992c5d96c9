// An OCIRepository's `verify`. As in Flux, a key is enough: no transparency log is asked.
import { UserError } from '../../../support/errors.ts';
import { verifyDigest } from '../../fetch/digest.ts';
import { checkedDigest, type Descriptor, findManifest } from '../manifest.ts';
import type { Registry } from '../registry.ts';
import { nextPage } from '../tags.ts';
import { bundledSignatures, cosignKeysIn, isMadeBy, type Signature, taggedSignature } from './formats.ts';

const signatureAnnotation = 'dev.cosignproject.cosign/signature';
const bundleType = 'application/vnd.dev.sigstore.bundle';
/** Of the layers under the signature tag, and of the referrers. */
const maxCandidates = 100;
const maxLayerBytes = 2 ** 20;

/** Throws unless one of the Secret's keys has signed the manifest. */
export async function verifyArtifact(registry: Registry, digest: string, secret: Record<string, Buffer>) {
  const keys = cosignKeysIn(secret);
  let found = false;
  for (const signatures of [underTag, inBundles]) {
    for await (const signature of signatures(registry, digest)) {
      if (signature.subjects.includes(digest) && keys.some((key) => isMadeBy(signature, key))) return;
      found = true;
    }
  }
  const fault = found ? 'has no cosign signature by a trusted key' : 'has no cosign signature';
  const fix = 'Sign it with cosign sign --key, and a key that is in the Secret in verify.secretRef.';
  const mayBePrehashed = found && keys.some((key) => key.asymmetricKeyType === 'ed25519');
  const note = mayBePrehashed ? ' With an Ed25519 key, cosign 3 signs as Ed25519ph, which is not supported.' : '';
  throw new UserError(`spec.verify: ${registry.repository.name}@${digest} ${fault}. ${fix}${note}`);
}

const tagFor = (digest: string) => digest.replace(':', '-');

function limited(candidates: Descriptor[], digest: string): Descriptor[] {
  if (candidates.length <= maxCandidates) return candidates;
  throw new UserError(`spec.verify: ${digest} has more than ${maxCandidates} signatures or referrers. Delete some.`);
}

/** A layer that is lost or too large to be a signature is passed over, since another may do. */
async function readLayer(registry: Registry, layer: Descriptor): Promise<Buffer | undefined> {
  if ((layer.size ?? 0) > maxLayerBytes) return undefined;
  const reply = await registry.find(`blobs/${checkedDigest(layer)}`, { maxBytes: maxLayerBytes });
  if (reply) verifyDigest(reply.body, layer.digest, `a signature in ${registry.repository.name}`);
  return reply?.body;
}

async function* underTag(registry: Registry, digest: string): AsyncIterable<Signature> {
  const manifest = await findManifest(registry, `manifests/${tagFor(digest)}.sig`);
  for (const layer of limited(manifest?.layers ?? [], digest)) {
    const signature = layer.annotations?.[signatureAnnotation];
    const content = signature && (await readLayer(registry, layer));
    if (content) yield taggedSignature(content, signature);
  }
}

async function* inBundles(registry: Registry, digest: string): AsyncIterable<Signature> {
  // Each is read, since the type that an index gives for a bundle depends on the registry and the client.
  for (const referrer of await referrersOf(registry, digest)) {
    const manifest = await findManifest(registry, `manifests/${checkedDigest(referrer)}`);
    const layer = manifest?.layers?.find(({ mediaType }) => mediaType.startsWith(bundleType));
    const content = layer && (await readLayer(registry, layer));
    if (content) yield* bundledSignatures(content);
  }
}

/** From the referrers API or, on a registry without it, from the index that clients keep under a tag. */
async function referrersOf(registry: Registry, digest: string): Promise<Descriptor[]> {
  const referrers: Descriptor[] = [];
  let page =
    (await findManifest(registry, `referrers/${digest}`)) ??
    (await findManifest(registry, `manifests/${tagFor(digest)}`));
  while (page?.manifests?.length) {
    limited(referrers.concat(page.manifests), digest);
    referrers.push(...page.manifests);
    const next = nextPage(page.link ?? '');
    page =
      next && URL.canParse(next, page.url.href)
        ? await findManifest(registry, new URL(next, page.url).href)
        : undefined;
  }
  return referrers;
}
