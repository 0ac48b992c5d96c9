import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createChecker } from '../chaos/checker.ts';
import { createJournal } from '../chaos/journal.ts';
import { attend } from '../chaos/operator.ts';
import { kinds, lanes } from '../chaos/schedule.ts';
import { anyStuck } from '../chaos/stuck.ts';
import { tempDir } from './support/files.ts';
import { repoRoot } from './support/tools.ts';

test('every kind of fault, in both homes and on both engines, breaks no rule', { timeout: 400_000 }, async () => {
  const args = ['--import=tsx', 'chaos/main.ts', '--seed=45', '--faults=16', '--rollouts=2', '--json'];
  const { error, stdout, stderr } = await new Promise((resolve) => {
    const child = execFile(process.execPath, args, { cwd: repoRoot }, (error, stdout, stderr) =>
      resolve({ error, stdout, stderr }),
    );
    onTestFinished(() => void child.kill());
  });
  expect(stdout, stderr).not.toBe('');
  const { violations, landed, approvals, interventions, rollouts } = JSON.parse(stdout);
  const seen = (field) => new Set(landed.map((fault) => fault[field]));

  expect(violations).toEqual([]);
  expect(error).toBeNull();
  expect(landed).toHaveLength(16);
  expect(seen('kind')).toEqual(new Set(kinds));
  expect(seen('home')).toEqual(new Set(['embedded', 'process', 'pod']));
  expect(seen('engine')).toEqual(new Set(['tofu', 'terraform']));
  expect(approvals).toBeGreaterThan(0);
  expect(rollouts).toBe(4);
  expect(interventions.import).toBeGreaterThan(0);
});

test('an object is stuck only if no retry is under way, and then its logs are kept', async () => {
  const scratch = tempDir();
  const dir = join(scratch, lanes[0].name);
  mkdirSync(dir);
  const journal = createJournal(lanes[0], dir);
  const nigari = { run: async (command) => ({ all: `what ${command} printed` }) };
  const status = { conditions: [{ type: 'Ready', status: 'False', reason: 'RunnerLost', message: '' }] };
  const look = (claimed) =>
    attend({ journal, nigari, processes: () => [], home: { hasJob: async () => claimed } }, status, true, 21_000);

  expect([await look(true), anyStuck(scratch)]).toEqual([false, false]);
  expect([await look(false), anyStuck(scratch)]).toEqual([true, true]);
  expect(journal.interventions).toEqual(['reconcile (stuck at RunnerLost)']);
  expect(readFileSync(journal.stuck[0].evidence, 'utf8')).toContain('what logs printed');
});

test('the checker notices each broken rule', () => {
  const broken = [];
  const checker = createChecker({ violate: (rule) => broken.push(rule), counts: {} });
  const thing = (name, id = name) => ({ id, name, generation: 0, value: 1 });
  const create = (name, engine, existing = []) => {
    checker.onWrite({ action: 'create', thing: thing(name, 'new') }, existing, engine);
    return broken.splice(0);
  };
  const plan = (...names) => names.map((name) => `  # restapi_object.thing["${name}"] will be created`).join('\n');
  const wanted = { a: thing('a'), b: thing('b'), c: thing('c') };

  checker.startRound(wanted, false);
  expect(create('a', 1), 'no approval').toEqual(['unapproved']);
  checker.approving('plan-refused', plan('a'))('refused');
  expect(create('a', 2), 'a refused approval').toEqual(['unapproved']);
  checker.approving('plan-given', plan('a', 'b'))('given');
  expect(create('a', 3)).toEqual([]);
  expect(create('a', 3), 'the same change again').toEqual(['unapproved']);
  expect(create('c', 3), 'a change that was not shown').toEqual(['unapproved']);
  expect(create('b', 4), 'a second apply on one approval').toEqual(['unapproved']);

  checker.startRound(wanted, true);
  expect(create('a', 5)).toEqual([]);
  expect(create('a', 5, [thing('a')])).toEqual(['created-twice']);

  checker.audit([thing('a'), thing('b')], ['a'], ['restapi_object.thing["b"]']);
  expect(broken).toEqual([]);
  checker.audit([thing('a'), thing('b')], ['a'], []);
  expect(broken).toEqual(['untracked']);
});
