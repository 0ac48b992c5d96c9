import { useMemo } from 'preact/hooks';
import type { FleetItem } from '../../src/server/api/schemas.ts';
import { CountFilter, NamespaceSelect, SearchField } from '../components/filters.tsx';
import { Empty, Loading } from '../components/states.tsx';
import { fleetStore } from '../lib/fleet.ts';
import { counted, matcher, number } from '../lib/format.ts';
import { keyOf, useParam, useTitle } from '../lib/router.ts';
import { byUrgency, needsPerson, standings, standingWords } from '../lib/standing.ts';
import { useStore } from '../lib/store.ts';
import { FleetList } from './fleet-list.tsx';

const searchText = (item: FleetItem) => [keyOf(item), item.reason, item.message, item.revision, item.planId].join(' ');

function Objects({ all }: { all: FleetItem[] }) {
  const [standing, namespace, matches] = [useParam('standing'), useParam('namespace'), matcher(useParam('q'))];
  const found = all.filter((item) => (!namespace || item.namespace === namespace) && matches(searchText(item)));
  const having = (wanted: string) => found.filter((item) => item.standing === wanted);
  const shown = standing ? having(standing) : found;
  return (
    <>
      <nav class="tiles" aria-label="Filter by standing">
        <CountFilter param="standing" value="" count={found.length}>
          All
        </CountFilter>
        {standings.map((each) => (
          <CountFilter key={each} param="standing" value={each} count={having(each).length}>
            {standingWords[each]}
          </CountFilter>
        ))}
      </nav>
      <div class="toolbar">
        <SearchField label="Search names and messages" />
        <NamespaceSelect items={all} />
      </div>
      <p class="unseen" role="status">
        {counted(shown.length, 'object')} shown
      </p>
      {shown.length ? (
        <FleetList items={shown} />
      ) : (
        <Empty title="No object matches">
          <a href="/">Clear the filters</a>
        </Empty>
      )}
    </>
  );
}

export function FleetPage() {
  const fleet = useStore(fleetStore);
  const all = useMemo(() => [...(fleet?.values() ?? [])].sort(byUrgency), [fleet]);
  const needy = all.filter(({ standing }) => needsPerson(standing)).length;
  useTitle(needy ? `(${needy}) Fleet` : 'Fleet');
  return (
    <>
      <div class="heading">
        <h1>Fleet</h1>
        {all.length > 0 && (
          <p class="muted">
            {needy ? number(needy) : 'None'} of {counted(all.length, 'object')} {needy > 1 ? 'need' : 'needs'} you.
          </p>
        )}
      </div>
      {!fleet && <Loading />}
      {fleet?.size === 0 && (
        <Empty title="No objects yet">
          Terraform objects that you may see appear here as soon as they are declared. <code>nigari create</code> writes
          a manifest for one.
        </Empty>
      )}
      {all.length > 0 && <Objects all={all} />}
    </>
  );
}
