import fc from 'fast-check';
import { expect, test } from 'vitest';
import { minute, now, plannedRun } from '../../../test/support/facts.ts';
import { runJson } from '../../client/runs.ts';
import type { Run } from '../../model/records/run.ts';
import { parsePastTime } from '../../support/time.ts';
import type { ApplyRecord } from '../record.ts';
import { auditOf } from './gather.ts';
import { select, timeOf } from './select.ts';

const created = (address: string) => ({ action: 'create' as const, address });

const applyOf = (number: number, more: Partial<ApplyRecord> = {}, run: Partial<Run> = {}): ApplyRecord => ({
  id: `job-${number}`,
  namespace: 'default',
  name: 'app',
  ...runJson({ ...plannedRun({ number, result: 'applied', finishedAt: now + number * minute }), ...run }),
  changes: [created('random_id.a')],
  ...more,
});
const numbers = ({ items }) => items.map(({ number }) => number);

test('a pattern finds what was changed or moved, in any module, and not what was read', () => {
  const records = [
    applyOf(1, { changes: [created('random_id.a'), created('module.db.aws_db_instance.main[0]')] }),
    applyOf(2, { changes: [{ action: 'move', address: 'other.b', movedFrom: 'aws_db_instance.old' }] }),
    applyOf(3, { changes: [{ action: 'read', address: 'data.aws_db_instance.main' }] }),
    applyOf(4),
  ];
  const found = select(records, { resource: '*aws_db_instance.*' });
  expect([numbers(found), found.items[1].matched]).toEqual([[2, 1], [created('module.db.aws_db_instance.main[0]')]]);
});

test('the last try of a repeated failure stands for all', () => {
  const repeats = (count) => ({ count, firstRun: 2, firstAt: plannedRun().startedAt });
  const tries = [undefined, repeats(2), repeats(3)].map((repeats, index) =>
    applyOf(index + 2, {}, { result: 'failed', repeats }),
  );
  expect(numbers(select([applyOf(1, {}, { result: 'failed' }), ...tries], {}))).toEqual([4, 1]);
});

test('an audit says what it may lack, unless the archive or --since covers that', () => {
  const history = { records: [applyOf(5, { omittedChanges: 3 })], older: [], cut: ['default/app'] };
  const archive = { records: [applyOf(5), applyOf(2, { firstApply: true })], older: [] };
  expect(auditOf([history], { resource: 'other.*' }).gaps).toEqual([
    expect.stringContaining('Earlier applies of default/app'),
    expect.stringContaining('default/app run 5'),
  ]);
  expect(auditOf([history, archive], { resource: 'other.*' }).gaps).toEqual([]);
  expect(auditOf([history], { since: now + 6 * minute }).gaps).toEqual([]);
});

test('however history and the archive overlap, each apply since the time is listed once, newest first', () => {
  const some = fc.uniqueArray(fc.integer({ min: 1, max: 12 }));
  fc.assert(
    fc.property(some, some, fc.integer({ min: 0, max: 13 }), (kept, archived, from) => {
      const records = [...kept.map((n) => applyOf(n, { name: 'renamed' })), ...archived.map((n) => applyOf(n))];
      const { items } = select(records, { since: now + from * minute + 999 });
      const wanted = [...new Set([...kept, ...archived])].filter((n) => n >= from).sort((a, b) => b - a);
      expect(items.map(timeOf)).toEqual(wanted.map((n) => now + n * minute));
      for (const { number, name } of items) expect(name).toBe(kept.includes(number) ? 'renamed' : 'app');
    }),
  );
});

test.each([
  ['90m', '2026-01-05T10:30:00Z'],
  ['30d', '2025-12-06T12:00:00Z'],
  ['1w1d12h', '2025-12-28T00:00:00Z'],
  ['2025-01-31', '2025-01-31T00:00:00Z'],
  ['2025-01-31 08:15', '2025-01-31T08:15:00Z'],
  ['2025-01-31T08:15:00.000+02:00', '2025-01-31T06:15:00Z'],
  ...['', 'd', '30', '-1h', 'yesterday', '2025-02-30', '2025-13-01', '2025-01-31T25:00'].map((text) => [
    text,
    undefined,
  ]),
])('--since %j is %s', (text, time) => expect(parsePastTime(text, now)).toBe(time && Date.parse(time)));
