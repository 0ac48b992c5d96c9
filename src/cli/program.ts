// The commands and their options. Each command's code is evaluated only when it runs.

import { Argument, Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { action } from './commands/action.ts';
import { addClusterCommands } from './commands/cluster/program.ts';
import { addObjectCommands } from './commands/objects/program.ts';
import { addRolloutCommands } from './commands/plans/program.ts';
import { guardrailsOption, recording, selectorOption, serving } from './commands/shared-options.ts';
import { addStateCommands } from './commands/state/program.ts';
import { addKubectlFlags } from './connection/kubectl-flags.ts';
import { collect, count, setting } from './option-values.ts';
import { defaultDataFolder } from './options.ts';

const withFiles = (command: Command) =>
  command
    .option('-f, --file <path>', 'a manifest file, a folder of them, or - for standard input; repeatable', collect)
    .option('-k, --kustomize <dir>', 'a folder whose kustomization gives the manifests; repeatable', collect)
    .hook('preAction', () => {
      const { file, kustomize } = command.opts();
      const takesFolders = command.registeredArguments.length > 0;
      if (file || kustomize || command.args.length) return;
      command.error(
        `error: give ${takesFolders ? 'a folder of modules, such as ".", or ' : ''}manifests with -f <path> or -k <dir>`,
      );
    });

const controlling = (command: Command) =>
  recording(withFiles(command.argument('[dir...]', 'a folder in which to find root modules and Terragrunt units')), 100)
    .option('--only <name>', 'work on this object alone; repeatable', collect)
    .addOption(selectorOption())
    .option('--no-archive', 'stop writing to the archive that the data folder remembers')
    .option('--concurrency <n>', 'how many plans and applies run at once (default: 4, or one per core)', count)
    .option(
      '--pass-env <name>',
      "give the engine this variable of nigari's environment; AWS_* matches a prefix; repeatable",
      collect,
    )
    .option(
      '--backend-config <key=value>',
      "a setting for each object's backend, as for the engine's init; repeatable",
      setting,
    )
    .addOption(guardrailsOption())
    .option('--allow-break-the-glass', "let `nigari break-glass` open a shell in an object's working folder")
    .option('--allow-cross-namespace-refs', 'let objects use sources and dependencies in other namespaces');

export function createProgram(): Command {
  const program = new Command('nigari')
    .description('Keeps infrastructure equal to the OpenTofu or Terraform code in a source.')
    .version(manifest.version, '--version')
    .option('--data <dir>', 'the folder for state, plans and records', defaultDataFolder)
    .option('-n, --namespace <namespace>', "the object's namespace; for lists, run and up: only this one")
    .addOption(new Option('-o, --output <format>', 'what to print on stdout').choices(['text', 'json']).default('text'))
    .option('--engine <engine>', 'tofu, terraform or a path, for objects without spec.engine')
    .option('--terraform <path>', "tfctl's name for --engine")
    .option('--kube', 'work on the cluster of the current kubeconfig, not on a data folder')
    .option('--kubeconfig <file>', 'work on the cluster of this kubeconfig')
    .option('--context <name>', 'work on the cluster of this kubeconfig context')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  addKubectlFlags(program);
  const command = (usage: string, description: string) => program.command(usage).description(description);

  controlling(command('run', 'check every object once, and exit: 0 ready, 2 approval needed or drift, 1 failed'))
    .option('--changed', 'check only objects whose inputs changed')
    .option('--plan-only', 'apply nothing, even if it is approved')
    .option('--plan-store <dir>', 'save waiting plans here, encrypted under NIGARI_PLAN_KEY, and read them back')
    .option('--summary <file>', 'write the outcome and the plans to this file, as Markdown')
    .action(action(async () => (await import('./commands/run/run.ts')).run));
  serving(controlling(command('up', 'keep reconciling: on edits, commits and intervals'))).action(
    action(async () => (await import('./commands/run/up.ts')).up),
  );
  addObjectCommands(program);
  addRolloutCommands(program);
  addStateCommands(program);
  command(
    'discover <dir>',
    'print a manifest for each root module and Terragrunt unit in a folder; runs nothing',
  ).action(action(async () => (await import('./commands/run/discover.ts')).discoverCommand));
  withFiles(command('validate', 'check manifests without running anything')).action(
    action(async () => (await import('./commands/run/validate.ts')).validate),
  );
  addClusterCommands(program);
  command('schema', 'print the JSON Schema of a Terraform manifest, for editors').action(
    action(async () => (await import('./commands/tools/schema.ts')).schema),
  );
  command('completion', 'print a script that completes commands, options and object names')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(action(async () => (await import('./commands/tools/completion.ts')).completion));
  program
    .command('__complete [words...]', { hidden: true })
    .action(async (words: string[]) =>
      (await import('./commands/tools/completion.ts')).complete(createProgram(), words),
    );
  command('version', "print the version; on a cluster, the controller's image too")
    .addOption(new Option('--version <version>', 'accepted and unused, as in tfctl').hideHelp())
    .action(action(async () => (await import('./commands/tools/version.ts')).version));
  return program;
}
