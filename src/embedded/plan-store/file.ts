// One object's file in a plan store: a line that names the format and the key, then a zip archive under AES-256-GCM.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { unzipSync, zipSync } from 'fflate';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import { keyedHash } from '../../support/hash.ts';

export type Contents = Record<string, Uint8Array>;

const [nonceBytes, tagBytes] = [12, 16];
const cipher = 'aes-256-gcm';
const header = /^nigari plan store (\d+) key ([0-9a-f]{16})\n/;

const keyId = (planKey: string) => keyedHash(planKey, 'plan store').slice(0, 16);
const headerFor = (planKey: string) => Buffer.from(`nigari plan store 1 key ${keyId(planKey)}\n`);

/** Each object has a key of its own, so that one's file cannot pass for another's. */
const keyFor = (planKey: string, object: ObjectName) =>
  Buffer.from(hkdfSync('sha256', planKey, 'plan store', keyOf(object), 32));

export function encrypt(planKey: string, object: ObjectName, contents: Contents): Buffer {
  const nonce = randomBytes(nonceBytes);
  const encrypting = createCipheriv(cipher, keyFor(planKey, object), nonce);
  const body = [encrypting.update(zipSync(contents, { level: 1 })), encrypting.final()];
  return Buffer.concat([headerFor(planKey), nonce, ...body, encrypting.getAuthTag()]);
}

export function decrypt(
  planKey: string,
  object: ObjectName,
  file: Buffer,
): Contents | 'other key' | 'newer' | 'altered' {
  const [line, format, key] = header.exec(file.toString('latin1', 0, 100)) ?? [];
  if (!line) return 'altered';
  if (format !== '1') return 'newer';
  if (key !== keyId(planKey)) return 'other key';
  const [nonce, body] = [file.subarray(line.length, line.length + nonceBytes), file.subarray(line.length + nonceBytes)];
  try {
    const decrypting = createDecipheriv(cipher, keyFor(planKey, object), nonce, { authTagLength: tagBytes });
    decrypting.setAuthTag(body.subarray(-tagBytes));
    return unzipSync(Buffer.concat([decrypting.update(body.subarray(0, -tagBytes)), decrypting.final()]));
  } catch {
    return 'altered';
  }
}
