// A network and some parameters, with the real AWS provider against moto, on a warm runner.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { awsCliConfig, toolBin } from '../../test/support/tools.ts';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { against, fewRounds, medians, type Row, sample, time, until, withRest } from '../measure.ts';
import { createProject, quiet } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const network = (url: string, name: string, edition: number) => `
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "bench"
  secret_key                  = "bench"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  endpoints {
    ec2 = "${url}"
    ssm = "${url}"
    sts = "${url}"
  }
}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}
resource "aws_subnet" "zone" {
  count      = 6
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  tags       = { Edition = "${edition}" }
}
resource "aws_ssm_parameter" "subnet" {
  count          = 6
  name           = "/${name}/\${count.index}"
  type           = "String"
  insecure_value = "\${aws_subnet.zone[count.index].id} ${edition}"
}
`;

async function startMoto(scratch: string) {
  const logFile = join(scratch, 'moto.log');
  const log = await open(logFile, 'w');
  const server = spawn(join(toolBin('moto'), 'moto_server'), ['-H', '127.0.0.1', '-p', '0'], {
    env: { HOME: scratch, AWS_EC2_METADATA_DISABLED: 'true' },
    stdio: ['ignore', log.fd, log.fd],
  });
  await log.close();
  const url = await until(() => /Running on (http:\S+\d)/.exec(readFileSync(logFile, 'utf8'))?.[1], 100);
  return { url, stop: () => server.kill() };
}

export async function aws(rig: Rig, scratch: string): Promise<Row[]> {
  const moto = await startMoto(scratch);
  return measure(rig, scratch, moto.url).finally(moto.stop);
}

async function measure(rig: Rig, scratch: string, url: string): Promise<Row[]> {
  const bare = createProject(scratch);
  bare.env.TF_CLI_CONFIG_FILE = awsCliConfig;
  writeFileSync(join(bare.dir, 'app', 'backend.tf'), rig.backendBlock('bare'));
  const edit = (name: string, edition: number) => rig.commit({ [`${name}/main.tf`]: network(url, name, edition) });
  await edit('auto', -1);
  await (await edit('manual', -1))();
  await rig.declare([terraform('auto', { approvePlan: 'auto' }), terraform('manual')]);
  await rig.start();
  const first = await until(() => rig.ledger('manual').run?.plan, 100);
  await rig.nigari('approve', 'manual', first.id);
  await until(() => rig.ledger('auto').lastApply && rig.ledger('manual').lastApply, 100);

  const phases: Record<string, number>[] = [];
  let planMs = 0;
  const found = await sample(
    {
      async barePlan(round) {
        writeFileSync(join(bare.dir, 'app', 'main.tf'), network(url, 'bare', round));
        planMs = await time(() => bare.tofu('init', ...quiet).then(() => bare.tofu('plan', ...quiet, '-out=plan')));
        return planMs;
      },
      bareApply: async () => planMs + (await time(() => bare.tofu('apply', ...quiet, 'plan'))),
      async applied(round) {
        const publish = await edit('auto', round);
        const ms = await time(async () => {
          const revision = await publish();
          await until(() => rig.ledger('auto').lastApply?.revision === revision && rig.currentAt(revision) === 2, 25);
        });
        if (round) phases.push(withRest(ms, rig.ledger('auto').run?.timings));
        return ms;
      },
      async readable(round) {
        const publish = await edit('manual', round);
        return time(async () => {
          const revision = await publish();
          await until(
            () => rig.ledger('manual').run?.stamp.revision === revision && rig.ledger('manual').run?.plan,
            25,
          );
          const { stdout } = await rig.nigari('show', 'plan', 'manual');
          if (!stdout.includes(`-> "${round}"`)) throw new Error('The plan does not show the edit.');
        });
      },
    },
    { last: fewRounds },
  );
  const where = `AWS provider, ${rig.title}`;
  return [
    {
      ...against(`Edit to Ready, ${where}`, found.applied, found.bareApply, 1, 'init + plan + apply'),
      profile: medians(phases),
    },
    against(`Edit to a readable plan, ${where}`, found.readable, found.barePlan, 1, 'init + plan'),
  ];
}
