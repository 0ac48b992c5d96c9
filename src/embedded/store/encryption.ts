// Plans and stored inputs hold every variable in clear. Once a data folder has used anything that SOPS protects, they are
// encrypted under a key that is kept outside that folder.

import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { BlobKind } from '../../model/records/blobs.ts';
import { seal, unseal } from '../../support/cipher.ts';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import type { Database } from './database.ts';
import { readMeta, writeMeta } from './database.ts';

/** State is not among them: it has to stay readable without any key, and holds what the module has put there. */
const secretKinds: BlobKind[] = ['plan', 'attachments', 'inputs', 'masks', 'payload', 'json', 'planned', 'expected'];

const marker = Buffer.from('nigari-encrypted-1\n');

export function encryptFromNowOn(db: Database): void {
  if (!readMeta(db, 'encrypts')) writeMeta(db, 'encrypts', 'true');
}

const keyFile = ({ XDG_DATA_HOME, HOME } = process.env) =>
  join(XDG_DATA_HOME || join(HOME || homedir(), '.local', 'share'), 'nigari', 'data.key');

function readKey(): Buffer | undefined {
  return fs.existsSync(keyFile()) ? Buffer.from(sha256(fs.readFileSync(keyFile())), 'hex') : undefined;
}

/** The file appears whole, so that two runners agree on one key. */
function createKey(): Buffer {
  const [file, draft] = [keyFile(), `${keyFile()}.${process.pid}`];
  try {
    fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600 });
    fs.linkSync(draft, file);
  } catch (error) {
    if (!hasCode(error, 'EEXIST'))
      throw new UserError(
        `Cannot write ${file}, the key for stored plans. Set XDG_DATA_HOME to a folder that can be written. (${messageOf(error)})`,
      );
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return Buffer.from(sha256(fs.readFileSync(file)), 'hex');
}

export function toStored(db: Database, kind: BlobKind, content: Bytes): Bytes {
  if (!secretKinds.includes(kind) || !readMeta(db, 'encrypts')) return content;
  return seal(readKey() ?? createKey(), marker, content.subarray());
}

const isEncryptedBlob = (stored: Buffer): boolean => stored.subarray(0, marker.length).equals(marker);

/** Nothing, without the key that it was encrypted under. */
export function fromStored(stored: Buffer): Buffer | undefined {
  if (!isEncryptedBlob(stored)) return stored;
  try {
    const key = readKey();
    return key && unseal(key, stored.subarray(marker.length));
  } catch {
    return undefined;
  }
}
