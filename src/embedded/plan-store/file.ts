// One object's file in a plan store: a line that names the format and the key, then a zip archive under AES-256-GCM.
import { hkdfSync } from 'node:crypto';
import { unzipSync, zipSync } from 'fflate';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import { seal, unseal } from '../../support/cipher.ts';
import { keyedHash } from '../../support/hash.ts';

export type Contents = Record<string, Uint8Array>;

const header = /^nigari plan store (\d+) key ([0-9a-f]{16})\n/;

const keyId = (planKey: string) => keyedHash(planKey, 'plan store').slice(0, 16);
const headerFor = (planKey: string) => Buffer.from(`nigari plan store 1 key ${keyId(planKey)}\n`);

/** Each object has a key of its own, so that one's file cannot pass for another's. */
const keyFor = (planKey: string, object: ObjectName) =>
  Buffer.from(hkdfSync('sha256', planKey, 'plan store', keyOf(object), 32));

export function encrypt(planKey: string, object: ObjectName, contents: Contents): Buffer {
  return seal(keyFor(planKey, object), headerFor(planKey), zipSync(contents, { level: 1 }));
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
  try {
    return unzipSync(unseal(keyFor(planKey, object), file.subarray(line.length)));
  } catch {
    return 'altered';
  }
}
