import { useRef } from 'preact/hooks';
import type { Plan, RunList } from '../../src/server/api/schemas.ts';
import { NavLink } from '../components/nav-link.tsx';
import { Empty, Notice, WhenLoaded } from '../components/states.tsx';
import { hereWith, keyOf, useParam } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import type { Subject } from '../object/subject.ts';
import { Outcome, useAction } from '../object/use-action.tsx';
import { Approve } from './approve.tsx';
import { ChangeList } from './change-list.tsx';
import { identityOf, usePinned } from './pinned.ts';
import { failedToPlan, PlanSummary } from './plan-summary.tsx';
import { RawText } from './raw-text.tsx';

interface Props {
  subject: Subject;
  /** In the API. */
  path: string;
  title: string;
}

const Changed = ({ latest, show }: { latest: Plan; show(): void }) => (
  <Notice tone="warn">
    <p>
      <strong>The plan has changed since you opened it.</strong> You are still reading the earlier one.{' '}
      {latest.id && (
        <>
          The new one is <code>{latest.id}</code>.
        </>
      )}
    </p>
    <button type="button" class="button" onClick={show}>
      {identityOf(latest) ? 'Show the new plan' : 'Show what is current'}
    </button>
  </Notice>
);

function Content({ plan, path }: { plan: Plan; path: string }) {
  const asText = useParam('view') === 'text';
  if (failedToPlan(plan)) return null;
  if (!plan.changes?.length) return <RawText path={path} plan={plan} />;
  return (
    <>
      <nav class="switch" aria-label="Form of the plan">
        <NavLink href={hereWith({ view: '' })} current={!asText}>
          By resource
        </NavLink>
        <NavLink href={hereWith({ view: 'text' })} current={asText}>
          Raw text
        </NavLink>
      </nav>
      {!asText && plan.reports && <pre class="panel text">{plan.reports}</pre>}
      {asText ? <RawText path={path} plan={plan} /> : <ChangeList changes={plan.changes} />}
    </>
  );
}

function Shown({ subject, path, title, latest }: Props & { latest: Plan }) {
  const { plan, outdated, wasApprovable, showLatest } = usePinned(latest);
  const heading = useRef<HTMLHeadingElement>(null);
  const action = useAction(subject.path, subject.refresh);
  const runs = useLoaded<RunList>(`${subject.path}/runs`, subject.version).data?.items;
  const { can, running } = subject.overview;

  if (plan.state === 'none') {
    return (
      <Empty title="No plan is waiting">
        Earlier plans are in the <a href={`${subject.path}/runs`}>history</a>.
      </Empty>
    );
  }

  const numbered = /\/runs\/(\d+)\/plan$/.exec(path)?.[1];
  const run = runs?.find(({ planId, number }) => (numbered ? number === +numbered : plan.id && planId === plan.id));
  // Once the path leads elsewhere, only the run knows what became of this plan.
  const state = (outdated && run?.result) || plan.state;
  // The button is not taken from under the reader's hand: whether the ID still holds is for the server to say.
  const overtaken = state === 'superseded' || (state === 'pending' && (outdated || running?.kind === 'plan'));
  const offered = can.approve && (overtaken ? wasApprovable : state === 'pending' && plan.approvable);

  function approve() {
    heading.current?.focus();
    void action.send('approve', { planId: plan.id });
  }
  function turnToLatest() {
    action.dismiss();
    showLatest();
    heading.current?.focus();
  }

  return (
    <>
      {outdated && (state !== 'applied' || latest.state !== 'none') && <Changed latest={latest} show={turnToLatest} />}
      {numbered && state === 'superseded' && (
        <Notice tone="warn">
          <p>
            This plan was never applied, and no longer can be. <a href={`${subject.path}/plan`}>Go to the latest</a>
          </p>
        </Notice>
      )}
      <Outcome action={action} />
      <PlanSummary subject={subject} title={title} plan={{ ...plan, state }} run={run} heading={heading}>
        {offered && <Approve key={plan.id} plan={plan} name={keyOf(subject.object)} onApprove={approve} />}
      </PlanSummary>
      <Content key={identityOf(plan)} plan={plan} path={path} />
    </>
  );
}

export function PlanView(props: Props) {
  const loaded = useLoaded<Plan>(props.path, props.subject.version);
  return <WhenLoaded loaded={loaded}>{(latest) => <Shown {...props} latest={latest} />}</WhenLoaded>;
}
