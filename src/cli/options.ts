import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../model/duration.ts';

/** The options that every command takes. */
export interface GlobalOptions {
  data: string;
  namespace?: string;
  output: 'text' | 'json';
  engine?: string;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === undefined) throw new InvalidArgumentError('Give a duration such as 30s or 5m.');
  return ms;
}

export function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(value);
}
