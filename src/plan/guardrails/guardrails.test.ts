import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../test/support/vitest/runs.ts';
import { parseGuardrails } from '../../manifest/guardrails-file.ts';
import { ignoredDriftOf, planGuardrailsOf } from '../../model/guardrails.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { weekdays } from '../../model/schema/guardrails.ts';
import { UserError } from '../../support/errors.ts';
import { verdictOn } from '../approval/approval.ts';
import { covers } from './patterns.ts';
import { nextOpening } from './windows.ts';

test.each([
  ['aws_db_instance.main', 'aws_db_instance.main[0]', true],
  ['aws_db_instance.main', 'aws_db_instance.main2', false],
  ['aws_db_instance.*', 'module.a.aws_db_instance.main', false],
  ['*aws_db_instance.*', 'module.a.aws_db_instance.main', true],
  ['module.db', 'module.db["eu"].aws_db_instance.main', true],
  ['module.db.aws_db_instance.main', 'module.db["e.u]"].aws_db_instance.main', true],
  ['module.db', 'module.db2.a.b', false],
  ['a.b["x"]', 'a.b["y"]', false],
  ['a.b[*]', 'a.b[3]', true],
  ['*.tags.Scan', 'a.b[0].tags.Scan', true],
])('%s covers %s: %s', (pattern, path, expected) => expect(covers(pattern, path)).toBe(expected));

test('no way of approving gets past a denial, a hold or a number of approvals', () => {
  const id = 'plan-main-0123456789abcdef';
  const situation = fc.record({
    approvePlan: fc.constantFrom(undefined, 'auto', 'merged', id, 'plan-main'),
    force: fc.boolean(),
    actions: fc.subarray(['deny', 'hold', 'warn']),
    approvals: fc.nat(3),
    approvers: fc.subarray(['a', 'b']),
    by: fc.constantFrom(undefined, 'a', 'c'),
  });
  fc.assert(
    fc.property(situation, ({ actions, approvals, approvers, by, ...spec }) => {
      const guardrails = { approvals, verdicts: actions.map((action) => ({ name: action, action })) };
      const run = {
        number: 1,
        plan: { id, file: { hash: 'h' }, guardrails },
        approvers,
        earlierHashes: [],
        firstFor: ['main@sha1:abc'],
        merge: { by: 'm' },
      };
      const given = by && { run: 1, planId: id, planHash: 'h', by };
      const people = new Set([...approvers, ...(by ? [by] : [])]).size;
      const byMerge = approvals === 1 && spec.approvePlan === 'merged';
      const unnamed =
        (!approvals || byMerge) &&
        (spec.approvePlan === id || (!actions.includes('hold') && Boolean(spec.approvePlan || spec.force)));
      const expected = !actions.includes('deny') && (people >= Math.max(approvals, 1) || unnamed);
      expect(verdictOn(run, spec, emptyLedger, given).type === 'approved').toBe(expected);
    }),
    { numRuns: runs(1000) },
  );
});

test("an object adds to the operator's guardrails, and takes nothing away", () => {
  const imposed = [{ holdDestructive: true, protect: ['a.*'], approvals: 2, ignoreDrift: [] }];
  const object = {
    imposed,
    spec: { guardrails: { holdDestructive: false, protect: ['b.*'], approvals: 1, ignoreDrift: ['*'] } },
  };
  expect(planGuardrailsOf(object)).toMatchObject({ holdDestructive: true, protect: ['a.*', 'b.*'], approvals: 2 });
  expect(ignoredDriftOf(object)).toEqual([]);
});

test.each([
  [[[{ start: '09:00', end: '17:00', timeZone: 'Asia/Kathmandu' }]], '2025-01-06T12:00Z', '2025-01-07T03:15Z'],
  [[[{ days: ['Fri'], start: '22:00', end: '02:00' }]], '2025-01-04T01:59Z', '2025-01-04T01:59Z'],
  [[[{ days: ['Fri'], start: '22:00', end: '02:00' }]], '2025-01-04T02:00Z', '2025-01-10T22:00Z'],
  [[[{ days: ['Sun'], start: '00:00', end: '24:00' }]], '2025-01-05T23:59Z', '2025-01-05T23:59Z'],
  // 02:30 does not exist on that day.
  [[[{ start: '02:30', end: '04:00', timeZone: 'Europe/Berlin' }]], '2025-03-30T00:00Z', '2025-03-30T01:00Z'],
  [[[{ start: '08:00', end: '12:00' }], [{ start: '11:07', end: '15:00' }]], '2025-01-06T09:00Z', '2025-01-06T11:07Z'],
])('%j from %s opens at %s', (lists, now, opens) =>
  expect(nextOpening(lists, Date.parse(now))).toBe(Date.parse(opens)),
);

test('no opening is skipped', () => {
  const time = fc.nat(1439).map((minute) => new Date(minute * 60_000).toISOString().slice(11, 16));
  const window = fc.record({
    days: fc.subarray([...weekdays], { minLength: 1 }),
    start: time,
    end: time,
    timeZone: fc.constantFrom('UTC', 'Australia/Lord_Howe'),
  });
  fc.assert(
    fc.property(
      window,
      fc.nat(525_600),
      fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }),
      (one, minute, part) => {
        const now = Date.UTC(2025, 0, 1, 0, minute);
        const opens = nextOpening([[one]], now);
        expect(nextOpening([[one]], now + Math.floor(((opens - now) * part) / 60_000) * 60_000)).toBe(opens);
        if (opens > now) expect(nextOpening([[one]], opens - 60_000)).toBe(opens);
      },
    ),
    { numRuns: runs(40) },
  );
  expect(nextOpening([[{ start: '01:00', end: '02:00' }], [{ start: '03:00', end: '04:00' }]], 0)).toBe(
    Number.POSITIVE_INFINITY,
  );
});

test("the operator's file is read as people save it, or refused with its line and field", () => {
  const read = (text) => parseGuardrails('g.yaml', Buffer.from(text));
  expect(read('\ufeff---\r\n# Ours\r\nall:\r\n  approvals: 2\r\n---\r\n')).toEqual([{ all: { approvals: 2 } }]);
  expect(() => read('')).toThrow('g.yaml is empty');
  expect(() => read('all:\n  protects: []\n')).toThrow(/g.yaml:2: all.protects/);
  expect(() => read('all:\n  windows:\n  - {start: "01:00", end: "02:00", timeZone: Mars}')).toThrow(
    /g.yaml:3: .*timeZone/,
  );
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
      try {
        expect(read(text)).toBeInstanceOf(Array);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
  );
});
