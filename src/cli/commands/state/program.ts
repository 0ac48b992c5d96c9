// The commands for state, lost resources and running jobs.
import type { Command } from 'commander';
import { action } from '../action.ts';
import { timeoutOption } from '../shared-options.ts';

export function addStateCommands(program: Command): void {
  const command = (usage: string, description: string, parent = program) =>
    parent.command(usage).description(description).addOption(timeoutOption());
  const lost = () => import('./lost.ts');
  const load = () => import('./state.ts');

  command('cancel <name>', 'interrupt the running plan or apply, and wait until it has saved state').action(
    action(async () => (await import('./jobs.ts')).cancel),
  );
  command('import <name> <address> <id>', 'plan to bring a thing that exists into state').action(
    action(async () => (await lost()).importResource),
  );
  command('forget <name> [address...]', 'say that a resource that is reported as lost does not exist')
    .option('--all', 'every resource that is reported as lost')
    .action(action(async () => (await lost()).forget));

  command('rename <old> <new>', "give a renamed object the old one's state, snapshots and history").action(
    action(async () => (await import('./rename.ts')).rename),
  );

  const state = program.command('state').description("look at or repair an object's state");
  command('list <name>', 'list the resources that state holds now', state).action(
    action(async () => (await load()).list),
  );
  state
    .command('snapshots <name>')
    .description('list the copies of state that are kept')
    .action(action(async () => (await load()).snapshots));
  command('restore <name> [snapshot]', 'put a snapshot back: by default the newest that differs from state', state)
    .option('--force', 'replace state of another lineage too')
    .action(action(async () => (await load()).restore));
  command('migrate <name>', 'copy state from the earlier backend or workspace to the present one', state).action(
    action(async () => (await load()).migrate),
  );
  command('accept <name>', 'go on with the state that the backend holds, although it has changed', state).action(
    action(async () => (await load()).accept),
  );
}
