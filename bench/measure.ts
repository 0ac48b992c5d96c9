import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import pLimit from 'p-limit';

export const exec = promisify(execFile);

export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Does the work for each item, some at a time. */
export function forEach<T>(items: T[], parallel: number, work: (item: T) => Promise<unknown>): Promise<unknown> {
  const limit = pLimit(parallel);
  return Promise.all(items.map((item) => limit(work, item)));
}

export interface Spread {
  median: number;
  min: number;
  max: number;
}

export const rounded = (value: number) => (Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value));

export function spread(samples: number[]): Spread {
  const sorted = samples.map(rounded).toSorted((a, b) => a - b);
  return {
    median: sorted[sorted.length >> 1] ?? Number.NaN,
    min: sorted[0] ?? Number.NaN,
    max: sorted.at(-1) ?? Number.NaN,
  };
}

export interface Row {
  work: string;
  unit: 'ms' | 'MB' | 'kB' | '%' | 'count' | '×';
  nigari: Spread;
  baseline?: Spread;
  goal: string;
  /** Absent for a figure that is only reported. */
  limit?: number;
  /** Where the time went: medians in milliseconds. */
  profile?: Record<string, number>;
  /** The figure at each fleet size, for the plot. */
  curve?: { title: string; line: string; points: [size: number, value: number][] };
}

/** A row whose goal is a multiple of its baseline. */
export const against = (work: string, nigari: Spread, baseline: Spread, factor: number, what: string): Row => ({
  work,
  unit: 'ms',
  nigari,
  baseline,
  goal: `${factor} × ${what}`,
  limit: factor * baseline.median,
});

export const counted = (work: string, nigari: Spread, limit: number): Row => ({
  work,
  unit: 'count',
  nigari,
  goal: String(limit),
  limit,
});

export const rounds = Number(process.env.BENCH_ROUNDS ?? 9);
/** For work that takes minutes. */
export const fewRounds = Math.min(rounds, 3);

/** Shrinks the large suites, for a quick look. */
export const scaled = (size: number) => Math.ceil(size * Number(process.env.BENCH_SCALE ?? 1));

/** Takes each measurement once per round, in turn, so that a busy moment hits all alike. Round 0 only warms caches. */
export async function sample<Name extends string>(
  measures: Record<Name, (round: number) => Promise<number>>,
  { first = 0, last = rounds } = {},
) {
  const names = Object.keys(measures) as Name[];
  const samples = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = first; round <= last; round++) {
    for (const name of names) {
      const value = await measures[name](round);
      if (round) samples.get(name)?.push(value);
    }
  }
  return Object.fromEntries(names.map((name) => [name, spread(samples.get(name) ?? [])])) as Record<Name, Spread>;
}

/** A run's phases, and the rest of the time that it took. */
export const withRest = (ms: number, timings: Record<string, number> = {}): Record<string, number> => ({
  ...timings,
  'outside the engine': Object.values(timings).reduce((rest, part) => rest - part, ms),
});

export function medians(samples: Record<string, number>[]): Record<string, number> {
  const names = new Set(samples.flatMap((one) => Object.keys(one)));
  return Object.fromEntries([...names].map((name) => [name, spread(samples.map((one) => one[name] ?? 0)).median]));
}

type Look<T> = () => T | undefined | false | Promise<T | undefined | false>;

export async function until<T>(look: Look<T>, everyMs = 5, patienceMs = 600_000): Promise<T> {
  const deadline = Date.now() + patienceMs;
  while (Date.now() < deadline) {
    const found = await look();
    if (found !== undefined && found !== false) return found;
    await setTimeout(everyMs);
  }
  throw new Error(`The benchmark waited in vain for ${look}`);
}
