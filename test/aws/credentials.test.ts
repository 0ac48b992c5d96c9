import { describe, expect, test } from 'vitest';
import type { Credentials } from '../support/servers/moto.ts';
import { secret } from '../support/worlds/manifests.ts';
import { engines, readyOf } from '../support/worlds/world.ts';
import { app, awsWorld, envSecret, expectExit, parameter, stateKey } from './world.ts';

const files = { 'app/main.tf': parameter('colour', 'green') };

const asSettings = ({ accessKey, secretKey, token }: Credentials) => ({
  access_key: accessKey,
  secret_key: secretKey,
  token,
});

const signersOf = (moto, action: string) => [
  ...new Set(moto.calls.filter((call) => call.action.startsWith(action)).map(({ accessKey }) => accessKey)),
];

async function expectNoneShown(world, ...all: Credentials[]) {
  for (const command of ['logs', 'explain', 'history']) expectExit(await world.cli(command, 'app'), 0);
  for (const { secretKey, token } of all) {
    expect(world.printed()).not.toContain(secretKey);
    expect(world.printed()).not.toContain(token);
  }
}

describe.each(engines)('STS credentials that expire while a plan waits (%s)', (engine) => {
  test('in envFrom, the plan keeps its ID through failing checks, and the saved file is applied', async () => {
    const world = await awsWorld(engine, files);
    const { moto } = world;
    const first = await moto.assumeRole();
    await world.declare(envSecret(first), app());
    await world.up();
    const id = await world.pending('app');

    moto.expire(first);
    expect(readyOf(await world.reconcile('app'))).toMatchObject({
      status: 'False',
      message: expect.stringContaining('ExpiredToken'),
    });

    const second = await moto.assumeRole();
    await world.declare(envSecret(second));
    expect(await world.pending('app')).toBe(id);
    expect(await moto.parameters()).toEqual({});

    const plans = world.probes.calls('plan');
    await world.approve('app', id);
    await world.applied('app', id);
    expect(world.probes.calls('plan')).toBe(plans);
    expect(await moto.parameters()).toEqual({ '/app/colour': 'green' });
    expect(signersOf(moto, 'PutParameter')).toEqual([second.accessKey]);
    expect(await world.bucketKeys()).toEqual([stateKey]);
    expect(await world.inState()).toEqual(['aws_ssm_parameter.colour']);
    expect(await world.state('app')).toBeUndefined();
    await expectNoneShown(world, first, second);
    await world.expectEmptyBarePlan(second);
  });

  test("in backendConfigsFrom, the approved plan is made again, where the bare engine's apply fails", async () => {
    const world = await awsWorld(engine, files);
    const { moto } = world;
    const secrets = (credentials: Credentials) => [envSecret(credentials), secret('state', asSettings(credentials))];
    const flags = (credentials: Credentials) =>
      Object.entries(asSettings(credentials)).map(([name, value]) => `-backend-config=${name}=${value}`);
    const first = await moto.assumeRole();
    await world.declare(...secrets(first), app({ backendConfigsFrom: [{ kind: 'Secret', name: 'state' }] }));
    expectExit(await world.run(), 2);
    const id = await world.pending('app');
    await world.approve('app', id);
    const barePlan = `${world.dir}/bare.tfplan`;
    const planner = await world.bareEngine(first, ...flags(first));
    expectExit(await planner('plan', `-out=${barePlan}`), 0);

    moto.expire(first);
    const second = await moto.assumeRole();
    const applier = await world.bareEngine(second, ...flags(second));
    expect(await applier('apply', barePlan)).toMatchObject({ code: 1, all: expect.stringContaining('ExpiredToken') });
    expect(await moto.parameters()).toEqual({});

    moto.calls.length = 0;
    await world.declare(...secrets(second));
    expectExit(await world.run(), 0);
    await world.applied('app', id);
    expect((await world.cli('logs', 'app')).stdout).toContain(`Making ${id} again`);
    expect(moto.calls.filter(({ refused }) => refused)).toEqual([]);
    expect(await world.history('app')).toMatchObject([{ number: 1, result: 'applied' }]);
    expect(await moto.parameters()).toEqual({ '/app/colour': 'green' });
    expect(await world.bucketKeys()).toEqual([stateKey]);
    expect(await world.inState()).toEqual(['aws_ssm_parameter.colour']);
    await expectNoneShown(world, first, second);
  });
});

test('an approval outlasts an apply that cannot read state because its credentials have expired', async () => {
  const world = await awsWorld('tofu', files);
  const { moto } = world;
  const first = await moto.assumeRole();
  await world.declare(envSecret(first), app());
  expectExit(await world.run(), 2);
  const id = await world.pending('app');

  moto.expire(first);
  await world.approve('app', id);
  expectExit(await world.run(), 1);
  expect(readyOf(await world.get('app')).message).toContain('ExpiredToken');
  expect([await moto.parameters(), await world.bucketKeys()]).toEqual([{}, []]);

  await world.declare(envSecret(await moto.assumeRole()));
  expectExit(await world.run(), 0);
  await world.applied('app', id);
  expect(await moto.parameters()).toEqual({ '/app/colour': 'green' });
});
