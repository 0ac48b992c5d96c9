import type { ComponentChildren, Ref } from 'preact';
import type { Plan, RunItem } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { Counts, StateBadge } from '../components/badges.tsx';
import { Approvals, Notices, Verdicts } from '../components/verdicts.tsx';
import { shortRevision } from '../lib/format.ts';
import { Approver } from '../object/history-view.tsx';
import type { Subject } from '../object/subject.ts';

interface Props {
  subject: Subject;
  title: string;
  plan: Plan;
  run?: RunItem;
  heading: Ref<HTMLHeadingElement>;
  /** The button that approves it, if there is one. */
  children: ComponentChildren;
}

export const failedToPlan = ({ id, error }: Plan): boolean => !id && Boolean(error);

export function PlanSummary({ subject: { path, overview }, title, plan, run, heading, children }: Props) {
  return (
    <section class="card stack" aria-label="Summary">
      <div class="summary">
        <div class="stack tight">
          <div class="line">
            <h2 ref={heading} tabIndex={-1}>
              {title} {plan.id && <code class="plan-id">{plan.id}</code>}
            </h2>
            <StateBadge state={plan.state} />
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
      {plan.state === 'pending' ? <Notices {...overview.explanation} /> : <Notices warnings={run?.warnings} />}
      <Approvals approvals={plan.approvals} />
      {plan.error && <p class="condition">{plan.error}</p>}
      {plan.state === 'pending' && !children && (
        <p class="muted">{plan.approvable ? 'You are not allowed to approve it.' : overview.explanation.why}</p>
      )}
    </section>
  );
}
