// Runs the lanes side by side, inside the namespaces that main.ts has made.

import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ControlPlane, startControlPlane } from './kubernetes.ts';
import { runLane } from './lane.ts';
import { readOptions } from './options.ts';
import { render, summarize } from './report.ts';
import { runRollouts } from './rollouts.ts';
import { rolloutLanes, schedule } from './schedule.ts';

if (process.ppid !== 1) throw new Error('This mounts disks and kills processes. Start it with: npm run chaos');

const options = readOptions();
const { seed } = options;
const started = Date.now();
let starting: Promise<ControlPlane> | undefined;
const plane = () => (starting ??= startControlPlane());

const isChosen = (name: string) => options.lane?.includes(name) ?? true;
const rollouts = rolloutLanes
  .filter(({ name }) => options.rollouts && isChosen(name))
  .map((spec) => runRollouts(spec, options.rollouts, { seed, dir: join(tmpdir(), spec.name), plane }));
const journals = await Promise.all(
  [...schedule(seed, options.faults)]
    .filter(([{ name }, faults]) => faults.length && isChosen(name))
    .map(async ([spec, faults]) => {
      const journal = await runLane(spec, faults, { seed, dir: join(tmpdir(), spec.name), plane });
      console.error(
        `${spec.name}: ${journal.landed.length} of ${faults.length} faults, ${journal.violations.length} violations`,
      );
      return journal;
    }),
);

const summary = summarize(
  options,
  [...journals, ...(await Promise.all(rollouts))],
  Math.round((Date.now() - started) / 1000),
);
const text = options.json ? JSON.stringify(summary, null, 2) : render(summary);
// The servers need no stopping: the namespace ends with this process.
process.stdout.write(`${text}\n`, () => process.exit(summary.violations.length ? 1 : 0));
