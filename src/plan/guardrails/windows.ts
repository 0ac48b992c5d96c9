// When an apply may start.
import { LRUCache } from 'lru-cache';
import type { Window } from '../../model/schema/guardrails.ts';

const minuteMs = 60_000;
const weekMs = 7 * 86_400_000;

const clocks = new LRUCache<string, Intl.DateTimeFormat>({
  max: 100,
  memoMethod: (timeZone) =>
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'short',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    }),
});

const days = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const minutesOf = (time: string) => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

function localTime(timeZone: string, at: number): { day: number; minute: number } {
  const [day = '', time = ''] = clocks.memo(timeZone).format(at).split(/,? /);
  return { day: days.indexOf(day), minute: minutesOf(time) };
}

function isOpen({ days: chosen, start, end, timeZone = 'UTC' }: Window, at: number): boolean {
  const { day, minute } = localTime(timeZone, at);
  const opensOn = (index: number) => !chosen || chosen.some((name) => name === days[(index + 7) % 7]);
  const [from, to] = [minutesOf(start), minutesOf(end)];
  if (from < to) return opensOn(day) && minute >= from && minute < to;
  return (opensOn(day) && minute >= from) || (opensOn(day - 1) && minute < to);
}

/** The first time from `now` on at which every list has an open window. Infinity, if they never meet. */
export function nextOpening(lists: Window[][], now: number): number {
  const windows = lists.flat();
  for (let at = now; at <= now + 2 * weekMs; ) {
    if (lists.every((list) => list.some((window) => isOpen(window, at)))) return at;
    // Nothing opens before a window's start, but for a change of the clocks, which comes on a half hour.
    const waits = windows.map(
      ({ start, timeZone = 'UTC' }) => (minutesOf(start) - localTime(timeZone, at).minute + 1440) % 1440 || 1440,
    );
    const minute = Math.floor(at / minuteMs);
    at = (minute + Math.min(30 - (minute % 30), ...waits)) * minuteMs;
  }
  return Number.POSITIVE_INFINITY;
}

/** No window is open. Without a time, the windows never meet. */
export interface Closed {
  until?: number;
  /** That of the window which opens then. */
  timeZone?: string;
}

export function closedAt(lists: Window[][], now: number): Closed | undefined {
  const until = nextOpening(lists, now);
  if (until === now) return undefined;
  if (!Number.isFinite(until)) return {};
  const opening = lists.flat().find((window) => isOpen(window, until) && !isOpen(window, until - minuteMs));
  return { until, timeZone: opening?.timeZone ?? 'UTC' };
}
