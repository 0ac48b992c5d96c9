// Measures nigari beside the bare engine. Arguments choose suites by the start of their names.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { awsCliConfig, installAwsTools, installTools } from '../test/support/tools.ts';
import { type Row, rounds } from './measure.ts';
import { plot } from './plot.ts';
import { asJson, asTable } from './report.ts';
import { embeddedRig } from './rigs/embedded.ts';
import { kubernetesRig } from './rigs/kubernetes.ts';
import { type Rig, type RigOptions, withRig } from './rigs/rig.ts';
import { aws } from './suites/aws.ts';
import { backlog } from './suites/backlog.ts';
import { discovery } from './suites/discovery.ts';
import { firstSync, providers } from './suites/first-sync.ts';
import { fleet } from './suites/fleet.ts';
import { graph } from './suites/graph.ts';
import { large } from './suites/large.ts';
import { largeFile } from './suites/large-file.ts';
import { masking } from './suites/masking.ts';
import { podProviders } from './suites/pod-providers.ts';
import { previews } from './suites/previews.ts';
import { shards } from './suites/shards.ts';
import { commands, reaction } from './suites/single.ts';
import { soak } from './suites/soak.ts';
import { terragrunt } from './suites/terragrunt.ts';
import { warm } from './suites/warm.ts';

type Suite = (scratch: string) => Promise<Row[]>;

const inEachHome = (
  name: string,
  suite: (rig: Rig, scratch: string) => Promise<Row[]>,
  options?: RigOptions,
): Record<string, Suite> => ({
  [`${name}-embedded`]: (scratch) => withRig(embeddedRig(scratch, options), (rig) => suite(rig, scratch)),
  [`${name}-kubernetes`]: (scratch) => withRig(kubernetesRig(scratch, options), (rig) => suite(rig, scratch)),
});

const suites: Record<string, Suite> = {
  commands,
  ...inEachHome('reaction', reaction),
  ...inEachHome('warm', warm),
  ...inEachHome('aws', aws, { cliConfig: awsCliConfig }),
  terragrunt,
  ...inEachHome('fleet', fleet),
  sync: firstSync,
  discovery,
  graph,
  providers,
  pods: (scratch) => withRig(kubernetesRig(scratch), podProviders),
  backlog: (scratch) => withRig(embeddedRig(scratch), (rig) => backlog(rig, scratch)),
  ...inEachHome('large', large),
  ...inEachHome('file', largeFile),
  masking,
  shards: (scratch) => withRig(kubernetesRig(scratch), shards),
  previews,
  ...inEachHome('soak', soak),
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: 'boolean' }, out: { type: 'string' }, plot: { type: 'string' } },
});
const names = Object.keys(suites);
const unknown = positionals.find((start) => !names.some((name) => name.startsWith(start)));
if (unknown) throw new Error(`There is no suite ${unknown}. Choose from: ${names.join(', ')}`);

installTools();
const machine = `${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`;
const rows: Row[] = [];
for (const [name, suite] of Object.entries(suites)) {
  if (positionals.length && !positionals.some((start) => name.startsWith(start))) continue;
  console.error(`${new Date().toLocaleTimeString('en-GB')} ${name}`);
  if (name.startsWith('aws')) installAwsTools();
  const scratch = mkdtempSync(join(tmpdir(), 'nigari-bench-'));
  try {
    rows.push(...(await suite(scratch)));
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
  if (values.out) writeFileSync(values.out, asJson({ machine, rounds, rows }));
}
if (values.plot) writeFileSync(values.plot, plot(rows));
console.log((values.json ? asJson : asTable)({ machine, rounds, rows }));
