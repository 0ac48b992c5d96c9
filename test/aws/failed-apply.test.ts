import { expect, test } from 'vitest';
import { engines, readyOf } from '../support/worlds/world.ts';
import { app, awsWorld, envSecret, expectExit, parameter, stateKey } from './world.ts';

const chain = [
  parameter('first', 'ours'),
  parameter('taken', 'ours', 'depends_on = [aws_ssm_parameter.first]'),
  parameter('last', 'ours', 'depends_on = [aws_ssm_parameter.taken]'),
].join('');

const chainWithPause = (command: string) => `
${parameter('first', 'ours')}
resource "terraform_data" "pause" {
  depends_on = [aws_ssm_parameter.first]
  provisioner "local-exec" {
    command = "${command}"
  }
}
${parameter('last', 'ours', 'depends_on = [terraform_data.pause]')}
`;

const created = (planText: string) => [...planText.matchAll(/# (\S+) will be created/g)].map(([, address]) => address);

test.each(engines)('a half-failed apply keeps what it made, and the next plan has the rest (%s)', async (engine) => {
  const world = await awsWorld(engine, { 'app/main.tf': chain });
  const { moto } = world;
  const credentials = await moto.assumeRole();
  await world.declare(envSecret(credentials), app());
  expectExit(await world.run(), 2);
  const id = await world.pending('app');

  await moto.putParameter('/app/taken', 'theirs');
  await world.approve('app', id);
  expectExit(await world.run(), 1);
  const failed = await world.get('app');
  expect(readyOf(failed)).toMatchObject({ status: 'False', reason: 'TFExecApplyFailed' });
  expect(readyOf(failed).message).toContain('ParameterAlreadyExists');
  expect(failed.status.plan?.lastApplied).toBeUndefined();
  expect(failed.status.lastAppliedRevision).toBeUndefined();
  expect(failed.status.lostResources).toBeUndefined();
  expect(await moto.parameters()).toEqual({ '/app/first': 'ours', '/app/taken': 'theirs' });
  expect(await world.inState()).toEqual(['aws_ssm_parameter.first']);
  expect(await world.bucketKeys()).toEqual([stateKey]);

  await moto.deleteParameter('/app/taken');
  expectExit(await world.run(), 2);
  const next = await world.pending('app', { not: [id] });
  const rest = ['aws_ssm_parameter.last', 'aws_ssm_parameter.taken'];
  expect(created((await world.cli('show', 'plan', 'app')).stdout)).toEqual(rest);
  const bare = await world.bareEngine(credentials);
  expect(created((await bare('plan')).stdout)).toEqual(rest);
  expect(await moto.parameters()).toEqual({ '/app/first': 'ours' });

  await world.approve('app', next);
  expectExit(await world.run(), 0);
  expect(await moto.parameters()).toEqual({ '/app/first': 'ours', '/app/taken': 'ours', '/app/last': 'ours' });
  expect(await world.inState()).toEqual(['aws_ssm_parameter.first', ...rest]);
  const history = await world.history('app');
  expect(history.map(({ result, counts }) => [result, counts])).toEqual([
    ['applied', { create: 2 }],
    ['failed', { create: 3 }],
  ]);
});

test('when credentials expire during an apply, the next ones save its state and release its lock', async () => {
  const world = await awsWorld('tofu');
  const { moto } = world;
  await world.commit({ 'app/main.tf': chainWithPause(world.probes.effect('paused')) });
  const first = await moto.assumeRole();
  await world.declare(envSecret(first), app({ approvePlan: 'auto' }));
  const pause = world.probes.close('inside');
  const running = world.run();
  await pause.reached();
  moto.expire(first);
  pause.open();
  expectExit(await running, 1);
  expect(readyOf(await world.get('app'))).toMatchObject({ status: 'False', reason: 'StateNotSaved' });
  expect(await moto.parameters()).toEqual({ '/app/first': 'ours' });
  expect(await world.bucketKeys()).toContain(`${stateKey}.tflock`);

  await world.declare(envSecret(await moto.assumeRole()));
  expectExit(await world.run(), 0);
  expect(await moto.parameters()).toEqual({ '/app/first': 'ours', '/app/last': 'ours' });
  expect(await world.inState()).toEqual(['aws_ssm_parameter.first', 'aws_ssm_parameter.last', 'terraform_data.pause']);
  expect(await world.bucketKeys()).toEqual([stateKey]);
  expect(world.probes.effects()).toEqual(['paused']);
});
