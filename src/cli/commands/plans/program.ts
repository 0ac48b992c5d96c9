// The commands for a change across several objects.

import type { Command } from 'commander';
import { action } from '../action.ts';
import { timeoutOption } from '../shared-options.ts';

export function addRolloutCommands(program: Command): void {
  const load = () => import('./rollout.ts');
  const rollout = program
    .command('rollout')
    .description('read and approve waiting plans together with what follows from them');
  rollout
    .command('show [name]')
    .description('print the waiting plans and the previews of their dependants; with a name, those linked with it')
    .addOption(timeoutOption())
    .action(action(async () => (await load()).show));
  rollout
    .command('approve <id>')
    .description('have them applied in order, each only within what was shown')
    .addOption(timeoutOption())
    .action(action(async () => (await load()).approve));
  rollout
    .command('cancel <id>')
    .description('withdraw the approval from all that has not been applied yet')
    .action(action(async () => (await load()).cancel));
}
