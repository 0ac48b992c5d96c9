import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fenced, s3Backend, s3Credentials, s3Keys, s3Settings, startS3 } from '../support/servers/s3.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomes, inBothHomesSwapped } from '../support/worlds/homes.ts';
import { configMap, greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { engines, readyOf } from '../support/worlds/world.ts';

const auto = { approvePlan: 'auto' };
const rotatedKeys = { accesskey: 'next-access-key', secretkey: 'next-secret-key' };
const anySecretKey = /(test|next|wrong)-secret-key/;

const foreignLock = () => ({
  ID: '7d1c2f6e-52a4-4c0b-9a53-0f6d1f0b8e11',
  Operation: 'OperationTypeApply',
  Who: 'ada@laptop',
  Created: new Date(Date.now() - 3.01 * 3_600_000).toISOString(),
});

const stateIn = async (s3, key) => JSON.parse(await s3.read(key));
const resourceId = (state) => state.resources[0].instances[0].attributes.id;

async function succeed(world, ...args) {
  const result = await world.cli(...args);
  expect(result.code, result.all).toBe(0);
}

test.each(engines)(
  'CI jobs with a fresh data folder each pass the backend by --backend-config (%s)',
  async (engine) => {
    const [world, s3] = await Promise.all([fenced(embeddedWorld(engine)), startS3('states')]);
    Object.assign(world.env, { NIGARI_PLAN_KEY: 'shared between jobs', CI: 'true' });
    await world.commit({
      'app/main.tf': `terraform {\n  backend "s3" {}\n}\n${greeting(world.probes.effect('created'))}`,
    });
    const key = 'teams/a=b/app.tfstate';
    async function job(spec, overrides = {}) {
      rmSync(world.data, { recursive: true, force: true });
      await world.declare(terraform('app', spec));
      const settings = Object.entries({ ...s3Settings(s3), ...s3Credentials(), key, ...overrides });
      const result = await world.run('-o', 'json', ...settings.flatMap((pair) => ['--backend-config', pair.join('=')]));
      const [resource] = result.json().items;
      return { ...result, ...readyOf(resource), id: resource.status.plan?.pending };
    }

    const planned = await job({});
    expect(planned.code, planned.all).toBe(2);
    expect(planned.stderr).not.toContain('local state');
    expect(await job({}, { secret_key: 'wrong-secret-key' })).toMatchObject({ code: 1, reason: 'TFExecInitFailed' });

    // Jobs often get short-lived credentials, so the one that applies has others than the one that planned.
    await s3.stop();
    await s3.resume(rotatedKeys);
    const rotated = s3Credentials(rotatedKeys);
    expect(await job({ approvePlan: planned.id }, rotated)).toMatchObject({
      code: 0,
      reason: 'TerraformAppliedSucceed',
    });
    expect(await s3.keys()).toEqual([key]);
    expect((await stateIn(s3, key)).outputs.greeting.value).toBe('Hello, World!');
    expect(await job({ approvePlan: planned.id }, rotated)).toMatchObject({ code: 0, id: undefined });

    // An approval is for one state. It must not create everything again under another key.
    expect((await job({ approvePlan: planned.id }, { ...rotated, key: 'mistyped.tfstate' })).code).toBe(2);
    await s3.put({ [`${key}.tflock`]: JSON.stringify(foreignLock()) });
    expect(await job({ ...auto, vars: vars({ subject: 'next' }) }, rotated)).toMatchObject({
      code: 1,
      reason: 'LockHeld',
      message: expect.stringContaining('ada@laptop'),
    });
    expect(world.probes.effects()).toEqual(['created']);
    expect(world.printed()).not.toMatch(anySecretKey);
  },
);

inBothHomes('S3 by backendConfigsFrom', (newWorld) => {
  test('new keys move nothing, state moves only when told to, and a foreign lock needs force-unlock', async () => {
    const [world, s3] = await Promise.all([newWorld().then(fenced), startS3('states')]);
    const place = (key) => configMap('place', { ...s3Settings(s3), key });
    const app = (spec = {}) =>
      terraform('app', {
        backendConfig: { customConfiguration: 'backend "s3" {}' },
        backendConfigsFrom: [
          { kind: 'ConfigMap', name: 'place' },
          { kind: 'Secret', name: 'keys' },
        ],
        ...auto,
        ...spec,
      });
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
    await world.declare(place('first'), secret('keys', s3Credentials()), app());
    await world.up();
    await world.applied('app');
    expect([await s3.keys(), await world.state('app')]).toEqual([['first'], undefined]);
    const id = resourceId(await stateIn(s3, 'first'));

    await s3.stop();
    await s3.resume(rotatedKeys);
    await world.declare(secret('keys', s3Credentials(rotatedKeys)));
    await world.reconcile('app');
    await world.until('app', 'NoDrift');

    const copy = { ...(await stateIn(s3, 'first')), lineage: 'of-another-team' };
    const foreign = JSON.stringify(copy).replaceAll(id, 'their-resource');
    await s3.put({ taken: foreign });
    await world.declare(place('taken'));
    await world.until('app', 'StateChanged');
    expect(await world.cli('state', 'migrate', 'app')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('does not overwrite'),
    });
    expect(await s3.read('taken')).toBe(foreign);

    await world.declare(place('second'));
    await world.reconcile('app');
    await world.until('app', 'StateChanged');
    await succeed(world, 'state', 'migrate', 'app');
    expect(resourceId(await stateIn(s3, 'second'))).toBe(id);
    expect(readyOf(await world.reconcile('app')).status).toBe('True');

    await world.declare(app({ workspace: 'staging' }));
    await world.until('app', 'StateChanged');
    await succeed(world, 'state', 'migrate', 'app');
    expect(resourceId(await stateIn(s3, 'env:/staging/second'))).toBe(id);
    expect(readyOf(await world.reconcile('app')).status).toBe('True');

    const [lock, lockKey] = [foreignLock(), 'env:/staging/second.tflock'];
    await s3.put({ [lockKey]: JSON.stringify(lock) });
    const { status } = await world.reconcile('app');
    expect([readyOf({ status }).reason, status.lock]).toEqual(['LockHeld', { pending: lock.ID }]);
    expect(status.conditions.find(({ type }) => type === 'StateLocked')).toMatchObject({
      status: 'True',
      message: expect.stringMatching(/ada@laptop.*\b3 ?h/s),
    });
    expect(await s3.keys()).toContain(lockKey);
    await succeed(world, 'force-unlock', 'app');

    expect(await s3.keys()).toEqual(['env:/staging/second', 'first', 'second', 'taken']);
    expect(world.probes.effects()).toEqual(['created']);
    await Promise.all(['logs', 'explain', 'history'].map((command) => world.cli(command, 'app')));
    expect(world.printed()).not.toMatch(anySecretKey);
  });
});

