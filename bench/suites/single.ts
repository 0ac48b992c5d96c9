// One small object: start-up and reaction times.
import { terraform, vars } from '../../test/support/worlds/manifests.ts';
import { exec, type Row, sample, time, until } from '../measure.ts';
import { createProject, module } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const nodeStart = (env: NodeJS.ProcessEnv) => time(() => exec(process.execPath, ['-e', ''], { env }));

/** These two have no goal. They show whether a change makes commands slower. */
export async function commands(scratch: string): Promise<Row[]> {
  let project = createProject(scratch);
  const { bare, run } = await sample({
    bare: () => time(createProject(scratch).initPlanApply),
    run() {
      project = createProject(scratch);
      return time(() => project.nigari('run', '-f', 'app.yaml'));
    },
  });
  const { start, get } = await sample({
    start: () => nodeStart(project.env),
    get: () => time(() => project.nigari('get')),
  });
  return [
    { work: 'First run with auto, beside init + plan + apply', unit: 'ms', nigari: run, baseline: bare, goal: '' },
    { work: 'nigari get, beside a Node start', unit: 'ms', nigari: get, baseline: start, goal: '' },
  ];
}

export async function reaction(rig: Rig): Promise<Row[]> {
  const revision = await (await rig.commit({ 'app/main.tf': module }))();
  await rig.declare([]);
  await rig.start();
  const { edit } = await sample({
    async edit(round) {
      const [plans, before] = [rig.plans(), rig.ledger('app').lastApply?.planId];
      const ms = await time(async () => {
        await rig.declare([terraform('app', { approvePlan: 'auto', vars: vars({ subject: `edit ${round}` }) })]);
        await until(() => rig.plans() > plans, 1);
      });
      await until(() => rig.ledger('app').lastApply?.planId !== before && rig.currentAt(revision) === 1, 50);
      return ms;
    },
  });
  const limit = rig.title === 'embedded' ? 250 : 500;
  return [{ work: `Edit to engine start, ${rig.title}`, unit: 'ms', nigari: edit, goal: `${limit} ms`, limit }];
}
