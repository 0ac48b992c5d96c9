// The S3 calls that a fetch needs. The client gets a fixed endpoint and static keys, so it looks nowhere else.
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import type { BucketSpec } from '../../model/schema/sources.ts';
import { UserError } from '../../support/errors.ts';
import { endOnAbort, httpUrl, readBody } from '../http.ts';
import { sourceLimits } from '../tree.ts';

export interface Listed {
  key: string;
  etag: string;
  bytes: number;
}

export interface BucketClient {
  list(prefix: string): AsyncIterable<Listed>;
  read(key: string): Promise<{ etag: string; content: Buffer }>;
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

export async function openBucket(
  spec: BucketSpec,
  endpoint: URL,
  secret: Record<string, Buffer> | undefined,
  signal: AbortSignal,
): Promise<BucketClient> {
  const { Client } = await import('minio');
  // The library takes no signal, so each request is tied to it here.
  const request = (options: RequestOptions, onReply: (message: IncomingMessage) => void) => {
    signal.throwIfAborted();
    const sent = (spec.insecure ? http : https).request(options, onReply);
    endOnAbort(sent, signal);
    return sent;
  };
  const client = new Client({
    endPoint: endpoint.hostname.replace(/^\[|\]$/g, ''),
    port: Number(endpoint.port),
    useSSL: !spec.insecure,
    region: spec.region,
    ...(secret && keysIn(secret)),
    transport: { request: request as typeof http.request },
    // Its retries print to the console, and a failed fetch is tried again anyway.
    retryOptions: { disableRetry: true },
  });

  return {
    // The library's own loops lose objects: one reads the key "007" as a number, the other escapes its marker twice.
    async *list(prefix) {
      for (let marker = '', more = true; more; ) {
        const page = await client.listObjectsQuery(spec.bucketName, prefix, marker, { Delimiter: '', MaxKeys: 1000 });
        const before = marker;
        for (const { name, etag, size } of page.objects) {
          // Its XML parser takes the key "false" for a boolean, and then for no name at all.
          marker = name || 'false';
          yield { key: marker, etag: etag ?? '', bytes: size ?? 0 };
        }
        more = Boolean(page.isTruncated);
        if (more && marker === before) marker = decodeURIComponent((page.nextMarker ?? marker).replaceAll('+', ' '));
        if (more && marker === before) {
          throw new UserError(`${endpoint.host} cut its list of objects short. Check the server's health.`);
        }
      }
    },
    async read(key) {
      const message = (await client.getObject(spec.bucketName, key)) as IncomingMessage;
      const url = new URL(`${spec.bucketName}/${encodeURI(key)}`, endpoint);
      const content = await readBody({ url, message }, sourceLimits.fileBytes);
      return { etag: message.headers.etag?.replaceAll('"', '') ?? '', content };
    },
  };
}
