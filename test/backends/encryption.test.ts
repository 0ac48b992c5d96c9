// OpenTofu's state encryption. Terraform has none.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { startPostgres } from '../support/servers/postgres.ts';
import { fenced, s3Backend, s3Credentials, startS3 } from '../support/servers/s3.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const passphrase = 'qq-a-passphrase-of-some-length';

const encryption = (targets, key = JSON.stringify(passphrase)) => `
key_provider "pbkdf2" "main" {
  passphrase    = ${key}
  iterations    = 200000
  hash_function = "sha256"
}
method "aes_gcm" "main" {
  keys = key_provider.pbkdf2.main
}
${targets.map((target) => `${target} {\n  method   = method.aes_gcm.main\n  enforced = true\n}\n`).join('')}`;

/** Beside the greeting, a value that no plan or log shows. Only state holds it, and a file for the test to read. */
const moduleFor = (world) => `${greeting(world.probes.effect('created'))}
resource "terraform_data" "hidden" {
  input = uuid()
  lifecycle {
    ignore_changes = [input]
  }
  provisioner "local-exec" {
    command     = "printf $VALUE > ${world.dir}/hidden"
    environment = { VALUE = self.input }
  }
}`;

const unpacked = (bytes) => (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).toString('latin1');

async function storedBlobs(world) {
  const contents = world.db
    ? world
        .db()
        .all('SELECT hex(content) AS hex FROM blobs')
        .map(({ hex }) => Buffer.from(hex, 'hex'))
    : (await world.list('Secret')).flatMap(({ data = {} }) =>
        Object.values(data).map((part) => Buffer.from(part, 'base64')),
      );
  return contents.map(unpacked);
}

/** Checks that the value is nowhere in clear, and returns the serials of the encrypted states that nigari keeps. */
async function expectEncrypted(world) {
  const hidden = readFileSync(join(world.dir, 'hidden'), 'utf8');
  expect(hidden).toHaveLength(36);
  if (world.data) {
    // Another process has to read the files: closing the database's file here would drop this one's SQLite locks.
    const found = await start('grep', ['-rlF', hidden, world.data], {}).exited;
    expect(found).toMatchObject({ code: 1, stdout: '' });
  }
  const blobs = await storedBlobs(world);
  expect(blobs.filter((text) => text.includes(hidden))).toEqual([]);
  for (const value of [hidden, passphrase]) expect(world.printed()).not.toContain(value);
  return blobs.filter((text) => text.includes('"encrypted_data"')).flatMap((text) => JSON.parse(text).serial ?? []);
}

const app = (subject, spec = {}) => terraform('app', { approvePlan: 'auto', vars: vars({ subject }), ...spec });

test('set in the module, for state and plans: snapshots stay encrypted, and one replaces lost local state', async () => {
  const world = embeddedWorld('tofu');
  const run = async (code) => {
    const result = await world.run();
    expect(result.code, result.all).toBe(code);
  };
  await world.commit({
    'app/main.tf': moduleFor(world),
    'app/encryption.tf': `variable "passphrase" {}\nterraform {\n  encryption {${encryption(['state', 'plan'], 'var.passphrase')}}\n}\n`,
  });
  const spec = { varsFrom: [{ kind: 'Secret', name: 'key' }] };
  await world.declare(secret('key', { passphrase }), app('one', spec));
  await run(0);
  const first = await world.state('app');
  expect(first).toHaveProperty('encrypted_data');

  await world.declare(app('two', { ...spec, approvePlan: undefined }));
  await run(2);
  await world.approve('app', await world.pending('app'));
  await run(0);
  expect(await world.outputs('app')).toEqual({ greeting: 'Hello, two!' });
  expect(await expectEncrypted(world)).toContain(first.serial);

  rmSync(join(world.data, 'state/default/app'), { recursive: true });
  await run(2);
  expect(readyOf(await world.get('app')).reason).toBe('StateChanged');
  const { items } = await world.json('state', 'snapshots', 'app');
  const snapshot = items.find(({ serial }) => serial === first.serial);
  expect(snapshot).toMatchObject({ lineage: first.lineage, resources: 2 });
  const restored = await world.cli('state', 'restore', 'app', String(snapshot.number));
  expect(restored.code, restored.all).toBe(0);
  expect(await world.state('app')).toHaveProperty('encrypted_data');
  expect((await world.json('state', 'list', 'app')).resources).toEqual([
    'terraform_data.greeting',
    'terraform_data.hidden',
  ]);

  // The snapshot is from before the second apply, so it does not know the greeting which that made.
  await run(1);
  expect((await world.get('app')).status.lostResources).toEqual(['terraform_data.greeting']);
  await expectEncrypted(world);
});

const remotes = {
  'embedded, in PostgreSQL, with plans in clear': async () => {
    const server = await startPostgres();
    const backend = { hcl: 'backend "pg" {}', settings: { conn_str: server.url } };
    return { world: embeddedWorld('tofu'), server, read: server.read, targets: ['state'], ...backend };
  },
  'in pods, in S3, with encrypted plans': async () => {
    const [world, server] = await Promise.all([kubernetesWorld('tofu').then(fenced), startS3('states')]);
    const backend = { hcl: s3Backend(server, 'app'), settings: s3Credentials() };
    return { world, server, read: () => server.read('app'), targets: ['state', 'plan'], ...backend };
  },
};

test.each(Object.keys(remotes))(
  'set by TF_ENCRYPTION, %s: state from an outage is kept encrypted, and pushed',
  async (name) => {
    const { world, server, read, targets, hcl, settings } = await remotes[name]();
    const spec = {
      backendConfig: { customConfiguration: hcl },
      backendConfigsFrom: [{ kind: 'Secret', name: 'backend' }],
      runnerPodTemplate: { spec: { envFrom: [{ secretRef: { name: 'encryption' } }] } },
    };
    await world.commit({ 'app/main.tf': moduleFor(world) });
    await world.declare(
      secret('backend', settings),
      secret('encryption', { TF_ENCRYPTION: encryption(targets) }),
      app('one', spec),
    );
    await world.up();
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ greeting: 'Hello, one!' });
    const before = JSON.parse(await read());
    expect(before).toHaveProperty('encrypted_data');

    const gate = world.probes.close('inside');
    await world.declare(app('two', spec));
    await gate.reached();
    await server.stop();
    gate.open();
    await world.until('app', 'StateNotSaved');
    expect(Math.max(...(await expectEncrypted(world)))).toBeGreaterThan(before.serial);

    await world.loseWorkDir('app');
    await server.resume();
    expect(readyOf(await world.reconcile('app'))).toMatchObject({ status: 'True' });
    expect(JSON.parse(await read())).toMatchObject({ lineage: before.lineage, encrypted_data: expect.any(String) });
    expect(await world.outputs('app')).toEqual({ greeting: 'Hello, two!' });
    expect(world.probes.effects()).toEqual(['created', 'created']);
    await world.cli('logs', 'app');
    await expectEncrypted(world);
  },
);
