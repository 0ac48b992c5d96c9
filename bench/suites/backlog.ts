// What a person asks for, while more drift checks are due than the slots can ever work off.

import { writeControl } from '../../src/embedded/store/objects.ts';
import { readStored } from '../../src/embedded/store/records.ts';
import { keyOf, type ObjectName } from '../../src/model/objects.ts';
import { type Ledger, pendingRun } from '../../src/model/records/ledger.ts';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { against, type Row, type Spread, sample, scaled, spread, time, until } from '../measure.ts';
import { createProject, module, moduleNames, quiet, smallModule } from '../project.ts';
import type { embeddedRig } from '../rigs/embedded.ts';
import { inDefault } from '../rigs/rig.ts';
import { applyOriginal, seed } from '../rigs/seed.ts';

const names = moduleNames(1, scaled(1000) + 1);
const parallel = 4;
const [mine, theirs] = [inDefault('app'), { namespace: 'neighbour', name: 'm0' }];

const alwaysDue = ({ name, namespace }: ObjectName) => terraform(name, { interval: '100ms' }, { namespace });

export async function backlog(rig: Awaited<ReturnType<typeof embeddedRig>>, scratch: string): Promise<Row[]> {
  const { db } = rig;
  const ledgerOf = (name: ObjectName) => readStored(db, name).ledger;
  await applyOriginal(rig);
  await seed(rig, [...names, keyOf(theirs)]);
  await (await rig.commit({ 'app/main.tf': `${module}output "now" {\n  value = timestamp()\n}\n` }))();
  await rig.declare([...[...names.map(inDefault), theirs].map(alwaysDue), terraform('app')]);
  await rig.start('--concurrency', String(parallel));
  await until(() => pendingRun(ledgerOf(mine)) && rig.plans() > 50, 100);

  const total = "SELECT sum(json_extract(body, '$.jobs')) AS jobs FROM ledgers";
  const later = "SELECT count(*) AS jobs FROM ledgers WHERE json_extract(body, '$.claim.startedAt') >= ?";
  const jobs = (sql: string, ...values: number[]) => db.get<{ jobs: number }>(sql, ...values)?.jobs ?? 0;

  /** How long the object's next job takes to start, and how many others start first. */
  function waiting(name: ObjectName, ask: (ledger: Ledger) => void) {
    const overtaken: number[] = [];
    async function measure(): Promise<number> {
      const ledger = await until(() => !ledgerOf(name).claim && ledgerOf(name));
      const [before, askedAt] = db.transaction(() => {
        const claimed = jobs(total);
        ask(ledger);
        return [claimed, Date.now()];
      });
      const { startedAt } = await until(() => ledgerOf(name).claim, 2);
      overtaken.push(db.transaction(() => jobs(total) - jobs(later, startedAt)) - before);
      await until(() => !ledgerOf(name).claim, 20);
      return startedAt - askedAt;
    }
    return { measure, overtaken: () => spread(overtaken.slice(1)) };
  }

  const token = () => String(Date.now());
  const replan = waiting(mine, () => writeControl(db, mine, 'replan', token()));
  const approval = waiting(mine, (ledger) => {
    const run = pendingRun(ledger);
    const given = { run: run?.number, planId: run?.plan.id, planHash: run?.plan.file.hash, by: 'bench' };
    writeControl(db, mine, 'approval', JSON.stringify(given));
  });
  // Its checks are due all the time too, so it waits in line again as soon as one has ended.
  const neighbour = waiting(theirs, () => {});
  const project = createProject(scratch, smallModule('bare'));
  await project.initPlanApply();
  const waits = await sample({
    replan: replan.measure,
    approval: approval.measure,
    neighbour: neighbour.measure,
    bare: () => time(() => project.tofu('plan', ...quiet)),
  });

  const rows = (what: string, wait: Spread, overtaken: Spread): Row[] => [
    against(`${what} with ${names.length} checks due: wait`, wait, waits.bare, 1, 'one plan under the same load'),
    {
      work: `${what} with ${names.length} checks due: jobs that start first`,
      unit: 'count',
      nigari: overtaken,
      goal: '',
    },
  ];
  return [
    ...rows('A replan', waits.replan, replan.overtaken()),
    ...rows('An approval', waits.approval, approval.overtaken()),
    ...rows("Another tenant's check", waits.neighbour, neighbour.overtaken()),
  ];
}
