import { formatDuration } from '../../model/duration.ts';
import type { Run } from '../../model/records.ts';
import { describeCause, describeCounts } from '../../plan/describe.ts';
import { withObject } from '../connect.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult, table } from '../output.ts';
import { runJson } from '../runs.ts';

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

export const history = (options: GlobalOptions, name: string) =>
  withObject(options, name, async ({ object, ledger }, client) => {
    const earlier = (await client.history(object)).filter(({ number }) => number < (ledger.run?.number ?? 0));
    const runs = ledger.run ? [ledger.run, ...earlier] : [];
    const heading = ['RUN', 'STARTED', 'RESULT', 'PLAN', 'APPROVED BY', 'TOOK', 'CHANGES', 'CAUSE'];
    printResult(options, { items: runs.map(runJson) }, () =>
      runs.length ? table([heading, ...runs.map(row)]) : 'No runs yet.',
    );
  });
