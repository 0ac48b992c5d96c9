import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../model/duration.ts';

/** The options that every command takes. */
export interface GlobalOptions {
  data: string;
  namespace?: string;
  output: 'text' | 'json';
  engine?: string;
  kube?: boolean;
  kubeconfig?: string;
  context?: string;
}

export const onCluster = ({ kube, kubeconfig, context }: GlobalOptions): boolean =>
  Boolean(kube || kubeconfig || context);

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

export function address(value: string): { host?: string; port: number } {
  const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(value) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new InvalidArgumentError('Give HOST:PORT, such as 127.0.0.1:9440.');
  return { host: host || undefined, port: Number(port) };
}
