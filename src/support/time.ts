const unitMs: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export const durationPattern = new RegExp(`^(0|([0-9]+(\\.[0-9]+)?(${Object.keys(unitMs).join('|')}))+)$`);

/** Milliseconds in a Go duration such as `1h30m`, or undefined if the text is not one. */
export function parseDuration(text: string | undefined): number | undefined {
  if (text === undefined || !durationPattern.test(text)) return undefined;
  const terms = [...text.matchAll(/([0-9.]+)([^0-9]+)/g)];
  return terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * (unitMs[unit ?? ''] ?? 0), 0);
}

/** The time of a date, or of so long ago: a Go duration, which may start with weeks and days. Without an offset, it is UTC. */
export function parsePastTime(text: string, now: number): number | undefined {
  const [, date, clock = '00:00', offset = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  if (date) {
    const time = Date.parse(`${date}T${clock}${offset}`);
    // Date.parse takes the 31st of any month.
    return Number.isNaN(time) || !new Date(date).toISOString().startsWith(date) ? undefined : time;
  }
  const [, weeks = 0, days = 0, rest] = /^(?:(\d+)w)?(?:(\d+(?:\.\d+)?)d)?(.*)$/s.exec(text) ?? [];
  const ms = text && !rest ? 0 : parseDuration(rest);
  return ms === undefined ? undefined : now - ms - (Number(weeks) * 7 + Number(days)) * 86_400_000;
}

/** A short form for people: `350ms`, `4.2s`, `12m`, `3h`, `9d`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  if (ms < 120_000) return `${Math.round(ms / 1000)}s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)}m`;
  if (ms < 172_800_000) return `${Math.round(ms / 3_600_000)}h`;
  return `${Math.round(ms / 86_400_000)}d`;
}

/** The longest delay that a timer takes; a longer one would fire at once. */
export const timerDelay = (ms: number): number => Math.min(Math.max(ms, 0), 2 ** 31 - 1);

/** Kubernetes keeps times to the second. */
export const timestamp = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');

export const optionalTimestamp = (ms: number | undefined): string | undefined =>
  ms === undefined ? undefined : timestamp(ms);

/** A time as the clocks of a zone show it: `Mon 2027-01-04 09:00 Europe/Berlin`. */
export function zonedTime(ms: number, timeZone: string): string {
  const weekday = new Date(ms).toLocaleString('en-US', { timeZone, weekday: 'short' });
  // Sweden writes dates and times in the order of ISO 8601.
  const clock = new Date(ms).toLocaleString('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  return `${weekday} ${clock} ${timeZone}`;
}
