// The commands and their options. Each command's code is evaluated only when it runs.
import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { action } from './action.ts';
import { collect, count, duration } from './options.ts';
import { addClusterCommands } from './program-cluster.ts';

const files = () =>
  new Option('-f, --file <path>', 'a manifest file or a folder of them; repeatable')
    .argParser(collect)
    .makeOptionMandatory();
const timeout = () =>
  new Option('--timeout <duration>', 'give up waiting after this long, such as 5m').argParser(duration);

const controlling = (command: Command) =>
  command
    .addOption(files())
    .option('--concurrency <n>', 'how many plans and applies run at once (default: 4, or one per core)', count)
    .option(
      '--pass-env <name>',
      "give the engine this variable of nigari's environment; AWS_* matches a prefix; repeatable",
      collect,
    )
    .option('--allow-break-the-glass', "let `nigari break-glass` open a shell in an object's working folder")
    .option('--allow-cross-namespace-refs', 'let objects use sources and dependencies in other namespaces');

export function createProgram(): Command {
  const program = new Command('nigari')
    .description('Keeps infrastructure equal to the OpenTofu or Terraform code in a source.')
    .version(manifest.version, '--version')
    .option('--data <dir>', 'the folder for state, plans and records', '.nigari')
    .option('-n, --namespace <namespace>', "the object's namespace; for lists, run and up: only this one")
    .addOption(new Option('-o, --output <format>', 'what to print on stdout').choices(['text', 'json']).default('text'))
    .option('--engine <engine>', 'tofu, terraform or a path, for objects without spec.engine')
    .option('--kube', 'work on the cluster of the current kubeconfig, not on a data folder')
    .option('--kubeconfig <file>', 'work on the cluster of this kubeconfig')
    .option('--context <name>', 'work on the cluster of this kubeconfig context')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const command = (usage: string, description: string) => program.command(usage).description(description);

  controlling(command('run', 'check every object once, and exit: 0 ready, 2 approval needed or drift, 1 failed'))
    .option('--changed', 'check only objects whose inputs changed')
    .action(action(async () => (await import('./commands/run.ts')).run));
  controlling(command('up', 'keep reconciling: on edits, commits and intervals')).action(
    action(async () => (await import('./commands/up.ts')).up),
  );
  command('get [name]', 'list objects and their status').action(
    action(async () => (await import('./commands/get.ts')).get),
  );
  command('explain <name>', 'say why an object is in its state, and what to do next').action(
    action(async () => (await import('./commands/explain.ts')).explain),
  );
  command('show', 'show what is stored for an object')
    .command('plan <name>')
    .description('print the waiting plan, or else the last one')
    .action(action(async () => (await import('./commands/show-plan.ts')).showPlan));
  command('approve <name> <plan-id>', 'approve the waiting plan').action(
    action(async () => (await import('./commands/approve.ts')).approve),
  );
  command('replan <name>', 'plan now and print the plan')
    .addOption(timeout())
    .action(action(async () => (await import('./commands/replan.ts')).replan));
  command('reconcile <name>', 'fetch the source and check an object now')
    .addOption(timeout())
    .action(action(async () => (await import('./commands/reconcile.ts')).reconcile));
  command('suspend <name>', 'start no new work for an object').action(
    action(async () => (await import('./commands/suspend.ts')).suspend),
  );
  command('resume <name>', 'undo suspend').action(action(async () => (await import('./commands/suspend.ts')).resume));
  command('logs <name>', "print the engine's output for the latest run")
    .option('-f, --follow', 'go on printing while there is work, or a controller that may start some')
    .action(action(async () => (await import('./commands/logs.ts')).logs));
  command('history <name>', 'list past runs').action(
    action(async () => (await import('./commands/history.ts')).history),
  );
  command('outputs <name>', "print the module's outputs")
    .option('--show-sensitive', 'print sensitive outputs too')
    .action(action(async () => (await import('./commands/outputs.ts')).outputs));
  command('validate', 'check manifests without running anything')
    .addOption(files())
    .action(action(async () => (await import('./commands/validate.ts')).validate));
  addClusterCommands(program);
  command('version', 'print the version').action(action(async () => (await import('./commands/version.ts')).version));
  return program;
}
