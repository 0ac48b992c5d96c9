import fc from 'fast-check';
import { expect, test } from 'vitest';
import { locationOf } from './location.ts';

const at = (type, config, more = {}) =>
  locationOf({ type, config, workspace: 'default', cwd: '/work/a', env: {}, ...more });
const s3 = { bucket: 'b', key: 'k' };

test.each([
  ['other options of S3', at('s3', s3), at('s3', { ...s3, encrypt: true, region: 'eu-west-1', use_lockfile: true })],
  ["a workspace's own key", at('s3', s3, { workspace: 'dev' }), at('s3', { ...s3, key: 'env:/dev/k' })],
  [
    'a workspace without a prefix',
    at('s3', { ...s3, workspace_key_prefix: '' }, { workspace: 'dev' }),
    at('s3', { ...s3, key: 'dev/k' }),
  ],
  [
    'a relative path',
    at('local', { path: '../shared.tfstate' }),
    at('local', { path: '/work/shared.tfstate' }, { cwd: '/' }),
  ],
  ['a closing slash', at('gcs', { bucket: 'b', prefix: 'p' }), at('gcs', { bucket: 'b', prefix: 'p/' })],
  [
    'the environment',
    at('http', { address: 'https://h/s' }),
    at('http', {}, { env: { TF_HTTP_ADDRESS: 'https://h/s' } }),
  ],
  [
    'cloud and remote',
    at('cloud', { organization: 'o', workspaces: { name: 'app-dev' } }),
    at('remote', { organization: 'o', workspaces: [{ prefix: 'app-' }] }, { workspace: 'dev' }),
  ],
])('one state is found through %s', (_, a, b) => expect(a).toEqual(b));

test.each([
  ['keys', at('s3', s3), at('s3', { ...s3, key: 'other' })],
  ['workspaces', at('s3', s3), at('s3', s3, { workspace: 'dev' })],
  ['queries', at('http', { address: 'https://h/s?id=a' }), at('http', { address: 'https://h/s?id=b' })],
  ['working folders', at(undefined, undefined), at(undefined, undefined, { cwd: '/work/b' })],
  ['namespaces', ...['a', 'b'].map((namespace) => at('kubernetes', { namespace, secret_suffix: 's' }))],
  ['settings of another backend', at('oss', s3), at('oss', { ...s3, key: 'other' })],
])('different %s are different states', (_, a, b) => expect(a.location).not.toBe(b.location));

test('no credential goes into it', () => {
  const word = fc.stringMatching(/^[\w!*-]{1,20}$/);
  const withPassword = (password) => [
    at('pg', { conn_str: `postgres://user:${password}@db/states?sslpassword=${password}` }),
    at('pg', { conn_str: `host=db password='${password} x' dbname=states` }),
    at('http', { address: `https://user:${password}@h/s`, password }),
    at('cos', { ...s3, secret_id: password, security_token: password }),
  ];
  fc.assert(
    fc.property(word, word, (a, b) => {
      expect(withPassword(a)).toEqual(withPassword(b));
    }),
  );
});
