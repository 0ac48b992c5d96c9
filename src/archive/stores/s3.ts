// An archive in a bucket. Endpoint, region and keys come from the AWS_* variables of nigari's own process.
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { s3Client } from '../../engine/stored/s3.ts';
import { listObjects } from '../../source/bucket/client.ts';
import { hasCode, UserError } from '../../support/errors.ts';
import { HttpError } from '../../support/http/errors.ts';
import type { Store } from './store.ts';

/** `run` waits this long for a silent server before it ends. The archiver does the retrying. */
const idleTimeoutMs = 10_000;

const faults: [string[], string][] = [
  [['NoSuchBucket'], 'The bucket does not exist.'],
  [['InvalidAccessKeyId', 'SignatureDoesNotMatch', 'InvalidToken', 'InvalidTokenId'], 'The server rejected the keys.'],
  [['ExpiredToken'], 'The session token has expired.'],
  [['AccessDenied'], 'Access was denied. It takes s3:ListBucket, and s3:PutObject to write or s3:GetObject to read.'],
  [['AuthorizationHeaderMalformed', 'PermanentRedirect', 'InvalidRegion'], "Set AWS_REGION to the bucket's region."],
];

/** The server's own message is left out: it may quote the access key. */
function inWords(error: unknown): never {
  if (error instanceof HttpError) throw new UserError(`No answer came from the server: ${error.message}`);
  if (error instanceof UserError || !(error instanceof Error)) throw error;
  const status = /HTTP status: (\d+)/.exec(error.message)?.[1];
  const code = status ? `HTTP ${status}` : String('code' in error ? error.code : error.name);
  throw new UserError(faults.find(([codes]) => hasCode(error, ...codes))?.[1] ?? `The request failed (${code}).`);
}

export async function s3Store({ bucket, prefix }: { bucket: string; prefix: string }): Promise<Store> {
  const env = Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]));
  const place = { config: {}, workspace: 'default', cwd: process.cwd(), env, signal: new AbortController().signal };
  const client = await s3Client(place, { idleTimeoutMs });
  if (!client) throw new UserError('There are no keys for it. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.');

  const list = async (folder: string) => {
    const paths: string[] = [];
    for await (const { key } of listObjects(client, bucket, prefix + folder, 'The server'))
      paths.push(key.slice(prefix.length));
    return paths;
  };

  return {
    list: (folder) => list(folder).catch(inWords),
    read: (path) => client.getObject(bucket, prefix + path).then(buffer, inWords),
    async write(path, content) {
      // One request, whatever the size. A bucket with Object Lock refuses an upload that has no checksum.
      const headers = {
        'content-md5': createHash('md5').update(content).digest('base64'),
        'content-type': path.endsWith('.json') ? 'application/json' : 'text/plain; charset=utf-8',
      };
      const request = { method: 'PUT', bucketName: bucket, objectName: prefix + path, headers };
      await client.makeRequestAsyncOmit(request, content).catch(inWords);
    },
  };
}
