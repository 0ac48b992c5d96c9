import { useRef } from 'preact/hooks';
import { keyOf, nameFromKey } from '../../src/model/objects.ts';
import { lossesIn } from '../../src/plan/describe.ts';
import type { MessageReply, RolloutItem, RolloutList, RolloutView } from '../../src/server/api/schemas.ts';
import { Ask } from '../components/ask.tsx';
import { Counts } from '../components/badges.tsx';
import { Paged } from '../components/paged.tsx';
import { Notice, WhenLoaded } from '../components/states.tsx';
import { type Action, Outcome, useAction } from '../components/use-action.tsx';
import { Drawing, type Node } from '../graph/drawing.tsx';
import { groupOf } from '../graph/groups.ts';
import { userStore } from '../lib/api.ts';
import { fleetStore, useFleetVersion } from '../lib/fleet.ts';
import { counted, number } from '../lib/format.ts';
import { HttpError } from '../lib/http.ts';
import { pathOf, useTitle } from '../lib/router.ts';
import { useStore } from '../lib/store.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { Losses } from '../plan/losses.tsx';
import { certaintyWords, mayBeApplied, progressLooks, totalOf } from './progress.tsx';
import { Step } from './step.tsx';

const situationOf = ({ items }: RolloutView) => items.map(({ progress }) => progress).join();
const isUnderWay = ({ progress }: RolloutItem) => ['approved', 'planning', 'applying'].includes(progress);

const RolloutLosses = ({ items }: { items: RolloutItem[] }) => (
  <Losses
    counts={totalOf(items)}
    changes={items
      .filter(mayBeApplied)
      .flatMap((item) => item.destroys.map((loss) => ({ ...loss, owner: keyOf(item) })))}
    uncertain={items.some(({ certainty }) => certainty !== 'exact')}
  />
);

function Approve({ rollout: { id, items }, action }: { rollout: RolloutView; action: Action<RolloutView> }) {
  const approve = () =>
    action.send<{ approvedBy: string }>({
      verb: 'approve',
      words: 'approve it',
      report: ({ approvedBy }) => ({
        tone: 'good',
        message: `Approved by ${approvedBy}.`,
        holds: (now) => now.items.some((item) => isUnderWay(item) || item.progress === 'waiting'),
      }),
    });
  const stops = items.filter(({ obstacle, certainty }) => obstacle || certainty === 'deferred');
  return (
    <Ask
      primary
      label="Approve…"
      title={`Approve this rollout of ${counted(items.length, 'object')}?`}
      action="Approve this rollout"
      dangerous={lossesIn(totalOf(items)) > 0}
      onConfirm={approve}
    >
      <p>
        <code class="plan-id">{id}</code>
        <br />
        <Counts counts={totalOf(items)} />
      </p>
      <RolloutLosses items={items} />
      {stops.length > 0 && <p>It does not approve changes of {stops.map(keyOf).join(', ')}.</p>}
      <p class="muted">Each plan is applied only within what is shown here. One that goes beyond it waits again.</p>
    </Ask>
  );
}

function Withdraw({ action }: { action: Action<RolloutView> }) {
  const cancel = () =>
    action.send<MessageReply>({
      verb: 'cancel',
      words: 'cancel it',
      report: ({ message }) => ({
        tone: 'info',
        message,
        holds: (now) => now.items.some(({ progress }) => progress === 'applying'),
      }),
    });
  return (
    <Ask
      label="Cancel rollout…"
      title="Cancel this rollout?"
      action="Withdraw the approval"
      dangerous
      onConfirm={cancel}
    >
      <p>No further apply starts. One that has begun goes on, and what is applied stays applied.</p>
    </Ask>
  );
}

function Graph({ items }: { items: RolloutItem[] }) {
  const byKey = new Map(items.map((item) => [keyOf(item), item]));
  function nodeOf(key: string): Node {
    const { progress = 'waiting', certainty = 'deferred', dependsOn = [] } = byKey.get(key) ?? {};
    return { ...progressLooks[progress], note: certaintyWords[certainty], dependsOn, href: pathOf(nameFromKey(key)) };
  }
  return <Drawing nodeOf={nodeOf} group={groupOf([...byKey.keys()])} />;
}

