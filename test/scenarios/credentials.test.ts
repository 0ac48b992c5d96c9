import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stateServer } from '../support/servers/state-server.ts';
import { inBothHomes, inOneHome } from '../support/worlds/homes.ts';
import { roleBinding } from '../support/worlds/kubernetes.ts';
import { secret, terraform } from '../support/worlds/manifests.ts';

/** A resource whose creation writes the expression, as the shell expands it, to a file. */
const noting = (file, text, environment = '{}') => `resource "terraform_data" "a" {
  provisioner "local-exec" {
    command     = "echo ${text} > ${file}"
    environment = ${environment}
  }
}
`;
const noted = (file) => readFileSync(file, 'utf8').trim();
const from = (name) => ({ envFrom: [{ secretRef: { name } }] });

inBothHomes('credentials', (newWorld, home) => {
  test('a rotated one keeps the approval, a new region does not, and each phase has only its own', async () => {
    const world = await newWorld();
    const file = join(world.dir, 'seen');
    const code = `variable "session" { ephemeral = true }
${noting(file, '$AWS_SESSION_TOKEN $S $ROLE_SECRET $ONLY_PLAN', '{ S = var.session }')}`;
    await world.commit({ 'app/main.tf': code });
    const credentials = (n, region = 'eu-west-1') => [
      secret('aws', { AWS_SESSION_TOKEN: `token-${n}`, AWS_REGION: region, TF_VAR_session: `session-${n}` }),
      secret('writer', { ROLE_SECRET: `writer-${n}` }),
    ];
    const inPods = home.includes('pods');
    if (inPods) {
      const account = { kind: 'ServiceAccount', name: 'writer', namespace: world.namespace };
      await world.declare(
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'writer' } },
        roleBinding('nigari-runner', account),
      );
    }
    const phases = {
      plan: { env: [{ name: 'ONLY_PLAN', value: 'leaked' }] },
      apply: { ...from('writer'), serviceAccountName: 'writer' },
    };
    const shared = { ...from('aws'), env: [{ name: 'ROLE_SECRET', value: 'reader' }] };
    await world.declare(
      ...credentials(1, 'us-east-1'),
      terraform('app', { runnerPodTemplate: { spec: shared }, phases }),
    );
    await world.up();
    const elsewhere = await world.pending('app');
    await world.declare(...credentials(1));
    const id = await world.pending('app', { not: [elsewhere] });

    await world.declare(...credentials(2));
    await world.reconcile('app');
    const plans = world.probes.calls('plan');
    await world.approve('app', id);
    await world.applied('app', id);
    expect(noted(file)).toBe('token-2 session-2 writer-2');
    expect(world.probes.calls('plan')).toBe(plans);
    expect(world.printed()).not.toMatch(/token-\d|writer-\d/);
    if (home.includes('embedded'))
      expect(world.db().all("SELECT 1 FROM blobs WHERE instr(content, 'writer-')")).toEqual([]);
    if (!inPods) return;
    const accounts = (await world.list('Pod')).map(({ spec }) => [
      spec.serviceAccountName,
      spec.containers[0].envFrom.map(({ secretRef }) => secretRef.name).join(),
    ]);
    expect(Object.fromEntries(accounts)).toEqual({ 'tf-runner': 'aws', writer: 'aws,writer' });
  });
});

inOneHome('a plan that holds a credential', (newWorld) => {
  test('is made again with the new variable, backend password and mapped file', async () => {
    const [world, { store, backendConfig }] = [await newWorld(), await stateServer()];
    const file = join(world.dir, 'seen');
    await world.commit({
      'app/main.tf': `variable "jwt" {}\n${noting(file, '$JWT $(cat cert)', '{ JWT = var.jwt }')}`,
    });
    const rotate = (n) => {
      store.password = `password-${n}`;
      return world.declare(
        secret('backend', { username: 'ci', password: store.password }),
        secret('values', { jwt: `jwt-number-${n}`, cert: `cert-number-${n}` }),
      );
    };
    await rotate(1);
    await world.declare(
      terraform('app', {
        backendConfig,
        backendConfigsFrom: [{ kind: 'Secret', name: 'backend' }],
        varsFrom: [{ kind: 'Secret', name: 'values', varsKeys: ['jwt'] }],
        fileMappings: [{ secretRef: { name: 'values', key: 'cert' }, location: 'workspace', path: 'cert' }],
        rotating: ['jwt', 'cert'],
      }),
    );
    await world.up();
    const id = await world.pending('app');
    await rotate(2);
    await world.approve('app', id);
    await world.applied('app', id);
    expect(noted(file)).toBe('jwt-number-2 cert-number-2');
    expect(world.probes.calls('plan')).toBe(2);
  });

  test('keeps its approval when the backend turns its apply away, and is applied once the credential is renewed', async () => {
    const [world, { store, backendConfig }] = [await newWorld(), await stateServer()];
    await world.commit({ 'app/main.tf': 'resource "terraform_data" "a" { input = plantimestamp() }' });
    const login = (password) => secret('login', { TF_HTTP_USERNAME: 'ci', TF_HTTP_PASSWORD: password });
    await world.declare(
      login('password-1'),
      terraform('app', { backendConfig, runnerPodTemplate: { spec: from('login') } }),
    );
    await world.up();
    const id = await world.pending('app');
    store.refused = ['GET'];
    await world.approve('app', id);
    await world.until('app', 'TFExecApplyFailed');

    Object.assign(store, { refused: [], password: 'password-2' });
    await world.declare(login('password-2'));
    await world.applied('app', id);
    expect(world.probes.calls('plan')).toBe(1);
  });

  test('is made again if it has waited with a token that it read, and the approved values are applied whatever that finds', async () => {
    const world = await newWorld();
    const [token, file] = [join(world.dir, 'token'), join(world.dir, 'seen')];
    const reading = `data "local_file" "token" { filename = "${token}" }\n`;
    await world.commit({
      'app/main.tf': reading + noting(file, '$T', '{ T = data.local_file.token.content }'),
      'copy/main.tf': `${reading}output "copy" { value = data.local_file.token.content }`,
      'auto/main.tf': `${reading}resource "terraform_data" "a" {}`,
    });
    writeFileSync(token, 'first');
    await world.declare(terraform('app'), terraform('copy'), terraform('auto', { approvePlan: 'auto' }));
    await world.up();
    const [id, copy] = [await world.pending('app'), await world.pending('copy')];
    await world.applied('auto');
    expect(world.probes.calls('plan', 'auto')).toBe(1);

    writeFileSync(token, 'second');
    await Promise.all([world.approve('app', id), world.approve('copy', copy)]);
    await world.applied('app', id);
    expect(noted(file)).toBe('second');
    await world.applied('copy', copy);
    expect((await world.state('copy')).outputs.copy.value).toBe('first');
  });
});
