import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stateInSecrets } from '../../src/engine/stored/kubernetes.ts';
import { storedState } from '../../src/engine/stored/read.ts';
import { writerOf } from '../../src/engine/stored/writer.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { serve } from '../support/servers/artifacts.ts';
import { s3Keys, startS3 } from '../support/servers/s3.ts';

const place = (config, more = {}) => ({
  config,
  workspace: 'default',
  cwd: tempDir(),
  env: { HOME: tempDir() },
  signal: new AbortController().signal,
  ...more,
});

function state(version, providers, indent?, instance = {}) {
  const resources = providers.map((address) => ({ provider: `provider["${address}"].alias`, instances: [instance] }));
  return JSON.stringify({ version: 4, terraform_version: version, resources }, null, indent);
}
const [ours, theirs, builtIn] = [
  'registry.opentofu.org/a/b',
  'registry.terraform.io/a/c',
  'terraform.io/builtin/terraform',
];

test.each([
  [state('1.9.1', [ours, builtIn]), { name: 'tofu', version: '1.9.1' }],
  [state('1.9.1', [theirs]), { name: 'terraform' }],
  [state('1.9.1', [ours, theirs]), { name: undefined }],
  [state('1.5.7', [builtIn]), { name: 'terraform' }],
  [state('1.7.0', [builtIn], 2), { name: undefined, likely: undefined }],
  [state('1.9.1', [builtIn], 2), { name: undefined, likely: 'terraform' }],
  [state('1.9.1', [builtIn]), { name: undefined, likely: 'tofu' }],
  [state('1.12.1', [builtIn], 2), { name: undefined, likely: 'tofu' }],
  [state('1.15.5', [builtIn], 2, { identity_schema_version: 0 }), { name: undefined, likely: undefined }],
  [state('unknown', [builtIn]), { name: undefined, version: undefined }],
  ['{"lineage":"a","encrypted_data":"AAAA"}', { name: 'tofu', lineage: 'a' }],
])('the writer of state %#', (stored, writer) => {
  expect(writerOf(stored)).toMatchObject(writer);
});

test("a registry that the module's code names says nothing of the engine", () => {
  expect(writerOf(state('1.9.1', [ours, theirs]), (address) => address === theirs).name).toBe('tofu');
});

test('state is put together from any number of Secrets', async () => {
  await fc.assert(
    fc.asyncProperty(fc.string(), fc.integer({ min: 5, max: 60 }), async (content, size) => {
      const packed = gzipSync(content);
      const read = async (name) => {
        const index = Number(/^s-part-(\d+)$/.exec(name)?.[1] ?? 0);
        return { data: { tfstate: packed.subarray(index * size, (index + 1) * size).toString('base64') } };
      };
      expect(await stateInSecrets('s', read)).toBe(content);
    }),
  );
  await expect(stateInSecrets('s', async () => undefined)).rejects.toThrow('holds no whole state');
});

test('local state is found in any workspace, and an unknown backend gives nothing', async () => {
  const cwd = tempDir();
  writeFiles(cwd, { 'terraform.tfstate': 'a', 'own.tfstate': 'b', 'terraform.tfstate.d/dev/terraform.tfstate': 'c' });
  const read = (config, workspace) => storedState('local', place(config, { cwd, workspace }));
  const own = { path: 'own.tfstate', workspace_dir: null };
  expect(await Promise.all([read({}, 'default'), read(own, 'default'), read(own, 'dev')])).toEqual(['a', 'b', 'c']);
  expect(storedState('gcs', place({}))).toBeUndefined();
});

test("the http backend is asked with the engine's credentials and headers", async () => {
  const { url } = await serve(({ headers }, response) => response.end(`${headers.authorization} ${headers.team}`));
  const env = { TF_HTTP_ADDRESS: url, TF_HTTP_PASSWORD: 'b' };
  const config = { address: null, username: 'a', headers: { team: 'x' } };
  expect(await storedState('http', place(config, { env }))).toBe('Basic YTpi x');
});

test('S3 is read with keys from the settings, the environment, a profile or a web identity', async () => {
  const s3 = await startS3('states');
  await s3.put({ 'a b.tfstate': 'default', 'env:/dev/a b.tfstate': 'dev' });
  const { accesskey, secretkey } = s3Keys;
  const sts = await serve(async (request, response) => {
    const known = new URLSearchParams(await text(request)).get('WebIdentityToken') === 'jwt';
    response.end(known ? `<AccessKeyId>${accesskey}</AccessKeyId><SecretAccessKey>${secretkey}</SecretAccessKey>` : '');
  });
  const config = { bucket: 'states', key: 'a b.tfstate', endpoints: { s3: `http://${s3.endpoint}`, sts: sts.url } };
  const HOME = tempDir();
  const profile = `aws_access_key_id = ${accesskey}\r\naws_secret_access_key=${secretkey}\r\n`;
  writeFiles(HOME, { '.aws/credentials': `\ufeff[ci]\r\n# keys\r\n${profile}[other]\r\naws_access_key_id = no\r\n` });
  writeFileSync(join(HOME, 'token'), 'jwt\n');
  const read = (more, env, workspace = 'default') =>
    storedState('s3', place({ ...config, ...more }, { env: { HOME, ...env }, workspace }));

  expect(await read({ access_key: accesskey, secret_key: secretkey }, {}, 'dev')).toBe('dev');
  expect(await read({}, { AWS_ACCESS_KEY_ID: accesskey, AWS_SECRET_ACCESS_KEY: secretkey })).toBe('default');
  expect(await read({}, { AWS_PROFILE: 'ci' })).toBe('default');
  expect(await read({}, { AWS_ROLE_ARN: 'role', AWS_WEB_IDENTITY_TOKEN_FILE: join(HOME, 'token') })).toBe('default');
  await expect(read({}, {})).rejects.toThrow('Only the engine can get its credentials');
});
