import { useRef } from 'preact/hooks';
import { keyOf } from '../../src/model/objects.ts';
import type { ApproveReply, Plan, RunList } from '../../src/server/api/schemas.ts';
import { ViewSwitch } from '../components/filters.tsx';
import { Empty, Notice, WhenLoaded } from '../components/states.tsx';
import { Outcome, useAction } from '../components/use-action.tsx';
import { userStore } from '../lib/api.ts';
import { useParam } from '../lib/router.ts';
import { useStore } from '../lib/store.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { type Subject, targetOf } from '../object/subject.ts';
import { Approve } from './approve.tsx';
import { ChangeList } from './change-list.tsx';
import { identityOf, usePinned } from './pinned.ts';
import { failedToPlan, PlanSummary } from './plan-summary.tsx';
import { RawText } from './raw-text.tsx';

interface Props {
  subject: Subject;
  /** The plan's path in the API. */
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
      <ViewSwitch label="Form of the plan" views={{ '': 'By resource', text: 'Raw text' }} />
      {!asText && plan.reports && <pre class="panel text">{plan.reports}</pre>}
      {asText ? <RawText path={path} plan={plan} /> : <ChangeList changes={plan.changes} />}
    </>
  );
}

function Shown({ subject, path, title, latest }: Props & { latest: Plan }) {
  const { plan, outdated, showLatest } = usePinned(latest);
  const heading = useRef<HTMLHeadingElement>(null);
  const action = useAction(targetOf(subject.path, subject.overview, subject.refresh));
  const runs = useLoaded<RunList>(`${subject.path}/runs`, subject.version).data?.items;
  const { can, waitingPlan, resource, explanation } = subject.overview;
  const user = useStore(userStore) ?? '';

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
  const waits = state === 'pending' && plan.id === waitingPlan;
  const hasApproved = Boolean(plan.approvals?.by.includes(user));
  const isBlocked = waits && resource.status?.plan?.isBlocked;
  const offered = can.approve && waits && !outdated && plan.approvable && !isBlocked && !hasApproved;

  function approve() {
    heading.current?.focus();
    void action.send<ApproveReply>({
      verb: 'approve',
      words: 'approve',
      body: { planId: plan.id },
      report: ({ approvedBy, uncounted }) => ({
        tone: uncounted ? 'warn' : 'good',
        message: uncounted ? `This approval did not count. ${uncounted}` : `Approved by ${approvedBy}.`,
        holds: (now) => now.waitingPlan === plan.id || now.running?.kind === 'apply',
      }),
    });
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
      {isBlocked && (
        <Notice tone="bad">
          <p class="lines">
            <strong>This plan cannot be approved, since its object is blocked.</strong> {explanation.message}
          </p>
        </Notice>
      )}
      <Outcome action={action} />
      <PlanSummary
        subject={subject}
        title={title}
        plan={{ ...plan, state }}
        run={run}
        waits={waits}
        hasApproved={hasApproved}
        heading={heading}
      >
        {offered && (
          <Approve
            key={plan.id}
            plan={plan}
            name={keyOf(subject.object)}
            holds={explanation.holds}
            onApprove={approve}
          />
        )}
      </PlanSummary>
      <Content key={identityOf(plan)} plan={plan} path={path} />
    </>
  );
}

export function PlanView(props: Props) {
  const loaded = useLoaded<Plan>(props.path, props.subject.version);
  return <WhenLoaded loaded={loaded}>{(latest) => <Shown {...props} latest={latest} />}</WhenLoaded>;
}
