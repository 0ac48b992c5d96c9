// Hundreds to thousands of settled objects, each with its own module in one repository. Their records are seeded.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { secret } from '../../test/support/worlds/manifests.ts';
import { counted, fewRounds, type Row, rounded, type Spread, sample, scaled, spread, time, until } from '../measure.ts';
import { cameToRest, cpuMsOf, memoryOf, type Running } from '../processes.ts';
import { createProject, moduleNames, quiet, smallModule } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';
import { applyOriginal, seed } from '../rigs/seed.ts';

const sizes = [500, 2000, 5000].map(scaled);
const unrelatedSecretsPerObject = 4;
const shards = 4;
const restMs = 10_000;

export async function fleet(rig: Rig, scratch: string): Promise<Row[]> {
  await applyOriginal(rig);
  const stored = spread([(await rig.storedBytes()) / 1000]);
  const bare = createProject(scratch, smallModule('bare'));
  writeFileSync(join(bare.dir, 'app', 'backend.tf'), rig.backendBlock('bare'));
  await bare.initPlanApply();
  const barePlan = () => time(() => bare.tofu('plan', ...quiet));

  const empty = rig.title === 'Kubernetes' ? await memoryAtRest(rig) : 0;
  /** At the least and the greatest size: the memory of one controller for all objects, and of one shard. */
  const memories: { all: number; shard: number }[] = [];
  const results: Result[] = [];
  for (const size of sizes) {
    const had = results.at(-1)?.size ?? 0;
    if (rig.title === 'Kubernetes') await addSecrets(rig, had, size);
    const revision = await seed(rig, moduleNames(had || 1, size), (index) => ({ shard: `s${index % shards}` }));
    results.push(await measure(rig, size, revision, barePlan));
    if (empty && size !== sizes[1])
      memories.push({
        all: await memoryAtRest(rig),
        shard: await memoryAtRest(rig, '--watch-label-selector=shard=s0'),
      });
  }
  const [small, large] = [results[0], results.at(-1)];
  if (!small || !large) return [];
  const rows = [...goals(rig, small, large), ...growth(rig, results, small, large)];
  const [few, many] = memories;
  if (!few || !many) return rows;
  const added = (since: string, from: typeof few): Row => ({
    work: `Memory of one of ${shards} label shards: what ${large.size} objects add to ${since}`,
    unit: 'MB',
    nigari: spread([many.shard - from.shard]),
    baseline: spread([many.all - from.all]),
    goal: '0.4 × the same without shards',
    limit: 0.4 * (many.all - from.all),
  });
  return [
    { work: 'Stored in the cluster for one applied object', unit: 'kB', nigari: stored, goal: '' },
    ...rows,
    added('one', { all: empty, shard: empty }),
    added(String(small.size), few),
  ];
}

/** V8 gives back what the start has needed only after about half a minute without work. */
async function memoryAtRest(rig: Rig, ...flags: string[]): Promise<number> {
  const running = await rig.start(...flags);
  await cameToRest(running.pid);
  await setTimeout(45_000);
  const used = memoryOf(running.pid);
  await running.stop();
  return used;
}

async function shareOfCore(pid: number): Promise<number> {
  const before = cpuMsOf(pid);
  await setTimeout(restMs);
  return (100 * (cpuMsOf(pid) - before)) / restMs;
}

const addSecrets = (rig: Rig, from: number, to: number) =>
  rig.declare(
    moduleNames(from * unrelatedSecretsPerObject, to * unrelatedSecretsPerObject).map((name) =>
      secret(`unrelated-${name}`, { certificate: 'x'.repeat(2000) }),
    ),
  );

async function measure(rig: Rig, size: number, revision: string, barePlan: () => Promise<number>) {
  let running: Running = await rig.start();
  await until(() => rig.currentAt(revision) === size, 500);

  let plans = 0;
  const rest = await sample(
    {
      async restart() {
        await running.stop();
        plans = rig.plans();
        const start = performance.now();
        running = await rig.start();
        return (await cameToRest(running.pid)) - start;
      },
      memory: () => setTimeout(restMs).then(() => memoryOf(running.pid)),
      peak: async () => memoryOf(running.pid, 'VmHWM'),
      storm: async () => rig.plans() - plans,
    },
    { first: 1, last: fewRounds },
  );

  const idle = await sample({ cpu: () => shareOfCore(running.pid) }, { first: 1, last: size === sizes.at(-1) ? 7 : 0 });

  let fetches = 0;
  const commit = await sample(
    {
      bare: barePlan,
      async commit(round) {
        // Another module each time, so that its working folder is cold.
        const name = `m${size - 1 - round}`;
        const publish = await rig.commit({ [`${name}/main.tf`]: smallModule(name, 1) });
        await cameToRest(running.pid);
        [plans, fetches] = [rig.plans(), rig.fetches()];
        return time(async () => {
          const fresh = await publish();
          await until(() => rig.currentAt(fresh) === size, size / 10);
        });
      },
      plans: async () => rig.plans() - plans,
      fetches: async () => rig.fetches() - fetches,
      afterCommit: async () => cameToRest(running.pid).then(() => memoryOf(running.pid)),
    },
    size === sizes[0] ? {} : { first: 1, last: fewRounds },
  );
  await running.stop();
  return { size, ...rest, ...idle, ...commit };
}

type Result = Awaited<ReturnType<typeof measure>>;

function goals({ title }: Rig, small: Result, large: Result): Row[] {
  const touching = `commit to 1 of ${small.size} modules, ${title}`;
  const settled = `${large.size} settled objects, ${title}`;
  const row = (work: string, unit: Row['unit'], nigari: Spread, limit?: number): Row => ({
    work: `${settled}: ${work}`,
    unit,
    nigari,
    goal: limit ? `${limit} ${unit}` : '',
    limit,
  });
  return [
    {
      work: `All statuses current after a ${touching}`,
      unit: 'ms',
      nigari: small.commit,
      baseline: small.bare,
      goal: 'plan + 3 s',
      limit: small.bare.median + 3000,
    },
    counted(`Fetches for a ${touching}`, small.fetches, 1),
    counted(`Plans for a ${touching}`, small.plans, 1),
    row('memory at rest', 'MB', large.memory, 300),
    row('most memory during a start', 'MB', large.peak),
    row('memory just after a commit', 'MB', large.afterCommit),
    row('share of a core at rest', '%', large.cpu, 2),
    row('restart, until all are looked at', 'ms', large.restart, 30_000),
    counted(`${settled}: plans after a restart`, large.storm, 0),
  ];
}

function growth({ title }: Rig, results: Result[], small: Result, large: Result): Row[] {
  const curves = { restart: 'Restart, s', commit: 'Commit to all statuses, s', memory: 'Memory at rest, MB' };
  return (['restart', 'commit', 'memory'] as const).map((name) => {
    const factor = (value: number) => rounded(value / small[name].median);
    const { median, min, max } = large[name];
    const limit = large.size / small.size;
    return {
      work: `Growth from ${small.size} to ${large.size} objects, ${title}: ${name}`,
      unit: '×',
      nigari: { median: factor(median), min: factor(min), max: factor(max) },
      goal: `${limit} ×`,
      limit,
      curve: {
        title: curves[name],
        line: title,
        points: results.map((result) => [result.size, result[name].median / (name === 'memory' ? 1 : 1000)]),
      },
    };
  });
}
