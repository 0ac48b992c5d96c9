// Reads a tar.gz into the content store. No name from the archive ever reaches the file system.

import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { type Bytes, partsOf } from '../../support/large/bytes.ts';
import type { ContentStore } from '../content-store.ts';
import { quoted } from '../fetch/paths.ts';
import { sourceLimits, type Tree } from '../tree.ts';
import { archiveFix, treeBuilder } from './tree.ts';

export const archiveLimits = {
  ...sourceLimits,
  downloadBytes: 256 * 2 ** 20,
  /** Room for the files and their headers. Padding, which no file's size shows, counts too. */
  unpackedBytes: sourceLimits.totalBytes + 256 * 2 ** 20,
  /** Folders and files together. */
  entries: 2 * sourceLimits.files,
};

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

const unreadable = (why: string) =>
  new UserError(`The archive is not a readable tar.gz (${why}). Make it with tar -czf, and publish it again.`);

export async function readArchive(
  archive: Bytes,
  store: ContentStore,
  signal: AbortSignal,
  limits = archiveLimits,
): Promise<Tree> {
  const { Parser } = await import('tar');
  const builder = treeBuilder(store, limits);
  // Listeners run inside `write` and `end`, so what they throw comes out of those calls.
  const parser = new Parser({ strict: true, brotli: false, zstd: false, onReadEntry: builder.add });
  let entries = 0;
  let ended = false;
  parser.on('entry', () => {
    if (++entries <= limits.entries) return;
    throw new UserError(`The archive has more than ${limits.entries} entries. Publish a smaller one.`);
  });
  parser.on('ignoredEntry', ({ path }: ReadEntry) => {
    throw new UserError(`${quoted(path)} in the archive is of a kind that nigari does not read. ${archiveFix}`);
  });
  parser.on('error', (error) => {
    throw unreadable(messageOf(error));
  });
  parser.on('eof', () => {
    ended = true;
  });

  let bytes = 0;
  try {
    // An error in the pipeline destroys its last stream, and so is thrown here.
    const unpacked = pipeline(partsOf(archive), createGunzip({ chunkSize: 2 ** 16 }), () => {});
    for await (const chunk of unpacked as AsyncIterable<Buffer>) {
      signal.throwIfAborted();
      // The parser would unpack a second layer by itself, out of sight of the limit.
      if (bytes === 0 && (isGzip(chunk) || chunk.length < 2)) throw unreadable('what is inside is not a tar');
      bytes += chunk.length;
      if (bytes > limits.unpackedBytes) {
        throw new UserError(
          `The archive unpacks to over ${limits.unpackedBytes / 2 ** 20} MiB. Publish a smaller one.`,
        );
      }
      // After the end mark, the parser would buffer all further input.
      if (!ended) parser.write(chunk);
    }
  } catch (error) {
    throw hasCode(error, 'Z_DATA_ERROR', 'Z_BUF_ERROR') ? unreadable(messageOf(error)) : error;
  }
  if (!ended) {
    parser.end();
    // A missing file would be planned as resources to destroy.
    throw unreadable('it has no end mark, so files may be missing');
  }
  return builder.finish();
}
