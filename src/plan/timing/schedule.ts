// When an object's next drift check is due. Each object has a moment of its own in the interval, so that a fleet's
// checks do not come all at once.

import { intervalMs } from '../../model/spec.ts';
import { sha256 } from '../../support/hash.ts';
import type { Facts } from '../facts.ts';

/** How long after `time` the object's moment comes, if it has one in every `periodMs`. */
function untilMoment(uid: string, time: number, periodMs: number): number {
  if (periodMs < 1) return 0;
  const moment = Number.parseInt(sha256(uid).slice(0, 12), 16);
  return (((moment - time) % periodMs) + periodMs) % periodMs;
}

function regularCheckAt({ object, ledger: { checked, lastApply } }: Facts, interval: number): number {
  const at = checked?.at ?? 0;
  // A module that never settles is applied once per interval, and no more.
  if (at === lastApply?.at) return at + interval;
  // A moment that is too near is passed over, and the next is reached in two equal steps.
  const gap = untilMoment(object.uid, at, interval);
  return at + Math.ceil(gap >= interval / 2 ? gap : (gap + interval) / 2);
}

/** If the last time lies ahead, the clock has been put back, and nobody knows how long ago it was. */
export const isDue = (last: number, due: number, now: number): boolean => now >= due || now < last;

export function nextCheckAt(facts: Facts, now = Number.POSITIVE_INFINITY): number {
  const interval = intervalMs(facts.object.spec);
  const due = regularCheckAt(facts, interval);
  const { from = 0, spanMs = 0 } = facts.demand.catchUp ?? {};
  return due >= from || now < from ? due : from + untilMoment(facts.object.uid, from, Math.min(spanMs, interval));
}
