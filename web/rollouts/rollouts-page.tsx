import { keyOf } from '../../src/model/objects.ts';
import { listSome } from '../../src/plan/describe.ts';
import type { RolloutItem, RolloutList } from '../../src/server/api/schemas.ts';
import { Badge, Counts } from '../components/badges.tsx';
import { Card } from '../components/card.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { Paged } from '../components/paged.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { Withheld } from '../components/withheld.tsx';
import { useFleetVersion } from '../lib/fleet.ts';
import { counted } from '../lib/format.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { progressLooks, totalOf } from './progress.tsx';

const RolloutLink = ({ id }: { id: string }) => (
  <a href={`/rollouts/${encodeURIComponent(id)}`}>
    <code>{id}</code>
  </a>
);

const Waiting = ({ id, items }: { id: string; items: RolloutItem[] }) => (
  <li>
    <div class="stack tight">
      <div class="line">
        {/* Its ID changes with each preview that comes in. */}
        {items.some(({ progress }) => progress === 'previewing') && <Badge look={progressLooks.previewing} />}
        <RolloutLink id={id} />
        <Counts counts={totalOf(items)} />
      </div>
      <span class="muted">{listSome(items.map(keyOf), 6)}</span>
    </div>
  </li>
);

const Begun = ({ id, steps }: RolloutList['begun'][number]) => (
  <li>
    <div class="stack tight">
      <div class="line">
        <RolloutLink id={id} />
        {[...new Set(steps.map(({ state }) => state))].map((state) => {
          const { word, tone } = progressLooks[state];
          const count = steps.filter((step) => step.state === state).length;
          return <Badge key={state} look={{ tone, word: `${count} ${word.toLowerCase()}` }} />;
        })}
      </div>
      <span class="muted">{listSome(steps.map(keyOf), 6)}</span>
    </div>
  </li>
);

const isOpen = ({ steps }: RolloutList['begun'][number]) => steps.some(({ state }) => state === 'approved');

function Lists({ waiting, all, begun }: RolloutList) {
  if (!waiting.length && !begun.length)
    return <Empty title="No rollouts">A plan that waits for approval starts one.</Empty>;
  return (
    <>
      <Card title="Waiting for approval">
        {!waiting.length && <p class="muted">None.</p>}
        {all && (
          <p>
            These {counted(waiting.length, 'rollout')} do not depend on each other. <RolloutLink id={all} /> has them
            all.
          </p>
        )}
        <Paged items={waiting} size={50}>
          {(page) => (
            <ul class="entries">
              {page.map((rollout) => (
                <Waiting key={rollout.id} {...rollout} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
      {begun.length > 0 && (
        <Card title="Approved">
          <p class="muted">
            Each object is listed with its last rollout. Earlier applies are in the <a href="/audit">audit trail</a>.
          </p>
          <ul class="entries">
            {begun
              .toSorted((a, b) => Number(isOpen(b)) - Number(isOpen(a)))
              .map((rollout) => (
                <Begun key={rollout.id} {...rollout} />
              ))}
          </ul>
        </Card>
      )}
    </>
  );
}

export const RolloutsPage = () => (
  <>
    <PageHeading title="Rollouts">
      The plans that wait, with all that follows from them, under one approval.
    </PageHeading>
    <WhenLoaded loaded={useLoaded<RolloutList>('/rollouts', useFleetVersion())}>
      {(list) => (
        <>
          <Withheld namespaces={list.withheld} />
          <Lists {...list} />
        </>
      )}
    </WhenLoaded>
  </>
);
