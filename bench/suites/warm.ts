// A module of 200 resources on a warm runner.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { against, medians, type Row, sample, time, until, withRest } from '../measure.ts';
import { createProject, largeModule, quiet } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

export async function warm(rig: Rig, scratch: string): Promise<Row[]> {
  const bare = createProject(scratch);
  writeFileSync(join(bare.dir, 'app', 'backend.tf'), rig.backendBlock('bare'));
  await (await rig.commit({ 'app/main.tf': largeModule(-1) }))();
  await rig.declare([terraform('app', { approvePlan: 'auto' })]);
  await rig.start();
  const ledger = () => rig.ledger('app');
  await until(() => ledger().lastApply);

  const phases: Record<string, number>[] = [];
  const commit = await sample({
    bare(round) {
      writeFileSync(join(bare.dir, 'app', 'main.tf'), largeModule(round));
      return time(bare.initPlanApply);
    },
    async nigari(round) {
      const publish = await rig.commit({ 'app/main.tf': largeModule(round) });
      const ms = await time(async () => {
        const revision = await publish();
        await until(() => ledger().lastApply?.revision === revision && rig.currentAt(revision) === 1, 25);
      });
      if (round) phases.push(withRest(ms, ledger().run?.timings));
      return ms;
    },
  });

  let written = 0;
  const check = await sample({
    bare: () => time(() => bare.tofu('plan', ...quiet, '-detailed-exitcode')),
    saving: () => time(() => bare.tofu('plan', ...quiet, '-detailed-exitcode', '-out=plan')),
    async nigari() {
      const { jobs } = ledger();
      written = (await rig.writes?.()) ?? 0;
      return time(async () => {
        await rig.requestCheck('app');
        await until(() => (ledger().checked?.job ?? 0) > jobs, 25);
      });
    },
    // Less the request, which a check at its interval does not have.
    writes: async () => ((await rig.writes?.()) ?? 0) - written - 1,
  });
  const writes: Row = {
    work: 'Writes to the API server for a drift check',
    unit: 'count',
    nigari: check.writes,
    goal: '',
  };
  const applied = against(`Commit to applied, ${rig.title}`, commit.nigari, commit.bare, 1.15, 'init + plan + apply');
  return [
    { ...applied, profile: medians(phases) },
    {
      ...against(`Drift check, ${rig.title}`, check.nigari, check.bare, 1.05, 'plan'),
      profile: { 'bare plan -out': check.saving.median },
    },
    ...(rig.writes ? [writes] : []),
  ];
}
