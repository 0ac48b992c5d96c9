// One small object: start-up and reaction times.
import { terraform, vars } from '../../test/support/worlds/manifests.ts';
import { against, exec, type Row, sample, time, until } from '../measure.ts';
import { createProject, module } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const nodeStart = (env: NodeJS.ProcessEnv) => time(() => exec(process.execPath, ['-e', ''], { env }));

export async function commands(scratch: string): Promise<Row[]> {
  let project = createProject(scratch);
  const { bare, node, run } = await sample({
    bare: () => time(createProject(scratch).initPlanApply),
    node: () => nodeStart(project.env),
    run() {
      project = createProject(scratch);
      return time(() => project.nigari('run', '-f', 'app.yaml'));
    },
  });
  const { start, get } = await sample({
    start: () => nodeStart(project.env),
    get: () => time(() => project.nigari('get')),
  });
  const firstRun = against('First run with auto', run, bare, 1.5, 'init + plan + apply, plus a Node start');
  return [
    { ...firstRun, limit: 1.5 * bare.median + node.median },
    against('nigari get', get, start, 2, 'a Node start'),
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
