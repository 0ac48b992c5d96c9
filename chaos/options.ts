import { Command, InvalidArgumentError, Option } from 'commander';
import { lanes, rolloutLanes } from './schedule.ts';

export interface Options {
  seed: number;
  faults: number;
  rollouts: number;
  lane?: string[];
  json?: boolean;
  keep?: boolean;
}

const atLeast = (least: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number, at least ${least}.`);
};

export const readOptions = (): Options =>
  new Command('npm run chaos --')
    .option('--seed <n>', 'chooses the faults, their phases and the edits', atLeast(0), 1)
    .option('--faults <k>', 'how many faults have to land', atLeast(1), 40)
    .option('--rollouts <n>', 'how many changes to roll out through a random graph, in each home', atLeast(0), 6)
    .addOption(
      new Option('--lane <name...>', "only these lanes' share of them").choices(
        [...lanes, ...rolloutLanes].map(({ name }) => name),
      ),
    )
    .option('--json', 'print the result as JSON')
    .option('--keep', 'keep the journals even if all went well')
    .parse()
    .opts();
