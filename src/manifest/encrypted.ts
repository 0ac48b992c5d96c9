// Manifests that SOPS has encrypted. Only their ciphertext is kept: a Secret is decrypted when an object reads it.

import { LRUCache } from 'lru-cache';
import type { Encrypted } from '../model/schema/kinds.ts';
import { sha256 } from '../support/hash.ts';
import { structureIn, toJson } from '../support/json.ts';
import { isSopsDocument, sopsDecrypt } from '../support/sops.ts';

/** `sops` writes one checksum for a whole file. It no longer fits once kustomize or a pipe has rearranged the documents. */
export function encryptedForm(value: unknown, all: unknown[], bytes: Uint8Array, isRendered: boolean): Encrypted {
  const macs = new Set(
    all.filter((each) => (each ?? null) !== null).map((each) => (isSopsDocument(each) ? each.sops.mac : '')),
  );
  if (isRendered || macs.size > 1) return { text: toJson(value), format: 'json', ignoreMac: true };
  const text = new TextDecoder().decode(bytes);
  return { text, format: structureIn(text) === undefined ? 'yaml' : 'json' };
}

/** In memory only. A failure is not kept, since the key may be there a moment later. */
const decrypted = new LRUCache<string, Buffer>({
  maxSize: 64 * 2 ** 20,
  sizeCalculation: (clear) => clear.length + 100,
});

export function decryptManifest(name: string, { text, format, ignoreMac }: Encrypted): Buffer {
  const key = sha256(text);
  const clear =
    decrypted.get(key) ??
    Buffer.from(sopsDecrypt(name, { content: text, input: format, output: format, ignoreMac, env: process.env }));
  decrypted.set(key, clear);
  return clear;
}
