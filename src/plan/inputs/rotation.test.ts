import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainInputs } from '../../../test/support/facts.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { changedParts, fingerprint } from '../fingerprint.ts';

const stampOf = (inputs, known?) => fingerprint('key', { ...plainInputs, ...inputs }, known);
const counts = (inputsWith) => stampOf(inputsWith('one')).fingerprint !== stampOf(inputsWith('two')).fingerprint;

test.each([
  ...['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'ARM_CLIENT_SECRET', 'GOOGLE_CREDENTIALS'],
  ...[
    'PGPASSWORD',
    'DB_PASS',
    'VAULT_TOKEN',
    'TF_TOKEN_app_terraform_io',
    'KEYCLOAK_CLIENT_SECRET',
    'SSH_HOST_KEY',
    'github_token',
  ],
])('%s is a credential', (name) => {
  expect(counts((value) => ({ env: { [name]: value } }))).toBe(false);
  expect(counts((value) => ({ phases: { apply: { [name]: value } } }))).toBe(false);
});

test.each([
  ...[
    'AWS_REGION',
    'AWS_ROLE_ARN',
    'AWS_PROFILE',
    'AWS_ENDPOINT_URL',
    'AWS_ENDPOINT_URL_SECRETS_MANAGER',
    'VAULT_ADDR',
  ],
  ...[
    'KEYCLOAK_URL',
    'KEYCLOAK_REALM',
    'OAUTH_TOKEN_URL',
    'KMS_KEY_ID',
    'SECRETS_REGION',
    'KEY_VAULT_NAME',
    'TF_VAR_db_password',
    'TF_VAR_key_name',
  ],
])('%s is an input', (name) => {
  expect(counts((value) => ({ env: { [name]: value } }))).toBe(true);
  expect(counts((value) => ({ phases: { plan: { [name]: value } } }))).toBe(true);
});

const s3 = (body) => ({ backend: { kind: 'custom', hcl: `backend "s3" {\n  ${body}\n}` } });
const mapped = (content) => [{ location: 'home', path: '.aws/credentials', content }];

test.each([
  ["a backend's secret_key", false, (value) => ({ backendSettings: { secret_key: value } })],
  ["a backend's key", true, (value) => ({ backendSettings: { key: value } })],
  ["a backend's KMS key", true, (value) => ({ backendSettings: { kms_encryption_key: value } })],
  ["the apply's service account", true, (apply) => ({ accounts: { apply } })],
  ["a backend's role", true, (value) => ({ backendSettings: { role_arn: value } })],
  ['a token in a backend block', false, (value) => s3(`token = "${value}"`)],
  ['a key in a backend block', true, (value) => s3(`key = "${value}"`)],
  ['the token of spec.cloud', false, (token) => ({ backend: { kind: 'cloud', token } })],
  [
    "a token in the CLI's configuration",
    false,
    (value) => ({ cliConfig: `credentials "host" { token = "${value}" }` }),
  ],
  ["a mirror in the CLI's configuration", true, (value) => ({ cliConfig: `network_mirror { url = "${value}" }` })],
  [
    "a connection string's password",
    false,
    (value) => ({ backendSettings: { conn_str: `postgres://ci:${value}@db/a` } }),
  ],
  ['the same as a keyword', false, (value) => ({ env: { PG_CONN_STR: `host=db password=${value} user=ci` } })],
  ["a connection string's host", true, (value) => ({ env: { PG_CONN_STR: `postgres://ci:same@${value}/a` } })],
  ['a password in the arguments', true, (value) => ({ env: { TF_CLI_ARGS_plan: `-var password=${value}` } })],
  ['a variable', true, (token) => ({ variables: { token } })],
  ['an ephemeral variable', false, (session) => ({ variables: { session }, ephemeral: ['session'] })],
  ['the same from the environment', false, (value) => ({ env: { TF_VAR_session: value }, ephemeral: ['session'] })],
  ['an ephemeral region', true, (region) => ({ variables: { region }, ephemeral: ['region'] })],
  ['a listed variable', false, (jwt) => ({ variables: { jwt }, rotating: ['jwt'] })],
  ['the same from the environment', false, (value) => ({ env: { TF_VAR_jwt: value }, rotating: ['jwt'] })],
  ['a listed prefix', false, (value) => ({ env: { LEASE_ID: value }, rotating: ['LEASE_*'] })],
  ['a mapped file', true, (value) => ({ mapped: mapped(value) })],
  ['a listed mapped file', false, (value) => ({ mapped: mapped(value), rotating: ['.aws/credentials'] })],
])('%s counts: %s', (_name, expected, inputsWith) => {
  expect(counts(inputsWith)).toBe(expected);
});

test.each([
  ...['token', 'pw', 'creds', 'cluster_token', 'role_secret_id'].map((name) => [name, false]),
  ...['role_to_assume', 'regions', 'assume_role_arns', 'aws_profile', 'kube_context', 'env'].map((name) => [
    name,
    true,
  ]),
])('the ephemeral variable %s counts: %s', (name, expected) => {
  expect(counts((value) => ({ variables: { [name]: value }, ephemeral: [name] }))).toBe(expected);
});

test('a stamp that counted an ephemeral variable outlasts its rotation', () => {
  const earlier = { fingerprint: 'earlier', parts: stampOf({ variables: { token: 'one' } }).parts };
  expect(stampOf({ variables: { token: 'two' }, ephemeral: ['token'] }, [earlier])).toMatchObject(earlier);
});

test('an edit cannot add a variable and call it a credential', () => {
  const edited = stampOf({ env: { AWS_ENDPOINT_URL: 'elsewhere' }, rotating: ['AWS_ENDPOINT_URL'] });
  expect(changedParts(stampOf({}), edited)).toEqual(['rotating']);
});

test('any credentials give one fingerprint, and any other input changes it', () => {
  const values = (names) => fc.dictionary(fc.constantFrom(...names), fc.stringMatching(/^\w{1,8}$/));
  const [credentials, others] = [
    values(['A_TOKEN', 'B_KEY', 'C_PASSWORD']),
    values(['REGION', 'TF_VAR_token', 'A_URL']),
  ];
  fc.assert(
    fc.property(credentials, credentials, others, others, (a, b, one, two) => {
      const [first, second] = [stampOf({ env: { ...a, ...one } }), stampOf({ env: { ...b, ...two } })];
      expect(first.fingerprint === second.fingerprint).toBe(canonicalJson(one) === canonicalJson(two));
      expect(first.credentials === second.credentials).toBe(canonicalJson(a) === canonicalJson(b));
    }),
  );
});

test('a stamp that counted a credential is kept until an input changes, and the credential is not named then', () => {
  const name = 'environment variable AWS_SESSION_TOKEN';
  const parts = { ...stampOf({}).parts, [name]: keyedHash('key', name, '"one"').slice(0, 16) };
  const earlier = { fingerprint: 'earlier', parts };
  const rotated = { env: { AWS_SESSION_TOKEN: 'two' } };
  expect(stampOf(rotated, [earlier])).toMatchObject(earlier);
  expect(changedParts(earlier, stampOf({ ...rotated, dir: 'other' }, [earlier]))).toEqual(['path']);
});
