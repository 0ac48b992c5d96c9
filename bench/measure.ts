import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const exec = promisify(execFile);

export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export interface Spread {
  median: number;
  min: number;
  max: number;
}

export function spread(samples: number[]): Spread {
  const sorted = samples.map(Math.round).toSorted((a, b) => a - b);
  return {
    median: sorted[sorted.length >> 1] ?? Number.NaN,
    min: sorted[0] ?? Number.NaN,
    max: sorted.at(-1) ?? Number.NaN,
  };
}

export interface Row {
  work: string;
  nigari: Spread;
  baseline?: Spread;
  goal: string;
  limitMs: number;
}

export const rounds = Number(process.env.BENCH_ROUNDS ?? 9);

/** Takes each measurement once per round, in turn, so that a busy moment hits all alike. The first round warms caches. */
export async function sample<Name extends string>(measures: Record<Name, (round: number) => Promise<number>>) {
  const names = Object.keys(measures) as Name[];
  const samples = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round <= rounds; round++) {
    for (const name of names) {
      const ms = await measures[name](round);
      if (round) samples.get(name)?.push(ms);
    }
  }
  return Object.fromEntries(names.map((name) => [name, spread(samples.get(name) ?? [])])) as Record<Name, Spread>;
}

export async function until<T>(look: () => T | undefined | Promise<T | undefined>, everyMs = 5): Promise<T> {
  const deadline = Date.now() + 120_000;
  while (Date.now() < deadline) {
    const found = await look();
    if (found !== undefined) return found;
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
  throw new Error('The benchmark waited two minutes for something that did not happen.');
}
