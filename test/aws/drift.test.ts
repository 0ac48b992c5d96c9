import { expect, test } from 'vitest';
import { atLeast, readyOf } from '../support/worlds/world.ts';
import { app, awsWorld, envSecret, expectExit, parameter } from './world.ts';

const release = (version: string) => ({ 'app/release.tf': parameter('release', version) });
const values = (colour: string, version: string) => ({ '/app/colour': colour, '/app/release': version });

test.each(atLeast('tofu'))('under holdDrift, commits flow and any repair of drift waits (%s)', async (engine) => {
  const world = await awsWorld(engine, { 'app/main.tf': parameter('colour', 'green'), ...release('1') });
  const { moto } = world;
  const credentials = await moto.assumeRole();
  await world.declare(envSecret(credentials), app({ approvePlan: 'auto', guardrails: { holdDrift: true } }));
  expectExit(await world.run(), 0);

  await world.commit(release('2'));
  expectExit(await world.run(), 0);
  expect(await moto.parameters()).toEqual(values('green', '2'));

  await moto.putParameter('/app/colour', 'red');
  expectExit(await world.run(), 2);
  const drifted = await world.get('app');
  expect(readyOf(drifted)).toMatchObject({
    status: 'False',
    reason: 'DriftDetected',
    message: expect.stringContaining('aws_ssm_parameter.colour'),
  });
  const held = [{ name: 'holdDrift', action: 'hold', message: expect.stringContaining('aws_ssm_parameter.colour') }];
  expect(drifted.status).toMatchObject({ plan: { isDriftDetectionPlan: true }, guardrails: held });
  expect(await moto.parameters()).toEqual(values('red', '2'));

  await world.commit(release('3'));
  expectExit(await world.run(), 2);
  const { status } = await world.get('app');
  expect(status.guardrails).toMatchObject(held);
  expect(status.guardrails[0].message).not.toContain('aws_ssm_parameter.release');
  expect(status.plan.pending).not.toBe(drifted.status.plan.pending);
  expect(await moto.parameters()).toEqual(values('red', '2'));

  await world.approve('app', status.plan.pending);
  expectExit(await world.run(), 0);
  await world.applied('app', status.plan.pending);
  expect(await moto.parameters()).toEqual(values('green', '3'));
  await world.expectEmptyBarePlan(credentials);
});
