// What can come next on a command line, read from the command tree.
import { homedir } from 'node:os';
import type { Command, Option } from 'commander';
import { withClient } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { isKindWord } from '../objects/program.ts';

/** A prompt must not hang on a cluster that is out of reach. */
const patienceMs = 3000;

/** The last word is the one being typed. With no candidates, shells offer files. */
export async function candidatesFor(program: Command, words: string[]): Promise<string[]> {
  // bash splits `--option=value` in three, and other shells leave it whole.
  const [, attached = '', typed = ''] = /^(--[^=]+=|=$)?(.*)$/s.exec(words.at(-1) ?? '') ?? [];
  const prefix = attached === '=' ? '' : attached;
  const earlier = [...words.slice(0, -1), ...(prefix ? [prefix.slice(0, -1)] : [])].filter((word) => word !== '=');
  const { command, operands, awaited, options } = follow(program, earlier);

  async function all(): Promise<string[]> {
    if (awaited?.long === '--namespace')
      return (await objects({ ...options, namespace: undefined })).map(({ metadata }) => metadata.namespace);
    if (awaited) return awaited.long === '--name' ? names(options) : (awaited.argChoices ?? []);
    if (typed.startsWith('-')) return ['--help', ...optionsOf(command).flatMap(({ long }) => long ?? [])];
    if (command.commands.length)
      return command
        .createHelp()
        .visibleCommands(command)
        .map((each) => each.name());

    const given = operands.slice(isKindWord(command, operands[0]) ? 1 : 0);
    const argument = command.registeredArguments[given.length];
    if (argument?.name() === 'name') return names(options);
    if (argument?.name() !== 'plan-id') return argument?.argChoices ?? [];
    const named = (await reachable(options)).find(({ metadata }) => metadata.name === given[0]);
    return [named?.status?.plan?.pending ?? []].flat();
  }
  return [...new Set(await all())].filter((word) => word.startsWith(typed)).map((word) => prefix + word);
}

const optionsOf = (command: Command): Option[] => [
  ...command.options,
  ...(command.parent ? optionsOf(command.parent) : []),
];

/** Walks the finished words, forgiving what the parser would refuse. */
function follow(program: Command, words: string[]) {
  let command = program;
  let awaited: Option | undefined;
  const operands: string[] = [];
  const values = program.opts();
  function set(option: Option, text: string): void {
    const value = text.replace(/^~(?=\/)/, homedir());
    const name = option.attributeName();
    values[name] = option.parseArg && !option.argChoices ? option.parseArg(value, values[name]) : value;
  }

  for (const word of words) {
    const [flag, ...value] = word.split('=');
    const option = optionsOf(command).find(({ long, short }) => flag === long || flag === short);
    const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (awaited) {
      set(awaited, word);
      awaited = undefined;
    } else if (option && value.length) set(option, value.join('='));
    else if (option?.required) awaited = option;
    else if (option) values[option.attributeName()] = true;
    else if (inner) command = inner;
    else if (!word.startsWith('-')) operands.push(word);
  }
  return { command, operands, awaited, options: { requestTimeout: patienceMs, ...values } as GlobalOptions };
}

const objects = (options: GlobalOptions) => withClient(options, (client) => client.list(options.namespace));

/** The objects that a name alone would find. */
const reachable = (options: GlobalOptions) =>
  withClient(options, (client) => client.list(options.namespace ?? client.defaultNamespace));

const names = async (options: GlobalOptions) => (await reachable(options)).map(({ metadata }) => metadata.name);
