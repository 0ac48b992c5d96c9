import { type Survey, survey } from '../../../kubernetes/takeover/survey.ts';
import { keyOf } from '../../../model/objects.ts';
import { clusterApi } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { printResult } from '../../output/print.ts';

const findings = ({ blockers, warnings }: Pick<Survey, 'blockers' | 'warnings'>) => [
  ...blockers.map((line) => `blocker: ${line}`),
  ...warnings.map((line) => `warning: ${line}`),
];

export async function migrate(options: GlobalOptions & { back?: boolean }): Promise<number> {
  const result = await survey(await clusterApi(options), options.namespace, Boolean(options.back));
  printResult(options, result, () =>
    [
      ...result.objects.flatMap((object) => [
        `${keyOf(object)}: ${object.summary}`,
        ...(object.engine ? [`  engine: ${object.engine}`] : []),
        ...findings(object).map((line) => `  ${line}`),
      ]),
      ...findings(result),
      `Objects: ${result.objects.length}. ${result.ready ? 'Nothing blocks the switch.' : 'Clear the blockers first.'} Nothing was changed.`,
    ].join('\n'),
  );
  return result.ready ? 0 : 2;
}
