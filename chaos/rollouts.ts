// A random graph of objects, rolled out again and again while the controller is killed, approvals are cancelled, and
// what the modules read changes behind the previews' back. Each apply writes a line to a file, and is judged by that.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { readyOf } from '../src/model/status.ts';
import { engineEnv } from '../test/support/tools.ts';
import { embeddedHome } from './embedded.ts';
import { createJournal, type Journal } from './journal.ts';
import { type ControlPlane, kubernetesHome } from './kubernetes.ts';
import { nigariIn } from './nigari.ts';
import { type Random, randomFrom } from './random.ts';
import type { LaneSpec } from './schedule.ts';
import { within } from './wait.ts';

const names = ['a', 'b', 'c', 'd'];
const roundMs = 300_000;

const moduleText = (dir: string) => `
variable "name" { type = string }
variable "own" { type = number }
${[0, 1].map((slot) => `variable "total${slot}" { default = 0 }\nvariable "id${slot}" { default = "" }`).join('\n')}

locals {
  total = var.own + var.total0 + var.total1 + file("${dir}/outside-\${var.name}")
}

resource "terraform_data" "thing" {
  input            = "total:\${local.total}"
  triggers_replace = [local.total, var.id0, var.id1]
  provisioner "local-exec" { command = "echo \${var.name} \${local.total} >> ${dir}/applies" }
}

output "total" { value = local.total }
output "id" { value = terraform_data.thing.id }
`;

/** Each depends on one or two of those before it. */
const graphFrom = (random: Random) =>
  new Map(names.map((name, index) => [name, random.shuffle(names.slice(0, index)).slice(0, 1 + random.below(2))]));

const specOf = (name: string, own: number, above: string[]) => ({
  vars: Object.entries({ name, own }).map(([name, value]) => ({ name, value })),
  dependsOn: above.map((name) => ({ name })),
  varsFrom: above.map((name, slot) => ({ kind: 'Secret', name, varsKeys: [`total:total${slot}`, `id:id${slot}`] })),
  writeOutputsToSecret: { name },
});

function createJudge(file: string, { violate, counts }: Journal) {
  /** As `NAME TOTAL`: what approved texts have shown, and no apply has used. */
  const shown: string[] = [];
  const totals = new Map<string, string>();
  return {
    /** A text leaves out a total that stays as it is. */
    approving(items: { name: string; text: string }[]): void {
      for (const { name, text } of items.filter((item) => item.text.includes('terraform_data.thing')))
        shown.push(`${name} ${/total:(\d+)"\n/.exec(text)?.[1] ?? totals.get(name)}`);
    },
    check(): void {
      for (const line of readFileSync(file, 'utf8').split('\n').slice(counts.writes, -1)) {
        const [name = '', total = ''] = line.split(' ');
        counts.writes++;
        totals.set(name, total);
        if (shown.includes(line)) shown.splice(shown.indexOf(line), 1);
        else violate('unapproved', `${name} was applied with the total ${total}, which no approved rollout has shown.`);
      }
    },
    endRound: () => shown.splice(0),
  };
}

export async function runRollouts(
  spec: LaneSpec,
  rounds: number,
  { seed, dir, plane }: { seed: number; dir: string; plane: () => Promise<ControlPlane> },
): Promise<Journal> {
  mkdirSync(join(dir, 'project', 'app'), { recursive: true });
  if (spec.home !== 'process') mkdirSync(join(dir, 'tmp'));
  const [cliConfig, applies] = [join(dir, 'cli.tfrc'), join(dir, 'applies')];
  copyFileSync(engineEnv.TF_CLI_CONFIG_FILE, cliConfig);
  writeFileSync(join(dir, 'project', 'app', 'main.tf'), moduleText(dir));
  writeFileSync(applies, '');
  const setOutside = (name: string, value: number) => writeFileSync(join(dir, `outside-${name}`), String(value));
  for (const name of names) setOutside(name, 0);
  const journal = createJournal(spec, dir);
  const home =
    spec.home === 'embedded' ? embeddedHome(spec, dir) : await kubernetesHome(spec, dir, cliConfig, await plane());
  const nigari = nigariIn(home, dir, cliConfig, journal);
  const judge = createJudge(applies, journal);
  const random = randomFrom(seed, spec.name);
  const graph = graphFrom(random);

  /** The first approval of a round is followed by a kill, and by one more disturbance. */
  async function disturb(id: string, round: number): Promise<void> {
    if (round % 3 === 0) await nigari.run('rollout', 'cancel', id);
    else setOutside(random.pick(names.slice(1)), round * 1000);
    await setTimeout(random.below(1500));
    journal.note('FAULT kill-controller');
    if (await nigari.kill()) nigari.start();
  }

  async function approveWhatWaits(): Promise<string | undefined> {
    const { ok, stdout } = await nigari.run('rollout', 'show', '-o', 'json', '--timeout', '60s');
    const rollout: { id?: string; items: { name: string; text: string }[] } = ok ? JSON.parse(stdout) : { items: [] };
    if (!rollout.id) return undefined;
    judge.check();
    judge.approving(rollout.items);
    if (!(await nigari.run('rollout', 'approve', rollout.id, '--timeout', '60s')).ok) return undefined;
    journal.counts.approvals++;
    return rollout.id;
  }

  for (let round = 1; round <= rounds && !journal.violations.length; round++) {
    journal.note(`ROUND ${round}: ${JSON.stringify([...graph])}`);
    for (const [name, above] of graph) {
      const declare = () => home.declare(specOf(name, round * 10 + random.below(10), above), name).then(() => true);
      // Another lane may be restarting the API server.
      if (round === 1 || name === 'a' || random.below(2)) await within(120_000, () => declare().catch(() => false));
    }
    if (round === 1) nigari.start();
    let disturbed = false;
    const converged = await within(roundMs, async () => {
      const all = await Promise.all(names.map((name) => home.status(name).catch(() => undefined)));
      judge.check();
      const waits = all.some(
        (status) => readyOf(status)?.reason === 'TerraformPlannedWithChanges' && status?.rollout?.state !== 'approved',
      );
      const id = waits && (await approveWhatWaits());
      if (id && !disturbed) await disturb(id, round);
      disturbed ||= Boolean(id);
      return (
        journal.violations.length || (disturbed && !waits && all.every((status) => readyOf(status)?.status === 'True'))
      );
    });
    if (!converged) journal.violate('not-converged', (await nigari.run('get')).all);
    else if (!journal.violations.length) journal.counts.rounds++;
    judge.endRound();
  }
  await nigari.kill();
  return journal;
}
