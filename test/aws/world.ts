// An embedded home whose module `app` uses the real AWS provider and keeps its state in S3, both on moto.
import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { start } from '../support/cli.ts';
import { type Credentials, region, startMoto } from '../support/servers/moto.ts';
import { s3Backend } from '../support/servers/s3.ts';
import { awsCliConfig } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { secret, terraform } from '../support/worlds/manifests.ts';

const bucketName = 'states';
export const stateKey = 'app.tfstate';

export const asEnv = ({ accessKey, secretKey, token }: Credentials) => ({
  AWS_ACCESS_KEY_ID: accessKey,
  AWS_SECRET_ACCESS_KEY: secretKey,
  AWS_SESSION_TOKEN: token,
});

/** The Secret from which `app` takes its environment. */
export const envSecret = (credentials: Credentials) => secret('aws', asEnv(credentials));

export const app = (spec = {}) =>
  terraform('app', { runnerPodTemplate: { spec: { envFrom: [{ secretRef: { name: 'aws' } }] } }, ...spec });

export const parameter = (name: string, value: string, more = '') => `
resource "aws_ssm_parameter" "${name}" {
  name           = "/app/${name}"
  type           = "String"
  insecure_value = "${value}"
  ${more}
}
`;

const settings = (url: string) => `
terraform {
${s3Backend({ endpoint: new URL(url).host, bucketName }, stateKey)}}

provider "aws" {
  region                      = "${region}"
  max_retries                 = 1
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
  endpoints {
    iam    = "${url}"
    lambda = "${url}"
    ssm    = "${url}"
    sts    = "${url}"
  }
}
`;

export async function awsWorld(engine: string, files: Record<string, string> = {}) {
  const moto = await startMoto();
  await moto.makeBucket(bucketName);
  const world = embeddedWorld(engine);
  Object.assign(world.env, { TF_CLI_CONFIG_FILE: awsCliConfig, HTTPS_PROXY: moto.url });
  await world.commit({ 'app/aws.tf': settings(moto.url), ...files });

  /** Initialises a plain copy of the module as it is now, and returns a function that runs the engine there. */
  async function bareEngine(credentials: Credentials, ...initArgs: string[]) {
    const cwd = mkdtempSync(join(world.dir, 'bare-'));
    cpSync(join(world.repo.dir, 'app'), cwd, { recursive: true });
    const env = { ...world.env, ...asEnv(credentials), TF_CLI_ARGS: '-no-color', TF_INPUT: '0' };
    const run = (...args: string[]) => start(engine, args, { cwd, env }).exited;
    expectExit(await run('init', ...initArgs), 0);
    return run;
  }

  return Object.assign(world, {
    moto,
    bareEngine,
    /** The bare engine finds that code, state and moto agree. */
    async expectEmptyBarePlan(credentials: Credentials) {
      const bare = await bareEngine(credentials);
      expectExit(await bare('plan', '-detailed-exitcode'), 0);
    },
    /** What the state's bucket holds, locks included. */
    bucketKeys: () => moto.objectKeys(bucketName),
    /** The addresses of the managed resources that the state in S3 holds. */
    async inState() {
      const { resources } = JSON.parse(await moto.readObject(bucketName, stateKey));
      return resources
        .filter(({ mode, instances }) => mode === 'managed' && instances.length)
        .map(({ type, name }) => `${type}.${name}`);
    },
  });
}

export const expectExit = (result, code: number) => expect(result.code, result.all).toBe(code);
