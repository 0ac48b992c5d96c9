// A plan with very many changes, one with very large values, and a very talkative apply.
import { terraform } from '../../test/support/worlds/manifests.ts';
import { type Row, scaled, spread, time, until } from '../measure.ts';
import { watchPeaks } from '../processes.ts';
import { createProject } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const changes = scaled(10_000);
const megabytes = scaled(100);

const modules = {
  [`A plan with ${changes} changes`]: `resource "terraform_data" "many" {
  count = ${changes}
  input = "Number \${count.index}"
}`,
  [`${megabytes} MB of engine output`]: `resource "terraform_data" "loud" {
  count = 4
  provisioner "local-exec" {
    command = "head -c ${(megabytes * 750_000) / 4} /dev/zero | base64 -w 1000"
  }
}`,
  // Last, since a warm pod's peak of memory would count for the next one too.
  [`A plan of ${megabytes} MB`]: `resource "terraform_data" "wide" {
  count            = ${megabytes}
  triggers_replace = [for line in range(1000) : format("%01000d", line)]
}`,
};

export async function large(rig: Rig, scratch: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [index, [what, code]] of Object.entries(modules).entries()) {
    const name = `large${index}`;
    const project = createProject(scratch, `${rig.backendBlock(`bare${index}`)}\n${code}\n`);
    const bare = watchPeaks();
    const bareMs = await time(project.initPlanApply).finally(bare.stop);

    const own = watchPeaks();
    await (await rig.commit({ [`${name}/main.tf`]: `${code}\n` }))();
    await rig.declare([terraform(name)]);
    const running = await rig.start();
    const ms = await time(async () => {
      const plan = await until(() => rig.ledger(name).run?.plan, 100);
      const { stdout } = await rig.nigari('show', 'plan', name);
      const shown = stdout.match(/ will be created/g)?.length;
      if (shown !== plan.summary.counts.create) throw new Error(`Only ${shown} changes are shown.`);
      await rig.nigari('approve', name, plan.id);
      await until(() => rig.ledger(name).lastAttempt, 100);
      if (!rig.ledger(name).lastApply) throw new Error(rig.ledger(name).lastAttempt?.error);
      await rig.nigari('logs', name);
    }).finally(own.stop);
    await running.stop();

    const limit = what.startsWith('A plan of') ? 400 : 300;
    const work = `${what}, ${rig.title}`;
    rows.push(
      {
        work: `${work}: stored, shown and applied`,
        unit: 'ms',
        nigari: spread([ms]),
        baseline: spread([bareMs]),
        goal: '',
      },
      {
        work: `${work}: most memory in one process`,
        unit: 'MB',
        nigari: spread([own.peaks.nigari]),
        baseline: spread([bare.peaks.engine]),
        goal: `${limit} MB`,
        limit,
      },
    );
  }
  return rows;
}
