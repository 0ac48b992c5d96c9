import { UserError } from '../../support/errors.ts';
import { type Bytes, hashOfParts, partsOf } from '../../support/large/bytes.ts';

const digestPattern = /^(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$/;

/** The hash function that a digest such as `sha256:<hex>` names. `what` says whose digest it is. */
export function algorithmOf(digest: string, what: string, fix: string): string {
  if (digestPattern.test(digest)) return digest.slice(0, digest.indexOf(':'));
  const shown = JSON.stringify(digest.slice(0, 140));
  throw new UserError(`${what} is ${shown}, which is not a sha256, sha384 or sha512 digest. ${fix}`);
}

export const digestOf = (content: Bytes | string, algorithm = 'sha256'): string =>
  `${algorithm}:${hashOfParts(typeof content === 'string' ? [Buffer.from(content)] : partsOf(content), algorithm)}`;

export function verifyDigest(content: Bytes, expected: string, what: string): void {
  const actual = digestOf(content, algorithmOf(expected, `The digest of ${what}`, 'Publish it again.'));
  if (actual === expected) return;
  const fix = 'It was damaged or changed on the way. If this persists, publish it again.';
  throw new UserError(`The digest of ${what} is ${actual}, not ${expected}. ${fix}`);
}
