// The commands about Terraform objects. They take tfctl's arguments and flags.

import { type Command, Option } from 'commander';
import { collect, count, duration, instant, lineCount, pastTime } from '../../option-values.ts';
import { action } from '../action.ts';
import { archiveOption, logLevels, selectorOption, timeoutOption } from '../shared-options.ts';

/** Weave GitOps puts the kind before the name, and tfctl reads one object with `get get NAME`. */
export const isKindWord = (command: Command, word = ''): boolean =>
  ['terraform', 'terraforms', 'tf'].includes(word) || (word === 'get' && command.name() === 'get');

function dropKindWord(command: Command): void {
  if (command.args.length > 1 && isKindWord(command, command.args[0])) command.args.shift();
  if (command.args.length > 1) command.error(`error: too many arguments for '${command.name()}'. Give one name.`);
}

/** An object may itself be named `tf`, and then a plan's ID follows. */
function dropKindWordBeforeId(command: Command): void {
  const { args } = command;
  const namesPlan = args.length === 2 && /^plan-.+-[0-9a-f]{16}$/.test(args[1] ?? '');
  if (args.length > 1 && isKindWord(command, args[0]) && !namesPlan) args.shift();
  if (args.length > 2) command.error("error: too many arguments for 'plan'. Give one name, and at most one plan ID.");
}

const runNumber = (description: string) => new Option('--run <number>', description).argParser(count);

export function addObjectCommands(program: Command): void {
  const command = (usage: string, description: string, parent = program) =>
    parent.command(usage).description(description);
  const byName = (usage: string, description: string, parent = program) =>
    command(usage, description, parent).allowExcessArguments().hook('preAction', dropKindWord);
  const all = () => new Option('-A, --all', 'every object; with -n, those of one namespace');

  byName('get [name]', 'list objects and their status')
    .addOption(selectorOption())
    .action(action(async () => (await import('./get.ts')).get));
  byName('explain <name>', 'say why an object is in its state, and what to do next').action(
    action(async () => (await import('./explain.ts')).explain),
  );
  const show = command('show', 'show what is stored for an object');
  command(
    'plan <name> [plan-id]',
    'print the waiting plan, or else the last one; with an ID, that of any kept run',
    show,
  )
    .allowExcessArguments()
    .hook('preAction', dropKindWordBeforeId)
    .addOption(runNumber('print the plan of this run instead').conflicts('pull'))
    .option('--pull <number>', 'print the plan of this pull request instead', count)
    .action(action(async () => (await import('../plans/show-plan.ts')).showPlan));
  command('approve <name> [plan-id]', 'approve the waiting plan: by its ID, or in a manifest')
    .option('-f, --filename <file>', "set approvePlan in this file's manifest of the object, and nowhere else")
    .action(action(async () => (await import('../plans/approve.ts')).approve));
  byName('replan <name>', 'plan now and print the plan')
    .option('--target <address>', 'make one partial plan, of only this resource or module; repeatable', collect)
    .option('--replace <address>', 'make one partial plan that replaces this resource; repeatable', collect)
    .addOption(timeoutOption())
    .action(action(async () => (await import('../plans/replan.ts')).replan));
  byName('reconcile <name>', 'fetch the source and check an object now')
    .addOption(timeoutOption())
    .action(action(async () => (await import('./reconcile.ts')).reconcile));
  byName('suspend [name]', 'start no new work for an object')
    .addOption(all())
    .action(action(async () => (await import('./lifecycle.ts')).suspend));
  byName('resume [name]', 'undo suspend')
    .addOption(all())
    .action(action(async () => (await import('./lifecycle.ts')).resume));
  byName(
    'logs [name]',
    "print the engine's output for an object's latest run; without a name, a cluster controller's log",
  )
    .option('-f, --follow', 'go on printing while there is work, or a controller that may start some')
    .addOption(runNumber('print the output of this run instead'))
    .option('--tail <lines>', 'start this many lines from the end', lineCount, -1)
    .option('--runner', "print the engine's output for the object of --name")
    .option('--name <name>', "only the controller's lines about this object")
    .addOption(new Option('--level <level>', "only the controller's lines of this level").choices(logLevels))
    .addOption(
      new Option('--since <duration>', "only the controller's lines younger than this")
        .argParser(duration)
        .conflicts('sinceTime'),
    )
    .option('--since-time <time>', "only the controller's lines after this RFC 3339 time", instant)
    .option('-A, --all-namespaces', "the controller's lines about every namespace, whatever -n says")
    .option('--controller-namespace <namespace>', 'where the controller runs (default: wherever it is found)')
    .action(action(async () => (await import('./logs.ts')).logs));
  byName('history <name>', 'list past runs').action(action(async () => (await import('./history.ts')).history));
  byName('audit [name]', 'list applies: what changed, when, from which commit, and who approved it')
    .option('--since <time>', 'only those since a date or time, or in the last 12h, 30d and so on', pastTime)
    .option('--resource <pattern>', 'only those that changed a matching address, such as aws_iam_role.*')
    .addOption(archiveOption("read this archive too (default: the data folder's)"))
    .action(action(async () => (await import('./audit.ts')).audit));
  command('search <text...>', 'find resources by address, type or ID, and objects by provider or module version')
    .option('--limit <n>', 'list at most this many', count, 10_000)
    .action(action(async () => (await import('./search.ts')).searchCommand));
  byName('outputs <name>', "print the module's outputs")
    .option('--show-sensitive', 'print sensitive outputs too')
    .action(action(async () => (await import('./outputs.ts')).outputs));
  byName('create <new-name>', 'create an object on a cluster, or print its manifest')
    .requiredOption(
      '--source <kind/name>',
      'a GitRepository, OCIRepository, Bucket or ExternalArtifact, such as GitRepository/infra',
    )
    .option('--path <path>', "the module's folder in the source")
    .option('--interval <duration>', 'the time between drift checks', '10m')
    .option('--export', 'print the manifest, and change nothing')
    .action(action(async () => (await import('./create.ts')).create));
  byName('delete <name>', 'delete an object; in a data folder, forget one whose manifest is gone').action(
    action(async () => (await import('./lifecycle.ts')).remove),
  );
  byName('force-unlock <name>', "break the lock on an object's state, and reconcile")
    .option('--lock-id <id>', 'the lock to break (default: the one in status.lock.pending)')
    .addOption(timeoutOption())
    .action(action(async () => (await import('../state/jobs.ts')).forceUnlock));
  command(
    'break-glass <name> [command...]',
    "open a shell, or run a command given after --, in an object's working folder",
  )
    .aliases(['break-the-glass', 'bg', 'btg'])
    .action(action(async () => (await import('./break-glass.ts')).breakGlass));
}
