import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../support/errors.ts';
import { parseSelector } from '../support/selector.ts';
import { parseDuration, parsePastTime } from '../support/time.ts';
import { type KubectlFlags, overridesKubeconfig } from './connection/kubectl-flags.ts';

/** The options that every command takes. */
export interface GlobalOptions extends KubectlFlags {
  data: string;
  namespace?: string;
  output: 'text' | 'json';
  engine?: string;
  terraform?: string;
  kube?: boolean;
  kubeconfig?: string;
  context?: string;
}

export const onCluster = (options: GlobalOptions): boolean =>
  Boolean(options.kube || options.kubeconfig || options.context || overridesKubeconfig(options));

export const defaultDataFolder = '.nigari';

/** A command that only has a meaning on a cluster must not go there when it was pointed at a data folder. */
export const namesDataFolder = (options: GlobalOptions): boolean =>
  options.data !== defaultDataFolder && !onCluster(options);

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const selectorOption = () =>
  new Option('-l, --selector <selector>', 'only the objects whose labels match, such as env=prod,tier!=db').argParser(
    (text) => {
      if (!parseSelector(text))
        throw new InvalidArgumentError('Give a label selector such as env=prod, env!=prod or "env in (dev,prod)".');
      return text;
    },
  );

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

export function address(value: string): { host?: string; port: number } {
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

/** Takes the options and the arguments, and may return an exit code. */
type Handler<Options> = (options: Options, ...args: string[]) => Promise<number | undefined> | Promise<void>;

export function action<Options>(load: () => Promise<Handler<Options>>) {
  return async function (this: Command) {
    const handler = await load();
    process.exitCode = (await handler(this.optsWithGlobals() as Options, ...this.args)) ?? 0;
  };
}

/** tofu-controller's flags for what nigari does not have, or does without being asked. */
export const ignoredFlags = [
  'ca-cert-validity-duration',
  'cert-rotation-check-frequency',
  'cluster-domain',
  'enable-leader-election',
  'graceful-shutdown-timeout',
  'http-retry',
  'kube-api-burst',
  'kube-api-qps',
  'leader-election-release-on-cancel',
  'leader-election-renew-deadline',
  'leader-election-retry-period',
  'log-encoding',
  'quota-retry-delay',
  'quota-retry-enabled',
  'quota-retry-jitter-factor',
  'requeue-dependency',
  'runner-grpc-max-message-size',
  'runner-grpc-port',
  'runner-rpc-timeout',
  'use-pod-subdomain-resolution',
  'use-priority-queue',
];
