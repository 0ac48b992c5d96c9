import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDue, nextCheckAt } from './schedule.ts';

const hour = 3_600_000;
const start = Date.UTC(2030, 0, 1);
const factsOf = (uid, at, { applied = false, catchUp = undefined, interval = '1h' } = {}) => ({
  object: { uid, spec: { interval } },
  ledger: { checked: { at }, lastApply: { at: applied ? at : 0 } },
  demand: { catchUp },
});
const fleet = Array.from({ length: 6000 }, (_, index) => `default/m${index}`);

function busiestMinute(times) {
  const counts = new Map();
  for (const minute of times.map((time) => Math.floor(time / 60_000)))
    counts.set(minute, (counts.get(minute) ?? 0) + 1);
  return Math.max(...counts.values());
}

test('a check follows another within half an interval to a whole one, and an apply after a whole one', () => {
  const times = fc.integer({ min: 1, max: 2 ** 42 });
  fc.assert(
    fc.property(fc.string(), times, fc.integer({ min: 100, max: 100 * hour }), (uid, at, ms) => {
      const gap = nextCheckAt(factsOf(uid, at, { interval: `${ms}ms` })) - at;
      expect(gap).toBeGreaterThanOrEqual(ms / 2);
      expect(gap).toBeLessThanOrEqual(ms);
      expect(nextCheckAt(factsOf(uid, at, { interval: `${ms}ms`, applied: true }))).toBe(at + ms);
    }),
  );
});

test('objects that were checked together spread over the interval, and then keep to it', () => {
  const round = (times) => times.map((at, index) => nextCheckAt(factsOf(fleet[index], at + 2000)));
  const settled = round(round(round(fleet.map(() => start))));
  expect(busiestMinute(settled)).toBeLessThan(140);
  expect(round(settled)).toEqual(settled.map((at) => at + hour));
});

test('checks that were missed are made up for over a span, which is at most an interval', () => {
  const from = start + 50 * hour;
  const dueAfter = (spanMs) => fleet.map((uid) => nextCheckAt(factsOf(uid, start, { catchUp: { from, spanMs } })));
  const times = dueAfter(10 * hour);
  expect(busiestMinute(times)).toBeLessThan(140);
  expect(times.every((time) => time >= from && time < from + hour)).toBe(true);
  expect(new Set(dueAfter(0))).toEqual(new Set([from]));
});

test('wherever the clock is put, the next check is at most an interval away', () => {
  fc.assert(
    fc.property(fc.string(), fc.integer({ min: -1000 * hour, max: 1000 * hour }), (uid, jump) => {
      const now = start + jump;
      const due = nextCheckAt(factsOf(uid, start, { catchUp: { from: start + 2 * hour, spanMs: hour } }), now);
      expect(isDue(start, due, now) || due - now <= hour).toBe(true);
    }),
  );
});
