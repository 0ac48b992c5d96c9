import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, test } from 'vitest';
import { startNigari } from '../support/cli.ts';
import { tempDir } from '../support/files.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { engines } from '../support/worlds/world.ts';
import { asEnv, awsWorld, expectExit, stateKey } from './world.ts';

/** The zip holds the time of its plan, so only the file that the approved plan wrote has the approved hash. */
const lambda = `
data "archive_file" "code" {
  type        = "zip"
  output_path = "\${path.module}/builds/code.zip"
  source {
    filename = "index.mjs"
    content  = file("\${path.module}/index.mjs")
  }
  source {
    filename = "built-at.txt"
    content  = plantimestamp()
  }
}

resource "terraform_data" "build" {
  triggers_replace = plantimestamp()
}

resource "aws_iam_role" "greeter" {
  name = "greeter"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_lambda_function" "greeter" {
  function_name    = "greeter"
  role             = aws_iam_role.greeter.arn
  runtime          = "nodejs22.x"
  handler          = "index.handler"
  filename         = data.archive_file.code.output_path
  source_code_hash = data.archive_file.code.output_base64sha256
  depends_on       = [terraform_data.build]
}
`;

const files = { 'app/main.tf': lambda, 'app/index.mjs': "export const handler = async () => 'Hello';\n" };

/** Runs a CI job with credentials, a data folder and a home of its own. None of them outlasts it. */
async function job(world, spec: object) {
  const [dir, credentials] = [tempDir(), await world.moto.assumeRole()];
  const env = { ...world.env, ...asEnv(credentials), HOME: dir, CI: 'true', NIGARI_PLAN_KEY: 'shared between jobs' };
  const cli = (...args: string[]) =>
    startNigari(['--data', join(dir, 'data'), '--engine', world.engine, ...args], { cwd: dir, env }).exited;
  await world.declare(terraform('app', spec));
  const store = join(world.dir, 'plans');
  const result = await cli('run', '-f', world.manifests, '--plan-store', store, '--pass-env', 'AWS_*', '-o', 'json');
  onTestFailed(() => console.error(result.stderr));
  const plan = await cli('show', 'plan', 'app');
  world.moto.expire(credentials);
  rmSync(dir, { recursive: true });
  return {
    ...result,
    plan: result.json().items[0].status.plan,
    plannedHash: /source_code_hash += (?:"\S+" -> )?"(\S+)"/.exec(plan.stdout)?.[1],
  };
}

test.each(engines)('a second job deploys the very zip that the approved plan made, once (%s)', async (engine) => {
  const world = await awsWorld(engine, files);
  const { moto } = world;
  const planned = await job(world, {});
  expectExit(planned, 2);
  expect(planned.plannedHash).toMatch(/^\S{43}=$/);
  expect(await moto.functions()).toEqual([]);

  const approval = { approvePlan: planned.plan.pending };
  const applied = await job(world, approval);
  expectExit(applied, 0);
  expect(applied.plan.lastApplied).toBe(planned.plan.pending);
  expect(world.probes.calls('plan')).toBe(1);
  const deployed = [{ FunctionName: 'greeter', CodeSha256: planned.plannedHash }];
  expect(await moto.functions()).toMatchObject(deployed);
  expect(await world.bucketKeys()).toEqual([stateKey]);
  expect(await world.inState()).toEqual([
    'aws_iam_role.greeter',
    'aws_lambda_function.greeter',
    'terraform_data.build',
  ]);

  const repeated = await job(world, approval);
  expectExit(repeated, 2);
  expect(repeated.stderr).toContain(`${planned.plan.pending} is spent`);
  expect(repeated.plannedHash).toMatch(/^\S{43}=$/);
  expect(repeated.plannedHash).not.toBe(planned.plannedHash);
  expect(await moto.functions()).toMatchObject(deployed);
  expect(world.probes.calls('apply')).toBe(1);
});
