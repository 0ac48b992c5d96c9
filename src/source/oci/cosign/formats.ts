// cosign's two forms of signature, and its public keys.

import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import { readJson } from '../../../support/json.ts';
import { quoted } from '../../fetch/paths.ts';
import { textOf } from '../../fetch/secrets.ts';

export interface Signature {
  /** The bytes that were signed. */
  message: Buffer;
  value: Buffer;
  /** The digests of the manifests that the message vouches for. */
  subjects: string[];
}

/** As in Flux, the entries whose names end in `.pub`. */
export function cosignKeysIn(secret: Record<string, Buffer>): KeyObject[] {
  const refuse = (fault: string) =>
    new UserError(`The Secret in verify.secretRef ${fault}. Give it the cosign.pub of cosign generate-key-pair.`);
  const entries = Object.entries(secret).filter(([name]) => name.endsWith('.pub'));
  if (!entries.length) throw refuse('has no entry whose name ends in .pub');
  return entries.map(([name, value]) => {
    try {
      return createPublicKey(textOf(value).trim());
    } catch {
      throw refuse(`has no public key in ${quoted(name)}`);
    }
  });
}

/** cosign 2 hashes with SHA-256 on every curve, and cosign 3 with the hash of the curve's size. */
const curveHashes: Record<string, string> = { secp384r1: 'sha384', secp521r1: 'sha512' };

export function isMadeBy({ message, value }: Signature, key: KeyObject): boolean {
  const ofCurve = curveHashes[key.asymmetricKeyDetails?.namedCurve ?? ''] ?? [];
  const hashes = key.asymmetricKeyType === 'ed25519' ? [null] : ['sha256', ofCurve].flat();
  return hashes.some((hash) => {
    try {
      return verify(hash, message, key, value);
    } catch {
      return false;
    }
  });
}

const simpleSigning = z.object({ critical: z.object({ image: z.object({ 'docker-manifest-digest': z.string() }) }) });

/** A layer under the tag `<digest>.sig`, and the signature in its annotation. */
export function taggedSignature(layer: Buffer, signature: string): Signature {
  const digest = readJson(layer, simpleSigning)?.critical.image['docker-manifest-digest'];
  return { message: layer, value: Buffer.from(signature, 'base64'), subjects: digest ? [digest] : [] };
}

const inToto = 'application/vnd.in-toto+json';
const bundle = z.object({
  dsseEnvelope: z.object({
    payloadType: z.literal(inToto),
    payload: z.string(),
    signatures: z.array(z.object({ sig: z.string() })).max(10),
  }),
});
/** `cosign attest` writes other predicates. One such as a failed scan's report does not vouch for the artifact. */
const signingStatement = z.object({
  predicateType: z.literal('https://sigstore.dev/cosign/sign/v1'),
  subject: z.array(z.object({ digest: z.record(z.string(), z.string()) })),
});

/** The signatures that `cosign sign` has put into a Sigstore bundle. */
export function bundledSignatures(layer: Buffer): Signature[] {
  const envelope = readJson(layer, bundle)?.dsseEnvelope;
  const payload = Buffer.from(envelope?.payload ?? '', 'base64');
  const statement = readJson(payload, signingStatement);
  if (!envelope || !statement) return [];
  const subjects = statement.subject.flatMap(({ digest }) => Object.entries(digest).map((pair) => pair.join(':')));
  // DSSE signs the payload together with its type and both lengths.
  const message = Buffer.concat([Buffer.from(`DSSEv1 ${inToto.length} ${inToto} ${payload.length} `), payload]);
  return envelope.signatures.map(({ sig }) => ({ message, value: Buffer.from(sig, 'base64'), subjects }));
}
