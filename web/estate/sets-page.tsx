import { keyOf } from '../../src/model/objects.ts';
import type { SetItem, SetList } from '../../src/server/api/schemas.ts';
import { Badge } from '../components/badges.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { Notices } from '../components/verdicts.tsx';
import { tallyOf } from '../fleet/grouping.ts';
import { fleetStore, type Member } from '../lib/fleet.ts';
import { counted, shortRevision } from '../lib/format.ts';
import { byUrgency, type Look } from '../lib/standing.ts';
import { useStore } from '../lib/store.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { useTicks } from '../lib/use-ticks.ts';

function lookOfSet({ errors, listed }: SetItem): Look {
  if (errors.length) return { word: 'Failed', tone: 'failed' };
  return listed ? { word: 'Ready', tone: 'ready' } : { word: 'Not read yet', tone: 'missing' };
}

function SetCard({ set, members }: { set: SetItem; members: Member[] }) {
  const { namespace, name, folder, revision, errors, warnings, passedOver } = set;
  return (
    <section class="card stack" aria-label={keyOf(set)}>
      <div class="line">
        <h2>{folder === undefined ? keyOf(set) : `The folder ${folder}`}</h2>
        <Badge look={lookOfSet(set)} />
        {revision && <code class="muted">{shortRevision(revision)}</code>}
      </div>
      <div class="line">
        <a href={`/?${new URLSearchParams({ namespace, set: name, group: 'folder' })}`}>
          {counted(members.length, 'object')}, by folder
        </a>
        {tallyOf(members).map((look) => (
          <Badge key={look.word} look={look} />
        ))}
      </div>
      {errors.map((error) => (
        <p key={error} class="condition">
          {error}
        </p>
      ))}
      <Notices warnings={warnings} />
      {passedOver.length > 0 && (
        <details>
          <summary>{counted(passedOver.length, 'folder')} with code and no object</summary>
          <ul class="rows">
            {passedOver.map(({ path, reason }) => (
              <li key={path}>
                <code>{path || '.'}</code> <span class="muted">{reason}</span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}

export function SetsPage() {
  const objects = [...(useStore(fleetStore)?.values() ?? [])].sort(byUrgency);
  // A listing that fails changes no object, so no event tells of it.
  const loaded = useLoaded<SetList>('/sets', `${useTicks()} ${objects.length}`);
  const membersOf = ({ namespace, name }: SetItem) =>
    objects.filter((item) => item.namespace === namespace && item.set === name);
  return (
    <>
      <PageHeading title="Sets">A TerraformSet keeps an object for each folder of a source.</PageHeading>
      <WhenLoaded loaded={loaded}>
        {({ items }) =>
          items.length ? (
            items.map((set) => <SetCard key={keyOf(set)} set={set} members={membersOf(set)} />)
          ) : (
            <Empty title="No sets">
              The fleet can be <a href="/?group=folder">grouped by folder or label</a> without one.
            </Empty>
          )
        }
      </WhenLoaded>
    </>
  );
}
