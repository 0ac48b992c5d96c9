// A source with one very large file that no module reads.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { counted, exec, type Row, scaled, spread, until } from '../measure.ts';
import { watchPeaks } from '../processes.ts';
import { moduleNames, modulesFor } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const megabytes = scaled(200);
const names = moduleNames(0, 3);

export async function largeFile(rig: Rig): Promise<Row[]> {
  const repo = join(rig.dir, 'repo');
  mkdirSync(repo, { recursive: true });
  for (let part = 0; part < megabytes; part++) appendFileSync(join(repo, 'dump.bin'), randomBytes(1e6));
  const revision = await (await rig.commit(modulesFor(names)))();
  await rig.declare(names.map((name) => terraform(name, { approvePlan: 'auto' })));

  const watch = watchPeaks();
  await rig.start();
  await until(() => names.every((name) => rig.ledger(name).lastApply) && rig.currentAt(revision) === names.length, 100);
  watch.stop();

  const size = ['-size', `+${megabytes * 1e6 - 1}c`];
  const { stdout } = await exec('find', [rig.dir, '-type', 'f', ...size, '-not', '-path', `${repo}/*`]);
  const copies = stdout.split('\n').filter(Boolean);
  const packs = copies.filter((file) => file.endsWith('.pack')).length;
  const work = `An unrelated file of ${megabytes} MB, ${names.length} objects, ${rig.title}`;
  return [
    {
      work: `${work}: most memory in one process`,
      unit: 'MB',
      nigari: spread([watch.peaks.nigari]),
      goal: '200 MB',
      limit: 200,
    },
    counted(`${work}: copies`, spread([copies.length - packs]), 1),
    { work: `${work}: Git's own packs that hold it`, unit: 'count', nigari: spread([packs]), goal: '' },
  ];
}
