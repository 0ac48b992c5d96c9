// Where an archive is: an absolute path, or `s3://BUCKET/PREFIX`.
import { resolve } from 'node:path';
import { UserError } from '../support/errors.ts';

/** The prefix is empty, or ends in a slash. */
export function bucketIn(location: string): { bucket: string; prefix: string } | undefined {
  const [, bucket, path = ''] = /^s3:\/\/([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(?:\/([^?#]*))?$/.exec(location) ?? [];
  const folders = path.split('/').filter(Boolean);
  if (!bucket || folders.some((folder) => /^\.\.?$/.test(folder))) return undefined;
  return { bucket, prefix: folders.map((folder) => `${folder}/`).join('') };
}

/** The one form of what `--archive` was given. The error does not repeat the text, since a URL may hold a password. */
export function archiveLocation(text: string): string {
  const found = bucketIn(text);
  if (found) return `s3://${found.bucket}/${found.prefix}`.slice(0, -1);
  if (!text || /^([a-z][a-z0-9+.-]*:\/\/|s3:)/i.test(text))
    throw new UserError('--archive takes a folder, or s3://BUCKET/PREFIX with a name that S3 allows.');
  return resolve(text);
}
