// When an object's next drift check is due. Checks are jittered: each object has a fixed offset in its interval, taken
// from its uid, so that objects with the same interval are not all checked at once.
import { intervalMs } from '../../model/spec.ts';
import { sha256 } from '../../support/hash.ts';
import type { Facts } from '../facts.ts';

/** How long after `time` the object's offset in a period of `periodMs` is next reached. */
function untilOffset(uid: string, time: number, periodMs: number): number {
  if (periodMs < 1) return 0;
  const offset = Number.parseInt(sha256(uid).slice(0, 12), 16);
  return (((offset - time) % periodMs) + periodMs) % periodMs;
}

function regularCheckAt({ object, ledger: { checked, lastApply } }: Facts, interval: number): number {
  const at = checked?.at ?? 0;
  // A module that never settles is applied once per interval, and no more.
  if (at === lastApply?.at) return at + interval;
  // If the offset is less than half an interval away, it is skipped, and the next one is reached in two equal steps.
  const gap = untilOffset(object.uid, at, interval);
  return at + Math.ceil(gap >= interval / 2 ? gap : (gap + interval) / 2);
}

/** If the last time lies ahead, the clock has been put back, and nobody knows how long ago it was. */
export const isDue = (last: number, due: number, now: number): boolean => now >= due || now < last;

export function nextCheckAt(facts: Facts, now = Number.POSITIVE_INFINITY): number {
  const interval = intervalMs(facts.object.spec);
  const due = regularCheckAt(facts, interval);
  const { from = 0, spanMs = 0 } = facts.demand.catchUp ?? {};
  return due >= from || now < from ? due : from + untilOffset(facts.object.uid, from, Math.min(spanMs, interval));
}
