import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from 'minio';
import { expect } from 'vitest';
import { start } from '../cli.ts';
import { tempDir } from '../files.ts';
import { freePort } from '../processes.ts';
import { toolBin } from '../tools.ts';
import { serve } from './artifacts.ts';

export const s3Keys = { accesskey: 'test-access-key', secretkey: 'test-secret-key' };

/** A real MinIO on plain HTTP until the test ends, with one empty bucket. */
export async function startS3(bucketName = 'modules') {
  const [port, dir, HOME] = [await freePort(), tempDir(), tempDir()];
  const endpoint = `127.0.0.1:${port}`;
  let server;
  let client;

  /** Starts the server on the same data and port. Keys that it had before stop working. */
  async function resume({ accesskey, secretkey } = s3Keys) {
    const env = {
      HOME,
      MINIO_ROOT_USER: accesskey,
      MINIO_ROOT_PASSWORD: secretkey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
      MINIO_CALLHOME_ENABLE: 'off',
    };
    server = start(join(toolBin('s3'), 'minio'), ['server', '--address', endpoint, dir], { env });
    const keys = { accessKey: accesskey, secretKey: secretkey };
    client = new Client({ endPoint: '127.0.0.1', port, useSSL: false, region: 'us-east-1', ...keys });
    await expect.poll(() => server.output.all).toContain(`API: http://${endpoint}`);
    await expect.poll(async () => (await fetch(`http://${endpoint}/minio/health/cluster`)).status).toBe(200);
  }
  await resume();
  await client.makeBucket(bucketName);

  /** Writes objects by key; null removes one. */
  const put = (files) =>
    Promise.all(
      Object.entries(files).map(([key, content]) =>
        content === null ? client.removeObject(bucketName, key) : client.putObject(bucketName, key, content),
      ),
    );

  const read = async (key) => text(await client.getObject(bucketName, key));
  const keys = async () => (await client.listObjectsV2(bucketName, '', true).toArray()).map(({ name }) => name);

  function makePublic() {
    const Resource = [`arn:aws:s3:::${bucketName}`, `arn:aws:s3:::${bucketName}/*`];
    const Statement = [{ Effect: 'Allow', Principal: '*', Action: ['s3:ListBucket', 's3:GetObject'], Resource }];
    return client.setBucketPolicy(bucketName, JSON.stringify({ Version: '2012-10-17', Statement }));
  }

  return { endpoint, bucketName, put, read, keys, makePublic, resume, stop: () => server.signal('SIGKILL') };
}

/** The settings of the engines' `s3` backend for such a server, as text, but for the state's key and the credentials. */
export const s3Settings = ({ endpoint, bucketName }) => ({
  bucket: bucketName,
  region: 'us-east-1',
  endpoints: `{s3="http://${endpoint}"}`,
  max_retries: '1',
  use_lockfile: 'true',
  use_path_style: 'true',
  skip_credentials_validation: 'true',
  skip_metadata_api_check: 'true',
  skip_region_validation: 'true',
  skip_requesting_account_id: 'true',
});

export const s3Credentials = ({ accesskey, secretkey } = s3Keys) => ({ access_key: accesskey, secret_key: secretkey });

/** A whole `backend` block, without credentials. */
export function s3Backend(s3, key) {
  const lines = Object.entries({ ...s3Settings(s3), key }).map(
    ([name, value]) => `  ${name} = ${/^(\{|true$|\d+$)/.test(value) ? value : JSON.stringify(value)}\n`,
  );
  return `backend "s3" {\n${lines.join('')}}\n`;
}

/** Keeps an engine that lost its endpoint from calling AWS: HTTPS goes to a proxy that forwards nothing. */
export async function fenced(world) {
  world.env.HTTPS_PROXY = (await serve((_request, response) => response.writeHead(403).end())).url;
  return world;
}
