import { expect, test } from 'vitest';
import { current } from '../../../test/support/facts.ts';
import { toPrivateBlob } from '../../model/records/blobs.ts';
import { destroyInputs } from './deletion.ts';

const last = {
  env: { AWS_SESSION_TOKEN: 'old', AWS_REGION: 'old' },
  variables: '{"jwt":"old","size":"old"}',
  backendSettings: { token: 'old', bucket: 'old' },
  rotating: ['jwt'],
  replace: ['terraform_data.a'],
  secrets: [],
};
const keys = { env: ['AWS_SESSION_TOKEN', 'AWS_REGION'], vars: ['jwt', 'size'], backend: ['token', 'bucket'] };
const spec = {
  runnerPodTemplate: { spec: { envFrom: [{ secretRef: { name: 'env' } }] } },
  varsFrom: [{ kind: 'Secret', name: 'vars' }],
  backendConfigsFrom: [{ kind: 'Secret', name: 'backend' }],
};

function inputsWith(value) {
  const home = {
    planKey: 'key',
    records: { readBlob: async () => toPrivateBlob('salt', last) },
    runners: { setting: async () => ({ engine: { name: 'tofu' } }) },
    objects: {
      data: async (_kind, { name }) =>
        value && { data: Object.fromEntries(keys[name].map((key) => [key, btoa(value)])) },
    },
  };
  return destroyInputs({ home }, { namespace: 'default', spec }, { inForce: { stamp: current } });
}

test('a destroy has the last inputs with the present credentials, or with the last ones if their Secrets are gone', async () => {
  const [rotated, gone] = [await inputsWith('new'), await inputsWith(undefined)];
  expect(rotated.ready.job).toMatchObject({
    env: { AWS_SESSION_TOKEN: 'new', AWS_REGION: 'old' },
    backendSettings: { token: 'new', bucket: 'old' },
    replace: undefined,
  });
  expect(JSON.parse(rotated.ready.job.variables)).toEqual({ jwt: 'new', size: 'old' });
  expect(gone.ready.job.env).toEqual(last.env);
  expect(gone.fact.stamp.fingerprint).toBe(rotated.fact.stamp.fingerprint);
});
