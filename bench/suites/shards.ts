// Three controllers on one fleet. Halfway through, every object is moved to another shard, whatever it is doing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { counted, type Row, scaled, spread, until } from '../measure.ts';
import { moduleNames, modulesFor } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const names = moduleNames(0, scaled(90));
const shardNames = ['a', 'b', 'c'];

export async function shards(rig: Rig): Promise<Row[]> {
  const record = join(rig.dir, 'created');
  writeFileSync(record, '');
  const created = () => readFileSync(record, 'utf8').split('\n').filter(Boolean);
  const code = (name: string) => `resource "terraform_data" "once" {
  provisioner "local-exec" {
    command = "echo ${name} >> ${record}"
  }
}\n`;
  const revision = await (await rig.commit(modulesFor(names, code)))();
  const assign = (shift: number) =>
    rig.declare(
      names.map((name, index) =>
        terraform(
          name,
          { approvePlan: 'auto' },
          { labels: { shard: shardNames[(index + shift) % shardNames.length] } },
        ),
      ),
    );
  const controllers = [];
  for (const shard of shardNames)
    controllers.push(await rig.start('--watch-label-selector', `shard=${shard}`, '--concurrency', '2'));
  await assign(0);
  await until(() => created().length >= names.length / 2, 20);
  await assign(1);
  await until(() => names.every((name) => rig.ledger(name).lastApply) && rig.currentAt(revision) === names.length, 200);

  const work = `${shardNames.length} shards, ${names.length} objects`;
  const applies = controllers.map((controller) => controller.output().split('The apply ended: applied').length - 1);
  return [
    { work: `${work}: applies by each shard`, unit: 'count', nigari: spread(applies), goal: '' },
    counted(`${work}: objects planned twice`, spread([rig.plans() - names.length]), 0),
    counted(`${work}: objects applied twice`, spread([created().length - new Set(created()).size]), 0),
  ];
}
