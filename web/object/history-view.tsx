import { describeCause } from '../../src/plan/describe.ts';
import type { RunItem, RunList } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { Counts, StateBadge } from '../components/badges.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { Verdicts } from '../components/verdicts.tsx';
import { counted, shortRevision } from '../lib/format.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { PhaseBar } from './phase-bar.tsx';
import type { Subject } from './subject.ts';

interface Props {
  run: RunItem;
  path: string;
}

export const wasCancelled = ({ cancelledAt, error }: RunItem): boolean =>
  Boolean(cancelledAt) || error?.reason === 'Cancelled';

export function Approver({ run: { approvedBy, approvedVia } }: { run: RunItem }) {
  if (!approvedBy) return null;
  if (approvedVia === 'auto') return <span>Approved automatically</span>;
  return (
    <span>
      Approved by <strong>{approvedBy}</strong>
      {approvedVia === 'merge' && ', who merged it'}
      {approvedVia === 'rollout' && ', as part of a rollout'}
      {approvedVia === 'spec' && ', in the manifest'}
    </span>
  );
}

/** When it was approved and applied, and who stopped it. */
const Events = ({ run: { approvers, appliedAt, cancelledAt, cancelledBy, repeats, number, result }, path }: Props) => (
  <div class="line muted">
    {approvers.map(
      ({ by, via, at }) =>
        (via === 'command' || via === 'rollout') &&
        at && (
          <span key={by}>
            {by} approved <Ago time={at} />
            {result === 'superseded' && ', which did not count: the plan was never applied'}
          </span>
        ),
    )}
    {appliedAt && (
      <span>
        Applied <Ago time={appliedAt} />
      </span>
    )}
    {cancelledAt && (
      <span>
        Cancelled {cancelledBy && `by ${cancelledBy}`} <Ago time={cancelledAt} />
      </span>
    )}
    {repeats && (
      <span>
        Failed {repeats.count} times, first <Ago time={repeats.firstAt} />
      </span>
    )}
    {repeats && repeats.firstRun < number && <a href={`${path}/runs/${repeats.firstRun}/logs`}>Log of the first try</a>}
    <a href={`${path}/runs/${number}/logs`} aria-label={`Log of run ${number}`}>
      Log
    </a>
  </div>
);

const RunEntry = ({ run, path }: Props) => (
  <li class="run">
    <div class="stack tight">
      <div class="line">
        <StateBadge state={run.result} guardrails={run.guardrails} cancelled={wasCancelled(run)} />
        <h2>
          <a href={`${path}/runs/${run.number}`}>Run {run.number}</a>
        </h2>
        {run.counts && <Counts counts={run.counts} />}
        <Approver run={run} />
      </div>
      <div class="line muted">
        <Ago time={run.startedAt} />
        {run.planId && <code>{run.planId}</code>}
        <code title={run.revision}>{shortRevision(run.revision)}</code>
        <span>{describeCause(run.cause)}</span>
      </div>
      <Events run={run} path={path} />
      {run.error && <p class="condition">{run.error.message}</p>}
      <Verdicts verdicts={run.guardrails} />
    </div>
    <PhaseBar timings={run.timingsMs} />
  </li>
);

export function HistoryView({ subject: { path, version } }: { subject: Subject }) {
  return (
    <WhenLoaded loaded={useLoaded<RunList>(`${path}/runs`, version)}>
      {({ items, omitted }) =>
        items.length ? (
          <>
            <ol class="panel" aria-label="Runs">
              {items.map((run) => (
                <RunEntry key={run.number} run={run} path={path} />
              ))}
            </ol>
            {omitted && <p class="muted">This list is cut: it no longer keeps {counted(omitted, 'older run')}.</p>}
          </>
        ) : (
          <Empty title="No runs yet">A plan with changes, or a failure to plan, starts a run.</Empty>
        )
      }
    </WhenLoaded>
  );
}