inBothHomesSwapped('S3 by a whole block', (newWorld) => {
  test("the home's own state moves to customConfiguration's, which the module's block then finds", async () => {
    const [world, s3] = await Promise.all([newWorld().then(fenced), startS3('states')]);
    const module = greeting(world.probes.effect('created'));
    const runnerPodTemplate = { spec: { envFrom: [{ secretRef: { name: 'keys' } }] } };
    const app = (spec = {}) => terraform('app', { runnerPodTemplate, ...auto, ...spec });
    const keys = secret('keys', { AWS_ACCESS_KEY_ID: s3Keys.accesskey, AWS_SECRET_ACCESS_KEY: s3Keys.secretkey });
    await world.commit({ 'app/main.tf': module });
    await world.declare(keys, app());
    await world.up();
    await world.applied('app');
    const before = await world.state('app');

    await world.declare(app({ backendConfig: { customConfiguration: s3Backend(s3, 'app') } }));
    expect(readyOf(await world.until('app', 'StateChanged')).message).toContain('nigari state migrate');
    expect(await s3.keys()).toEqual([]);
    await succeed(world, 'state', 'migrate', 'app');
    expect([resourceId(await stateIn(s3, 'app')), await world.state('app')]).toEqual([resourceId(before), before]);
    expect(await world.json('state', 'list', 'app')).toMatchObject({ resources: ['terraform_data.greeting'] });

    await world.commit({ 'app/backend.tf': `terraform {\n${s3Backend(s3, 'app')}}\n` });
    await world.reconcile('app');
    await world.declare(app({ backendConfig: { disable: true }, vars: vars({ subject: 'bucket' }) }));
    await world.applied('app');
    expect((await world.history('app'))[0].counts).toMatchObject({ replace: 1 });
    expect((await stateIn(s3, 'app')).outputs.greeting.value).toBe('Hello, bucket!');

    await s3.put({ app: null });
    expect(readyOf(await world.reconcile('app')).reason).toBe('StateChanged');
    expect(world.probes.effects()).toEqual(['created', 'created']);
  });
});
