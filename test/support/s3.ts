import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Client } from 'minio';
import { expect } from 'vitest';
import { startServer } from './artifacts.ts';
import { tempDir } from './folders.ts';
import { toolBin } from './tools.ts';

export const s3Keys = { accesskey: 'test-access-key', secretkey: 'test-secret-key' };

/** A real MinIO on plain HTTP until the test ends, with one empty bucket. */
export async function startS3(bucketName = 'modules') {
  const env = {
    MINIO_ROOT_USER: s3Keys.accesskey,
    MINIO_ROOT_PASSWORD: s3Keys.secretkey,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
  };
  const port = await freePort();
  const args = ['server', '--address', `127.0.0.1:${port}`, tempDir()];
  const endpoint = await startServer(join(toolBin('s3'), 'minio'), args, env, /API: http:\/\/(127\.0\.0\.1:\d+)\D/);
  const keys = { accessKey: s3Keys.accesskey, secretKey: s3Keys.secretkey };
  const client = new Client({ endPoint: '127.0.0.1', port, useSSL: false, region: 'us-east-1', ...keys });
  await expect.poll(async () => (await fetch(`http://${endpoint}/minio/health/cluster`)).status).toBe(200);
  await client.makeBucket(bucketName);

  /** Writes objects by key; null removes one. */
  const put = (files) =>
    Promise.all(
      Object.entries(files).map(([key, content]) =>
        content === null ? client.removeObject(bucketName, key) : client.putObject(bucketName, key, content),
      ),
    );

  function makePublic() {
    const Resource = [`arn:aws:s3:::${bucketName}`, `arn:aws:s3:::${bucketName}/*`];
    const Statement = [{ Effect: 'Allow', Principal: '*', Action: ['s3:ListBucket', 's3:GetObject'], Resource }];
    return client.setBucketPolicy(bucketName, JSON.stringify({ Version: '2012-10-17', Statement }));
  }

  return { endpoint, bucketName, put, makePublic };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
