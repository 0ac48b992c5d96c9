// The table of roles against the code that resolves inputs: a field changes the fingerprint exactly if its row says so.
import { expect, test } from 'vitest';
import { tempDir } from '../../../test/support/files.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { fieldRoles } from '../../model/roles.ts';
import { terraformSpec } from '../../model/schema/terraform.ts';
import { openContentStore } from '../../source/content-store.ts';
import { storedSnapshot } from '../../source/snapshot.ts';
import { createModuleFiles } from '../files/module-files.ts';
import { resolveInputs } from './inputs.ts';

const base = {
  sourceRef: { kind: 'GitRepository', name: 'first' },
  path: 'app',
  values: '${{ .in.key }}',
  readInputsFromSecrets: [{ name: 'one', as: 'in' }],
  backendConfig: { secretSuffix: 'one' },
};

/** An edit of each field that is part of the fingerprint. */
const edits = {
  sourceRef: { kind: 'GitRepository', name: 'second' },
  path: 'other',
  watchPaths: ['other'],
  vars: [{ name: 'a', value: 1 }],
  values: 'fixed',
  tfVarsFiles: ['prod.tfvars'],
  varsFrom: [{ kind: 'Secret', name: 'one' }],
  readInputsFromSecrets: [{ name: 'two', as: 'in' }],
  fileMappings: [{ secretRef: { name: 'one', key: 'key' }, location: 'home', path: 'file' }],
  cliConfigSecretRef: { name: 'cli' },
  targets: ['terraform_data.a'],
  destroy: true,
  imports: [{ to: 'terraform_data.a', id: '1' }],
  backendConfig: { secretSuffix: 'two' },
  backendConfigsFrom: [{ kind: 'Secret', name: 'one' }],
  cloud: { organization: 'acme', workspaces: { name: 'app' } },
  workspace: 'staging',
  runnerPodTemplate: { spec: { env: [{ name: 'A', value: 'b' }] } },
  phases: { apply: { env: [{ name: 'AWS_ROLE_ARN', value: 'writer' }] } },
  rotating: ['A'],
  decryption: { provider: 'sops' },
  hooks: [{ name: 'lint', stage: 'after-plan', command: ['true'] }],
  terragrunt: false,
  engine: 'terraform',
  engineVersion: '1.9.1',
};

async function fingerprintOf(spec) {
  const store = openContentStore(tempDir());
  const files = {
    'app/main.tf': `# ${spec.sourceRef.name}`,
    'other/main.tf': '# other',
    'prod.tfvars': 'a = 1',
    'app/terragrunt.hcl': '',
  };
  const entries = Object.entries(files).map(([path, text]) => [
    path,
    { kind: 'file', hash: store.put(Buffer.from(text)) },
  ]);
  const snapshot = storedSnapshot(store, { revision: 'main@sha1:0', digest: store.putTree(new Map(entries)) });
  const home = {
    planKey: 'key',
    objects: {
      inFolder: async () => [],
      data: async (_kind, { name }) => ({ data: { [name === 'cli' ? 'cli.tfrc' : 'key']: btoa(name) } }),
    },
    sources: { resolve: async () => ({ state: 'ready', snapshot, path: spec.path }) },
    runners: {
      setting: async (_object, { name = 'tofu', version = '1.11.0' }) => ({ engine: { name, version }, env: {} }),
    },
  };
  const reader = { home, finder: createModuleFiles(store), onRead() {} };
  const { fact } = await resolveInputs(reader, { namespace: 'default', name: 'app', spec }, [], emptyLedger);
  expect(fact).toMatchObject({ state: 'ready' });
  return fact.stamp.fingerprint;
}

const fields = Object.keys(terraformSpec.shape);

test.each(fields.filter((field) => fieldRoles[field].fingerprint))('%s is part of the fingerprint', async (field) => {
  expect(edits).toHaveProperty(field);
  expect(await fingerprintOf({ ...base, [field]: edits[field] })).not.toBe(await fingerprintOf(base));
});

test('no other field is read for the inputs', async () => {
  const read = new Set();
  const watched = new Proxy(
    { ...edits, cloud: undefined },
    {
      get(spec, field) {
        read.add(field);
        return spec[field];
      },
    },
  );
  await fingerprintOf(watched);
  // Dependencies are read only to refuse those in another namespace.
  expect([...read].filter((field) => !fieldRoles[field].fingerprint)).toEqual(['dependsOn']);
});
