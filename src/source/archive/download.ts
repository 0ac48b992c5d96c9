// An archive is kept in a file until its digest has been checked, and only then parsed.

import { closeSync, ftruncateSync, mkdirSync, writeFileSync } from 'node:fs';
import { bytesOfFile, openNameless } from '../../support/large/bytes.ts';
import { verifyDigest } from '../fetch/digest.ts';
import type { FetchOptions } from '../fetch/options.ts';
import type { DownloadOptions } from '../http.ts';
import type { Tree } from '../tree.ts';
import { archiveLimits, readArchive } from './archive.ts';

/** `get` makes the request with the given options. `what` names the archive in a message. */
export async function downloadArchive(
  { store, signal, cacheDir }: FetchOptions,
  digest: string,
  what: string,
  get: (options: Pick<DownloadOptions, 'maxBytes' | 'receive'>) => Promise<unknown>,
): Promise<Tree> {
  mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
  const fd = openNameless(cacheDir);
  async function receive(body: AsyncIterable<Buffer>): Promise<void> {
    ftruncateSync(fd);
    for await (const chunk of body) writeFileSync(fd, chunk);
  }
  try {
    await get({ maxBytes: archiveLimits.downloadBytes, receive });
    const archive = bytesOfFile(fd);
    verifyDigest(archive, digest, what);
    return await readArchive(archive, store, signal);
  } finally {
    closeSync(fd);
  }
}
