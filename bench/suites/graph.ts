// A long chain of objects, and a search of a large fleet.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobsOf } from '../../src/embedded/store/blobs.ts';
import { openDatabase } from '../../src/embedded/store/database.ts';
import { createRecords } from '../../src/embedded/store/records.ts';
import { emptyLedger } from '../../src/model/records/ledger.ts';
import type { IndexedResource } from '../../src/model/records/resources.ts';
import { toIndexBlob } from '../../src/model/records/resources.ts';
import { packIdentities } from '../../src/plan/ownership/identity.ts';
import { exec, fewRounds, type Row, sample, scaled, spread, time } from '../measure.ts';
import { createProject, moduleNames, nigariBin, smallModule, terraformWith } from '../project.ts';

/** They are suspended, so that no engine runs. */
async function chain(scratch: string): Promise<Row> {
  const project = createProject(scratch, smallModule('app'));
  const names = moduleNames(0, scaled(2000));
  const manifests = names.map((name, index) => ({
    ...terraformWith('World', {
      suspend: true,
      dependsOn: names.slice(Math.max(index - 1, 0), index).map((name) => ({ name })),
    }),
    metadata: { name },
  }));
  writeFileSync(join(project.dir, 'chain.yaml'), manifests.map((each) => JSON.stringify(each)).join('\n---\n'));
  const { nigari } = await sample(
    { nigari: (round) => time(() => project.nigari('--data', `data-${round}`, 'run', '-f', 'chain.yaml')) },
    { last: fewRounds },
  );
  return {
    work: `\`run\` on a chain of ${names.length} suspended objects`,
    unit: 'ms',
    nigari,
    goal: '10 s',
    limit: 10_000,
  };
}

const rolesOf = (name: string) =>
  Array.from({ length: 100 }, (_, index): IndexedResource => {
    const id = `${name}-role-${index}`;
    return [
      `module.team.aws_iam_role.this["${index}"]`,
      'aws_iam_role',
      'hashicorp/aws',
      id,
      `arn:aws:iam::123456789012:role/${id}`,
    ];
  });

/** The indexes are written as a runner would write them, since 5,000 applies would take an hour. */
async function search(scratch: string): Promise<Row[]> {
  const project = createProject(scratch);
  const db = openDatabase(join(project.dir, '.nigari'));
  const names = moduleNames(0, scaled(5000));
  for (const name of names) {
    const object = { namespace: 'default', name, uid: name, generation: 1, spec: {}, requests: {} };
    const resources = rolesOf(name);
    const blob = await blobsOf(db, object).put('index', toIndexBlob(resources));
    const index = {
      blob,
      of: '',
      state: { lineage: name, serial: 1 },
      count: resources.length,
      identities: packIdentities(resources),
    };
    await createRecords(db).commit(object, undefined, { ...emptyLedger, index });
  }
  const reportPeak = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  const peaks: number[] = [];
  const find = (text: string) => () =>
    time(async () => {
      const args = ['--import', reportPeak, nigariBin, 'search', text, '-o', 'json'];
      const { stdout, stderr } = await exec(process.execPath, args, { cwd: project.dir, maxBuffer: 2 ** 28 });
      if (!JSON.parse(stdout).items.length) throw new Error(`${text} was not found.`);
      peaks.push(Number(stderr.trim().split('\n').at(-1)) / 1024);
    });
  const { one, each } = await sample({ one: find('role/m7-role-42'), each: find('role-99') });
  const goal = { unit: 'ms', goal: '1 s', limit: 1000 } as const;
  return [
    { work: `\`search\` for one resource, in ${names.length} objects of 100`, nigari: one, ...goal },
    { work: 'The same for one resource of each object', nigari: each, ...goal },
    { work: 'Peak memory of those searches', unit: 'MB', nigari: spread(peaks), goal: '' },
  ];
}

export const graph = async (scratch: string): Promise<Row[]> => [await chain(scratch), ...(await search(scratch))];
