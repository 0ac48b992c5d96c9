// kubectl's options for reaching a cluster, which tfctl takes too.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../support/time.ts';
import { collect } from '../option-values.ts';

export interface KubectlFlags {
  server?: string;
  cluster?: string;
  user?: string;
  token?: string;
  as?: string;
  asUid?: string;
  asGroup?: string[];
  asUserExtra?: string[];
  certificateAuthority?: string;
  clientCertificate?: string;
  clientKey?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  requestTimeout?: number;
}

const overrides = [
  new Option('-s, --server <url>'),
  new Option('--cluster <cluster>'),
  new Option('--user <user>'),
  new Option('--token <token>'),
  new Option('--as <user>'),
  new Option('--as-uid <uid>'),
  new Option('--as-group <group>').argParser(collect),
  new Option('--as-user-extra <key=value>').argParser(collect),
  new Option('--certificate-authority <file>'),
  new Option('--client-certificate <file>'),
  new Option('--client-key <file>'),
  new Option('--tls-server-name <host>'),
  new Option('--insecure-skip-tls-verify'),
];

const given = (flags: KubectlFlags, option: Option) => flags[option.attributeName() as keyof KubectlFlags];

export const overridesKubeconfig = (flags: KubectlFlags): boolean => overrides.some((option) => given(flags, option));

/** The given overrides as words for a suggested command. A token is never printed. */
export const repeatableFlags = (flags: KubectlFlags): string[] =>
  overrides
    .filter(({ long }) => long !== '--token')
    .flatMap((option) =>
      [given(flags, option) ?? []].flat().map((value) => `${option.long}${value === true ? '' : `=${value}`}`),
    );

function requestTimeout(value: string): number {
  const ms = parseDuration(/^\d+$/.test(value) ? `${value}s` : value);
  if (ms === undefined) throw new InvalidArgumentError('Give a duration such as 30s, or 0 for none.');
  return ms;
}

/** The options are hidden, or each command's help would list them all. The main help mentions them once. */
export function addKubectlFlags(program: Command): void {
  const all = [
    ...overrides,
    new Option('--request-timeout <duration>').argParser(requestTimeout),
    // nigari keeps no discovery cache and asks for no compression, so these two have nothing to change.
    new Option('--cache-dir <dir>'),
    new Option('--disable-compression'),
  ];
  for (const option of all) program.addOption(option.hideHelp());
  program.addHelpText('after', "\nkubectl's connection options work too, such as --as, --server, --token and --user.");
}
