import { expect, test } from 'vitest';
import { givenBy } from './given.ts';

const fromPod = { name: 'TF_VAR_node', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } };
const file = (location) => ({ location, path: 'a.auto.tfvars', content: '' });

test.each([
  [{}, { env: { TF_VAR_a: '1', TF_CLI_ARGS: '', TOKEN: '2' } }, { env: { TF_VAR_a: '1', TF_CLI_ARGS: '' } }],
  [{}, { env: { TF_VAR_a: '1' }, unknown: ['TF_VAR_b', 'TOKEN'] }, { unseenEnv: ['TF_VAR_b'] }],
  [{ runnerPodTemplate: { spec: { env: [fromPod] } } }, {}, { unseenEnv: ['TF_VAR_node'] }],
  [{}, { mapped: [file('home'), file('workspace')] }, { mapped: [file('workspace')] }],
  [{}, { env: { TF_WORKSPACE: 'blue' } }, { workspace: 'blue' }],
  [{ cloud: { organization: 'a' } }, {}, { runsRemotely: true }],
  [{ backendConfig: { customConfiguration: 'backend "remote" {}' } }, {}, { runsRemotely: true }],
  [{ backendConfig: { customConfiguration: 'backend "s3" { key = "remote" }' } }, {}, { runsRemotely: false }],
])('the spec %j with %j gives %j', (spec, values, expected) => {
  const given = givenBy(spec, { variables: {}, env: {}, varFiles: [], unknown: [], ...values });
  expect(given).toEqual({ ...given, ...expected });
});
