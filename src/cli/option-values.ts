// Reads the values of options, and says what is expected where one is wrong.
import { InvalidArgumentError } from 'commander';
import type { Address } from '../server/listen.ts';
import { UserError } from '../support/errors.ts';
import { parseSelector } from '../support/selector.ts';
import { parseDuration, parsePastTime } from '../support/time.ts';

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

export function lineCount(value: string): number {
  if (!/^(-1|\d+)$/.test(value)) throw new InvalidArgumentError('Give a number of lines, or -1 for all.');
  return Number(value);
}

export function instant(value: string): string {
  if (!/^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(value) || Number.isNaN(Date.parse(value)))
    throw new InvalidArgumentError('Give a time such as 2025-01-31T12:00:00Z.');
  return value;
}

export function pastTime(value: string): number {
  const time = parsePastTime(value, Date.now());
  if (time === undefined)
    throw new InvalidArgumentError(
      'Give a duration such as 12h or 30d, or a time such as 2025-01-31 or 2025-01-31T12:00:00Z.',
    );
  return time;
}

export function address(value: string): Address {
  const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(value) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new InvalidArgumentError('Give HOST:PORT, such as 127.0.0.1:9440.');
  return { host: host || undefined, port: Number(port) };
}

export function setting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ''] = /^([A-Za-z_][\w-]*)=(.*)$/s.exec(text) ?? [];
  // Commander's own message would repeat the text, which may be a secret.
  if (!key) throw new UserError('--backend-config takes KEY=VALUE, such as bucket=states.');
  return { ...earlier, [key]: value };
}

export function webUrl(value: string): string {
  if (!/^https?:\/\/[^?#()]+$/.test(value) || !URL.canParse(value))
    throw new InvalidArgumentError('Give a URL such as https://nigari.example.com.');
  return new URL(value).href.replace(/\/$/, '');
}

export function selector(value: string): string {
  if (!parseSelector(value))
    throw new InvalidArgumentError('Give a label selector such as env=prod, env!=prod or "env in (dev,prod)".');
  return value;
}

/** tofu-controller's chart writes switches as `--name=false`. */
export function boolean(value: string): boolean {
  if (value !== 'true' && value !== 'false') throw new InvalidArgumentError('Give true or false.');
  return value === 'true';
}
