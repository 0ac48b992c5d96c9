import { useEffect, useState } from 'preact/hooks';
import { keyOf, type ObjectName } from '../../src/model/objects.ts';
import type { Overview } from '../../src/server/api/schemas.ts';
import { StandingBadge } from '../components/badges.tsx';
import { NavLink } from '../components/nav-link.tsx';
import { Empty, NotFound, Notice, WhenLoaded } from '../components/states.tsx';
import { Outcome, useAction } from '../components/use-action.tsx';
import { Neighbourhood } from '../graph/graph-page.tsx';
import { useFleetItem } from '../lib/fleet.ts';
import { HttpError } from '../lib/http.ts';
import { pathOf, useTitle } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { LogsView } from '../logs/logs-view.tsx';
import { RunLogView } from '../logs/run-log-view.tsx';
import { PlanView } from '../plan/plan-view.tsx';
import { RecoveryView } from '../recovery/recovery-view.tsx';
import { Actions } from './actions.tsx';
import { ChecksView } from './checks-view.tsx';
import { HistoryView } from './history-view.tsx';
import { OverviewView } from './overview-view.tsx';
import { ReplanNotice } from './replan-notice.tsx';
import { ResourcesView } from './resources-view.tsx';
import { type Subject, targetOf } from './subject.ts';

const tabs = {
  '': 'Overview',
  '/plan': 'Plan',
  '/resources': 'Resources',
  '/runs': 'History',
  '/logs': 'Logs',
  '/checks': 'Checks',
  '/graph': 'Graph',
  '/recovery': 'Recovery',
};

function viewAt(view: string, subject: Subject) {
  if (/^\/(runs|pulls)\/\d+$/.test(view)) {
    return <PlanView key={view} subject={subject} path={`${subject.path}${view}/plan`} title={titleOf(view)} />;
  }
  if (/^\/runs\/\d+\/logs$/.test(view)) return <RunLogView key={view} subject={subject} path={subject.path + view} />;
  switch (view) {
    case '':
      return <OverviewView subject={subject} />;
    case '/plan':
      return <PlanView key={view} subject={subject} path={`${subject.path}/plan`} title="Plan" />;
    case '/preview':
      return <PlanView key={view} subject={subject} path={subject.path + view} title="Preview" />;
    case '/checks':
      return <ChecksView subject={subject} />;
    case '/recovery':
      return <RecoveryView subject={subject} />;
    case '/resources':
      return <ResourcesView subject={subject} />;
    case '/runs':
      return <HistoryView subject={subject} />;
    case '/logs':
      return <LogsView subject={subject} />;
    case '/graph':
      return <Neighbourhood around={keyOf(subject.object)} />;
    default:
      return <NotFound within />;
  }
}

function titleOf(view: string): string {
  const [, kind, number] = view.split('/');
  if (number) return `${kind === 'runs' ? 'Run' : 'Pull request'} ${number}`;
  if (view === '/preview') return 'Preview';
  return tabs[view as keyof typeof tabs] ?? 'Not found';
}

export function ObjectPage({ object, view }: { object: ObjectName; view: string }) {
  const path = pathOf(object);
  const item = useFleetItem(object);
  const [refreshes, setRefreshes] = useState(0);
  const version = `${item?.version} ${refreshes}`;
  const loaded = useLoaded<Overview>(`${path}/overview`, version);
  const refresh = () => setRefreshes((count) => count + 1);
  const action = useAction(targetOf(path, loaded.data, refresh));
  // The answer to a replan is news only to somebody who has asked for it, or has seen it being made.
  const [followed, setFollowed] = useState<string>();
  const { token, state } = loaded.data?.replan ?? {};
  const isOpen = state === 'queued' || state === 'planning';
  useEffect(() => {
    if (isOpen) setFollowed(token);
  }, [isOpen, token]);
  const gone = loaded.error instanceof HttpError && loaded.error.status === 404;
  useEffect(action.dismiss, [view]);
  useTitle(`${titleOf(view)} · ${keyOf(object)}`);

  return (
    <>
      <div class="heading">
        <h1>
          <a class="namespace" href={`/?${new URLSearchParams({ namespace: object.namespace })}`}>
            {object.namespace}
          </a>
          <span class="slash">/</span>
          {object.name}
        </h1>
        {item && <StandingBadge item={item} />}
        {loaded.data && !gone && <Actions overview={loaded.data} action={action} onReplan={setFollowed} />}
      </div>
      <Outcome action={action} />
      {loaded.data && !gone && (
        <>
          {!loaded.data.watched && (
            <Notice tone="warn">
              <p>
                <strong>Not watched.</strong> No controller runs this object, so this is how the last one left it.
                Approvals and requests wait for the next.
              </p>
            </Notice>
          )}
          <ReplanNotice
            overview={loaded.data}
            path={path}
            followed={isOpen || token === followed}
            onDismiss={() => setFollowed(undefined)}
          />
        </>
      )}
      {gone ? (
        <Empty title="There is no such object">
          It may have been deleted. <a href="/">Go to the fleet</a>
        </Empty>
      ) : (
        <>
          <nav class="tabs" aria-label="Object">
            {Object.entries(tabs).map(([tab, label]) => (
              <NavLink key={tab} href={path + tab} current={view.replace(/\/\d+(\/logs)?$/, '') === tab}>
                {label}
              </NavLink>
            ))}
          </nav>
          <WhenLoaded loaded={loaded}>
            {(overview) => viewAt(view, { object, path, version, overview, refresh })}
          </WhenLoaded>
        </>
      )}
    </>
  );
}
