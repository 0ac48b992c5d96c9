// The options that several commands take.
import { type Command, Option } from 'commander';
import { archiveLocation } from '../../archive/location.ts';
import { address, collect, count, duration, selector, webUrl } from '../option-values.ts';

export const logLevels = ['debug', 'info', 'warn', 'error'];

export const timeoutOption = () =>
  new Option('--timeout <duration>', 'give up waiting after this long, such as 5m').argParser(duration);

export const selectorOption = () =>
  new Option('-l, --selector <selector>', 'only the objects whose labels match, such as env=prod,tier!=db').argParser(
    selector,
  );

export const guardrailsOption = () =>
  new Option('--guardrails <file>', 'guardrails for all objects or for namespaces, which no object can weaken');

export const archiveOption = (description: string) =>
  new Option('--archive <dir|s3://bucket/prefix>', description).argParser(archiveLocation);

/** The options of the commands that keep running. */
export const serving = (command: Command) =>
  command
    .option('--listen <host:port>', 'serve the console, its API, /healthz, /readyz and /webhooks', address)
    .option('--external-url <url>', 'where people reach that address, for links', webUrl)
    .option('--allowed-host <name>', 'another host name under which the console answers; repeatable', collect)
    .option(
      '--branch-planner-config <name>',
      'the ConfigMap that lists objects for previews, as NAME or NAMESPACE/NAME (default: branch-planner)',
    );

/** The options of the commands that keep the record of applies. */
export const recording = (command: Command, keptByDefault: number) =>
  command
    .addOption(archiveOption('write each run that began an apply there, and keep it for good'))
    .option('--keep-applies <n>', `how many applies each object's history keeps (default: ${keptByDefault})`, count);
