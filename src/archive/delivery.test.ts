import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { blob, now, plannedRun, savedPlan } from '../../test/support/facts.ts';
import { tempDir } from '../../test/support/files.ts';
import { startArchiver } from './archiver.ts';
import { fromArchive } from './audit/gather.ts';
import { type ArchiveHome, deliver, spoolRun } from './delivery.ts';
import { listRuns } from './layout.ts';
import { archiveLocation } from './location.ts';
import { openStore } from './stores/open.ts';

const app = { namespace: 'default', name: 'app' };
const plan = savedPlan({ changes: blob('changes') });
const apply = (job: string) => plannedRun({ result: 'applied', finishedAt: now, plan, jobs: ['plan', job] });
const changes = [{ action: 'create', address: 'random_id.a', attributes: [{ path: 'length' }] }];

function homeWith(histories = []) {
  const location = join(tempDir(), 'archive');
  const waiting = new Map();
  let caughtUp = false;
  const home: ArchiveHome = {
    location: () => location,
    spool: {
      put: async (entry) => void waiting.set(entry.record.id, entry),
      ids: async () => [...waiting.keys()],
      read: async (id) => waiting.get(id),
      remove: async (id) => void waiting.delete(id),
    },
    reader: {
      readBlob: async (_, { kind }) => Buffer.from(kind === 'changes' ? JSON.stringify(changes) : `the ${kind}`),
      readLog: async (_, job) => `log of ${job}\n`,
    },
    histories: () => histories,
    isCaughtUp: () => caughtUp,
    setCaughtUp() {
      caughtUp = true;
    },
  };
  return { home, location, waiting, listed: async () => listRuns(await openStore(location)) };
}

test('a run is written once, with its plan, addresses and logs, and equal numbers do not collide', async () => {
  const { home, location, waiting, listed } = homeWith();
  await spoolRun(home, app, apply('a'));
  await deliver(home);
  const [{ path }] = await listed();
  const file = (name) => join(location, path, '..', name);
  expect(path).toBe('default/app/20260105T120000Z-1-a/run.json');
  expect(['plan.txt', 'log.txt'].map((name) => readFileSync(file(name), 'utf8'))).toEqual([
    'the text',
    '# Job plan\nlog of plan\n\n# Job a\nlog of a\n',
  ]);
  expect((await fromArchive(location, app)).records[0].changes).toEqual([{ action: 'create', address: 'random_id.a' }]);

  const { ino } = statSync(file('run.json'));
  for (const job of 'ab') await spoolRun(home, app, apply(job));
  await deliver(home);
  expect([(await listed()).length, statSync(file('run.json')).ino, waiting.size]).toEqual([2, ino, 0]);
});

test('earlier applies are written too, but not again under a new name', async () => {
  const { home, listed } = homeWith([
    { object: { ...app, name: 'new' }, runs: [plannedRun(), apply('b'), apply('a')] },
  ]);
  await spoolRun(home, app, apply('a'));
  await deliver(home);
  expect((await listed()).map(({ object, id }) => `${object} ${id}`)).toEqual(['default/app a', 'default/new b']);
});

test('an outage is reported, keeps the run, and ends by itself', async () => {
  const { home, location, waiting, listed } = homeWith();
  writeFileSync(location, 'in the way');
  await spoolRun(home, app, apply('a'));
  const said = [];
  const archiver = startArchiver(home, { onProblem: (line) => said.push(line), onRecovery: (line) => said.push(line) });
  await expect
    .poll(() => said)
    .toEqual([expect.stringMatching(/^Cannot write to the archive .* 1 run waits for it\.$/)]);
  expect([waiting.size, home.isCaughtUp()]).toEqual([1, false]);
  rmSync(location);
  expect([await archiver.finish(), (await listed()).length, said[1]]).toEqual([
    true,
    1,
    expect.stringContaining('up to date'),
  ]);
});

test('a damaged copy holds up no other run, and a damaged record is named', async () => {
  const { home, location, waiting, listed } = homeWith();
  waiting.set('damaged', undefined);
  await spoolRun(home, { namespace: '..', name: '../app' }, apply('a'));
  await expect(deliver(home)).rejects.toThrow('damaged');
  const [{ path }] = await listed();
  writeFileSync(join(location, path), '{"format":1');
  expect(await fromArchive(location, {})).toMatchObject({ records: [], gaps: [expect.stringContaining(path)] });
});

test('a location has one form', () => {
  expect(['s3://logs', 's3://logs/', 's3://logs//a/b/', 'here/'].map(archiveLocation)).toEqual([
    's3://logs',
    's3://logs',
    's3://logs/a/b',
    resolve('here'),
  ]);
  for (const bad of ['', 's3://', 's3:/logs', 's3://key:secret@logs', 's3://logs/../a', 'gs://logs'])
    expect(() => archiveLocation(bad)).toThrow('--archive takes');
});
