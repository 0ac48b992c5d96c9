// Thousands of jobs in a row on the real engine: drift checks, with a commit and its apply now and then.
import { terraform } from '../../test/support/worlds/manifests.ts';
import { type Row, scaled, spread, until } from '../measure.ts';
import { descendantsOf, isNigari, memoryOf, openFilesOf } from '../processes.ts';
import { moduleNames, modulesFor, smallModule } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const reconciles = scaled(10_000);
const names = moduleNames(0, 3);
const readings = 100;

async function reading(rig: Rig) {
  const own = descendantsOf(process.pid).filter(isNigari);
  const sum = (read: (pid: number) => number) => own.reduce((total, pid) => total + read(pid), 0);
  return {
    // The kernel drops and reloads the pages of Node's own program as it pleases.
    memory: sum((pid) => memoryOf(pid, 'RssAnon')),
    storage: (await rig.storedBytes()) / 1e6,
    processes: own.length,
    'open files': sum(openFilesOf),
  };
}

export async function soak(rig: Rig): Promise<Row[]> {
  await (await rig.commit(modulesFor(names)))();
  await rig.declare(names.map((name) => terraform(name, { approvePlan: 'auto', interval: '100ms' })));
  // On a cluster this has old revisions' files collected within a minute, and not within ten.
  const onCluster = ['--runner-idle', '1m', '--keep-applies', '10'];
  await rig.start(...(rig.title === 'Kubernetes' ? onCluster : ['--keep-applies', '20']));
  const taken: Awaited<ReturnType<typeof reading>>[] = [];
  for (let step = 1; step <= readings; step++) {
    await until(() => rig.plans() >= (reconciles * step) / readings, 200);
    taken.push(await reading(rig));
    await (await rig.commit(modulesFor(names, (name) => smallModule(name, step))))();
  }
  // History is full by the third tenth.
  const [early, late] = [taken.slice(20, 30), taken.slice(-10)];
  return (['memory', 'storage', 'processes', 'open files'] as const).map((name) => {
    const baseline = spread(early.map((one) => one[name]));
    return {
      work: `${reconciles} reconciles, ${rig.title}: ${name} at the end`,
      unit: name === 'memory' || name === 'storage' ? 'MB' : 'count',
      nigari: spread(late.map((one) => one[name])),
      baseline,
      goal: '1.1 × the same after a quarter of them',
      limit: 1.1 * baseline.median,
    };
  });
}
