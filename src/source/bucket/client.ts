// The S3 calls that a fetch needs. The client gets a fixed endpoint and static keys, so it looks nowhere else.
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Client } from 'minio';
import type { BucketSpec } from '../../model/schema/sources.ts';
import { UserError } from '../../support/errors.ts';
import { minioTransport } from '../../support/http/adapters.ts';
import { bareHost, httpUrl } from '../../support/http/url.ts';
import type { Connection } from '../fetch/connection.ts';
import { downloadRetries } from '../http.ts';
import { sourceLimits } from '../tree.ts';

export interface ListedObject {
  key: string;
  etag: string;
  bytes: number;
}

export interface BucketClient {
  list(prefix: string): AsyncIterable<ListedObject>;
  /** The whole object, or a range of it. `size` is that of the whole, if a range was sent. */
  read(key: string, range?: [start: number, length: number]): Promise<{ etag: string; content: Buffer; size: number }>;
}

export function parseEndpoint({ endpoint, insecure }: Pick<BucketSpec, 'endpoint' | 'insecure'>): URL {
  const url = /^[\w.:[\]-]+$/.test(endpoint) && httpUrl(`${insecure ? 'http' : 'https'}://${endpoint}`);
  if (url) return url;
  throw new UserError('endpoint must be a host with an optional port, such as s3.example.com:9000, and no scheme.');
}

function keysIn(secret: Record<string, Buffer>) {
  const [accessKey, secretKey] = [secret.accesskey, secret.secretkey].map((value) => value?.toString().trim());
  if (accessKey && secretKey) return { accessKey, secretKey };
  throw new UserError('The Secret in secretRef lacks accesskey or secretkey. Add both, or remove secretRef.');
}

/** The library's own loops lose objects: one reads the key "007" as a number, the other escapes its marker twice. */
export async function* listObjects(
  client: Client,
  bucket: string,
  prefix: string,
  server: string,
): AsyncIterable<ListedObject> {
  for (let marker = '', more = true; more; ) {
    const page = await client.listObjectsQuery(bucket, prefix, marker, { Delimiter: '', MaxKeys: 1000 });
    const before = marker;
    for (const { name, etag, size } of page.objects) {
      // Its XML parser takes the key "false" for a boolean, and then for no name at all.
      marker = name || 'false';
      yield { key: marker, etag: etag ?? '', bytes: size ?? 0 };
    }
    more = Boolean(page.isTruncated);
    if (more && marker === before) marker = decodeURIComponent((page.nextMarker ?? marker).replaceAll('+', ' '));
    if (more && marker === before) {
      throw new UserError(`${server} cut its list of objects short. Check the server's health.`);
    }
  }
}

export async function openBucket(
  spec: BucketSpec,
  endpoint: URL,
  secret: Record<string, Buffer> | undefined,
  connection: Connection,
): Promise<BucketClient> {
  const { Client } = await import('minio');
  const client = new Client({
    endPoint: bareHost(endpoint),
    port: Number(endpoint.port),
    useSSL: !spec.insecure,
    region: spec.region,
    ...(secret && keysIn(secret)),
    transport: minioTransport({ ...connection, maxBytes: sourceLimits.fileBytes, retries: downloadRetries }),
    // The transport retries. minio's own retries would print to the console.
    retryOptions: { disableRetry: true },
  });

  return {
    list: (prefix) => listObjects(client, spec.bucketName, prefix, endpoint.host),
    async read(key, range = [0, 0]) {
      const message = (await client.getPartialObject(spec.bucketName, key, ...range)) as IncomingMessage;
      const content = await buffer(message);
      const size = Number(message.headers['content-range']?.split('/')[1]);
      return { etag: message.headers.etag?.replaceAll('"', '') ?? '', content, size };
    },
  };
}