function Rollout({ rollout, stale, action }: { rollout: RolloutView; stale: boolean; action: Action<RolloutView> }) {
  const { items, approvable, can } = rollout;
  const user = useStore(userStore) ?? '';
  const waiting = items.filter(({ progress }) => progress === 'waiting');
  const hasApproved = waiting.length > 0 && waiting.every(({ approvals }) => approvals.by.includes(user));
  const isApproved = items.some(
    (item) => isUnderWay(item) || (item.progress === 'waiting' && item.approvals.by.length),
  );
  const done = items.filter(({ progress }) => progress === 'applied' || progress === 'unchanged').length;
  const numbered = items.map((item, index) => ({ item, number: index + 1 }));
  return (
    <>
      <section class="card stack" aria-label="Summary">
        <div class="summary">
          <div class="line">
            <strong>
              {number(done)} of {counted(items.length, 'object')} done
            </strong>
            <Counts counts={totalOf(items)} />
          </div>
          {!stale && can.approve && (
            <div class="buttons">
              {isApproved && <Withdraw action={action} />}
              {approvable && !hasApproved && <Approve rollout={rollout} action={action} />}
            </div>
          )}
        </div>
        {approvable && <RolloutLosses items={items} />}
        {approvable && !can.approve && <p class="muted">You are not allowed to approve all of its objects.</p>}
        {hasApproved && <p>You have approved it. It needs the approval of more people.</p>}
      </section>
      <Graph items={items} />
      <Paged items={numbered} size={20}>
        {(page) => (
          <div class="stack wide">
            {page.map(({ item, number }) => (
              <Step key={keyOf(item)} item={item} number={number} startOpen={number <= 5} />
            ))}
          </div>
        )}
      </Paged>
    </>
  );
}

/** Leads to the rollout that has some of these objects now. */
function Successor({ items }: { items: RolloutItem[] }) {
  const keys = new Set(items.map(keyOf));
  const { waiting = [] } = useLoaded<RolloutList>('/rollouts', useFleetVersion()).data ?? {};
  const [next, other] = waiting.filter((rollout) => rollout.items.some((item) => keys.has(keyOf(item))));
  return next && !other ? (
    <a href={`/rollouts/${next.id}`}>Show the new rollout</a>
  ) : (
    <a href="/rollouts">See what waits now</a>
  );
}

export function RolloutPage({ id }: { id: string }) {
  const path = `/rollouts/${id}`;
  // The server lists all objects for each load, so only a change to a member reloads at once.
  const members = useRef<RolloutItem[]>([]);
  const fleet = useStore(fleetStore);
  const versions = members.current.map((item) => fleet?.get(keyOf(item))?.version);
  const loaded = useLoaded<RolloutView>(path, [useFleetVersion(20_000), ...versions].join());
  members.current = loaded.data?.items ?? [];
  const action = useAction({ path, statePath: path, state: loaded.data, situationOf, refresh: loaded.reload });
  // What the reader has on screen stays, and can no longer be approved.
  const stale = loaded.error instanceof HttpError && loaded.error.status === 404;
  useTitle(id);
  return (
    <>
      <div class="heading">
        <h1>
          <a class="namespace" href="/rollouts">
            Rollouts
          </a>
          <span class="slash">/</span>
          {id}
        </h1>
      </div>
      {stale && (
        <Notice tone="warn">
          <p>
            {loaded.error?.message} <Successor items={loaded.data?.items ?? []} />
          </p>
        </Notice>
      )}
      <Outcome action={action} />
      {stale ? (
        loaded.data && <Rollout rollout={loaded.data} stale action={action} />
      ) : (
        <WhenLoaded loaded={loaded}>
          {(rollout) => <Rollout rollout={rollout} stale={false} action={action} />}
        </WhenLoaded>
      )}
    </>
  );
}
