import type { Client, Details } from '../../../client/client.ts';
import { historyJson, historyOf, numberedRun, runsOf } from '../../../client/runs.ts';
import type { Run } from '../../../model/records/run.ts';
import { describeCause, describeCounts } from '../../../plan/describe.ts';
import { UserError } from '../../../support/errors.ts';
import { formatDuration } from '../../../support/time.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { note, printResult, table } from '../../output/print.ts';

const row = (run: Run) => [
  String(run.number),
  `${formatDuration(Date.now() - run.startedAt)} ago`,
  run.repeats ? `${run.result} ${run.repeats.count} times` : run.result,
  run.plan?.id ?? '-',
  run.approval?.by ?? run.approvals?.map(({ by }) => by).join(', ') ?? '-',
  formatDuration(Object.values(run.timings).reduce((sum, ms) => sum + ms, 0)),
  run.plan ? describeCounts(run.plan.summary) : (run.error?.reason ?? '-'),
  describeCause(run.cause),
];

const notes = ({ number, warnings = [], cancelled, repeats }: Run) => [
  ...(cancelled ? [`Run ${number} was cancelled${cancelled.by ? ` by ${cancelled.by}` : ''}.`] : []),
  ...(repeats && repeats.firstRun < number ? [`Run ${number} repeats the failure of run ${repeats.firstRun}.`] : []),
  ...warnings.map((warning) => `Warning for run ${number}: ${warning}`),
];

const cutNote = (omitted: number) =>
  omitted
    ? [`This list is cut: ${omitted === 1 ? '1 older run is' : `${omitted} older runs are`} no longer kept.`]
    : [];

/** The run that `--run` names. */
export async function mustFindRun(
  options: GlobalOptions,
  client: Client,
  details: Details,
  number: number,
): Promise<Run> {
  const { name } = details.object;
  const run = numberedRun(await runsOf(client, details), number);
  if (!run) {
    const fault = number > (details.ledger.run?.number ?? 0) ? 'has no' : 'no longer keeps';
    throw new UserError(
      `${name} ${fault} run ${number}. List its runs with: ${commandFor(options, 'history', details.object)}`,
    );
  }
  if (run.number !== number)
    note(`Run ${number} failed in the same way as run ${run.number}, which is kept in its place.`);
  return run;
}

export const history = (options: GlobalOptions, name: string) =>
  withObject(options, name, async (details, client) => {
    const { runs, omitted } = await historyOf(client, details);
    const heading = ['RUN', 'STARTED', 'RESULT', 'PLAN', 'APPROVED BY', 'TOOK', 'CHANGES', 'CAUSE'];
    printResult(options, historyJson({ runs, omitted }), () =>
      runs.length
        ? [table([heading, ...runs.map(row)]), ...runs.flatMap(notes), ...cutNote(omitted)].join('\n')
        : 'No runs yet.',
    );
  });
