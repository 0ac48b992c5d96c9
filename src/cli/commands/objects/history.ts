import { runJson, runsOf } from '../../../client/runs.ts';
import type { Run } from '../../../model/records/run.ts';
import { describeCause, describeCounts } from '../../../plan/describe.ts';
import { formatDuration } from '../../../support/time.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { printResult, table } from '../../output/print.ts';

const row = (run: Run) => [
  String(run.number),
  `${formatDuration(Date.now() - run.startedAt)} ago`,
  run.result,
  run.plan?.id ?? '-',
  run.approval?.by ?? '-',
  formatDuration(Object.values(run.timings).reduce((sum, ms) => sum + ms, 0)),
  run.plan ? describeCounts(run.plan.summary) : (run.error?.reason ?? '-'),
  describeCause(run.cause),
];

const notes = ({ number, warnings = [] }: Run) => warnings.map((warning) => `Warning for run ${number}: ${warning}`);

export const history = (options: GlobalOptions, name: string) =>
  withObject(options, name, async (details, client) => {
    const runs = await runsOf(client, details);
    const heading = ['RUN', 'STARTED', 'RESULT', 'PLAN', 'APPROVED BY', 'TOOK', 'CHANGES', 'CAUSE'];
    printResult(options, { items: runs.map(runJson) }, () =>
      runs.length ? [table([heading, ...runs.map(row)]), ...runs.flatMap(notes)].join('\n') : 'No runs yet.',
    );
  });
