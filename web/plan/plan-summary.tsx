import type { ComponentChildren, Ref } from 'preact';
import type { NextWindow } from '../../src/model/status.ts';
import type { Overview, Plan, RunItem } from '../../src/server/api/schemas.ts';
import { zonedTime } from '../../src/support/time.ts';
import { Ago } from '../components/ago.tsx';
import { Counts, StateBadge } from '../components/badges.tsx';
import { Approvals, Notices, Verdicts } from '../components/verdicts.tsx';
import { shortRevision } from '../lib/format.ts';
import { Approver, wasCancelled } from '../object/history-view.tsx';
import type { Subject } from '../object/subject.ts';

interface Props {
  subject: Subject;
  title: string;
  plan: Plan;
  run?: RunItem;
  /** It is the plan that waits now. */
  waits: boolean;
  /** The user is among those who have approved it. */
  hasApproved: boolean;
  heading: Ref<HTMLHeadingElement>;
  /** The button that approves it, if there is one. */
  children: ComponentChildren;
}

export const failedToPlan = ({ id, error }: Plan): boolean => !id && Boolean(error);

function whyNotOffered({ can, explanation }: Overview, { approvable }: Plan, hasApproved: boolean): string {
  if (approvable && hasApproved) return 'You have approved it. A second approval of yours would not count.';
  return approvable && !can.approve ? 'You are not allowed to approve it.' : explanation.why;
}

function Window({ opensAt, timeZone = 'UTC', isApproved }: NextWindow & { isApproved?: boolean }) {
  if (!opensAt) return <p>No window ever opens for it: its own windows and the operator's do not meet.</p>;
  return (
    <p>
      {isApproved ? 'It is approved, and is applied' : 'Once approved, it is applied'} when its window opens, on{' '}
      <strong>
        <time dateTime={opensAt}>{zonedTime(Date.parse(opensAt), timeZone)}</time>
      </strong>
      .
    </p>
  );
}

export function PlanSummary({
  subject: { path, overview },
  title,
  plan,
  run,
  waits,
  hasApproved,
  heading,
  children,
}: Props) {
  const { explanation, resource } = overview;
  const waiting = waits ? resource.status?.plan : undefined;
  return (
    <section class="card stack" aria-label="Summary">
      <div class="summary">
        <div class="stack tight">
          <div class="line">
            <h2 ref={heading} tabIndex={-1}>
              {title} {plan.id && <code class="plan-id">{plan.id}</code>}
            </h2>
            <StateBadge
              state={plan.state}
              guardrails={plan.guardrails}
              cancelled={run && wasCancelled(run)}
              waiting={waiting}
            />
          </div>
          <div class="line muted">
            {!failedToPlan(plan) && <Counts counts={plan.counts} />}
            <code title={plan.revision}>{shortRevision(plan.revision)}</code>
            {run && <Ago time={run.startedAt} />}
            {run && <Approver run={run} />}
            {plan.state === 'applying' && <a href={`${path}/logs`}>Follow the log</a>}
            {run && plan.state !== 'applying' && <a href={`${path}/runs/${run.number}/logs`}>Read the log</a>}
            {plan.url?.match(/^https?:\/\//) && (
              <a href={plan.url} target="_blank" rel="noreferrer">
                Open the remote run
              </a>
            )}
          </div>
        </div>
        {children}
      </div>
      <Verdicts verdicts={plan.guardrails} />
      {plan.state === 'pending' ? (
        <Notices holds={explanation.holds} warnings={[...explanation.uncounted, ...explanation.warnings]} />
      ) : (
        <Notices warnings={run?.warnings} />
      )}
      <Approvals approvals={plan.approvals} />
      {waiting?.nextWindow && <Window {...waiting.nextWindow} isApproved={waiting.isApproved} />}
      {plan.error && <p class="condition">{plan.error}</p>}
      {plan.state === 'pending' && !children && <p class="muted">{whyNotOffered(overview, plan, hasApproved)}</p>}
    </section>
  );
}
