import { keyOf, nameFromKey } from '../../src/model/objects.ts';
import { NamespaceSelect, SearchField } from '../components/filters.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { Paged } from '../components/paged.tsx';
import { Empty, Loading } from '../components/states.tsx';
import { type Fleet, fleetStore } from '../lib/fleet.ts';
import { matcher } from '../lib/format.ts';
import { pathOf, useParam } from '../lib/router.ts';
import { lookOf } from '../lib/standing.ts';
import { useStore } from '../lib/store.ts';
import { Drawing, type Node } from './drawing.tsx';
import { groupAround, groupsOf } from './groups.ts';

const legend = 'An arrow leads from an object to one that waits for it.';

const NoDependencies = () => (
  <Empty title="No dependencies">
    Objects that name others in <code>spec.dependsOn</code> are drawn here.
  </Empty>
);

const nodesIn =
  (fleet: Fleet) =>
  (key: string): Node => {
    const [object, item] = [nameFromKey(key), fleet.get(key)];
    const look = item ? lookOf(item) : { word: 'Not found', tone: 'missing' };
    return { ...look, note: object.namespace, href: pathOf(object), dependsOn: item?.dependsOn ?? [] };
  };

function Groups({ fleet }: { fleet: Fleet }) {
  const [namespace, matches] = [useParam('namespace'), matcher(useParam('q'))];
  const items = [...fleet.values()];
  if (!items.some(({ dependsOn }) => dependsOn.length)) return <NoDependencies />;
  const wanted = items.filter(
    (item) => (!namespace || item.namespace === namespace) && matches(`${keyOf(item)} ${lookOf(item).word}`),
  );
  const groups = groupsOf(fleet, wanted);
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search names" />
        <NamespaceSelect />
      </div>
      {groups.length ? (
        <Paged items={groups} size={8}>
          {(page) => (
            <div class="stack">
              {page.map((group) => (
                <Drawing key={group.keys.toSorted()[0]} nodeOf={nodesIn(fleet)} group={group} />
              ))}
            </div>
          )}
        </Paged>
      ) : (
        <Empty title="No connected object matches">
          <a href="/graph">Clear the filters</a>
        </Empty>
      )}
    </>
  );
}

export function GraphPage() {
  const fleet = useStore(fleetStore);
  return (
    <>
      <PageHeading title="Graph">{legend} Objects without dependencies are left out.</PageHeading>
      {fleet ? <Groups fleet={fleet} /> : <Loading />}
    </>
  );
}

export function Neighbourhood({ around }: { around: string }) {
  const fleet = useStore(fleetStore);
  if (!fleet) return <Loading />;
  const group = groupAround(fleet, around);
  if (group.total === 1) return <NoDependencies />;
  return (
    <>
      <p class="muted">{legend}</p>
      <Drawing nodeOf={nodesIn(fleet)} group={group} around={around} />
    </>
  );
}
