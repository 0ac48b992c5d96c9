import { useMemo } from 'preact/hooks';
import { keyOf } from '../../src/model/objects.ts';
import { CountFilter, NamespaceSelect, ParamSelect, SearchField } from '../components/filters.tsx';
import { Empty, Loading, Notice } from '../components/states.tsx';
import { faultStore, fleetStore, type Member } from '../lib/fleet.ts';
import { counted, matcher, number, shortRevision } from '../lib/format.ts';
import { shortNames } from '../lib/names.ts';
import { hereWith, useParam, useTitle } from '../lib/router.ts';
import { byUrgency, lookOf, needsPerson, standings, standingWords, waitsForDependency } from '../lib/standing.ts';
import { useStore } from '../lib/store.ts';
import { FleetList, messageOf } from './fleet-list.tsx';
import { labelKeysOf, rowsOf } from './grouping.ts';

/** The characters that two lines of the name's column hold, on a phone too. */
const nameRoom = 38;

/** All that its row and the heading of its group can show, and the whole of what those cut short. */
function searchText(item: Member): string {
  const { reason, message, revision = '', planId, path, set, labels = {} } = item;
  const labelled = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  const shown = [keyOf(item), lookOf(item).word, messageOf(item), shortRevision(revision)];
  return [...shown, reason, message, revision, planId, path, set, ...labelled].join(' ');
}

const needs: Record<string, [words: string, test: (item: Member) => boolean]> = {
  approval: ['Needs my approval', ({ yours, unwatched }) => yours && !unwatched],
  dependency: ['Waiting for a dependency', waitsForDependency],
  controller: ['Not watched', ({ unwatched }) => Boolean(unwatched)],
};

function GroupSelect({ items }: { items: Member[] }) {
  const labels = useMemo(() => labelKeysOf(items), [items]);
  const options = [
    ['', 'No groups'],
    ...['folder', 'set', 'namespace'].map((by) => [by, `By ${by}`]),
    ...labels.map((key) => [`label:${key}`, `By label ${key}`]),
  ];
  return <ParamSelect param="group" label="Group" options={Object.fromEntries(options)} />;
}

function Objects({ all }: { all: Member[] }) {
  const [standing, namespace, need, set, query] = ['standing', 'namespace', 'needs', 'set', 'q'].map(useParam);
  const group = useParam('group');
  const allNames = all.map(({ name }) => name).sort();
  const names = useMemo(() => shortNames(allNames, nameRoom), [allNames.join()]);
  const matches = matcher(query ?? '');
  const found = all.filter(
    (item) =>
      (!namespace || item.namespace === namespace) &&
      (!set || item.set === set) &&
      (!query || matches(searchText(item))),
  );
  const having = (wanted: string) => found.filter((item) => item.standing === wanted && !item.unwatched);
  const inStanding = standing ? having(standing) : found;
  const needing = (wanted: string) => inStanding.filter(needs[wanted]?.[1] ?? (() => false));
  const shown = need ? needing(need) : inStanding;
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
        <nav class="chips" aria-label="Filter by what it needs">
          {Object.entries(needs).map(
            ([each, [words, test]]) =>
              (each !== 'controller' || need === each || all.some(test)) && (
                <CountFilter key={each} param="needs" value={each} count={needing(each).length}>
                  {words}
                </CountFilter>
              ),
          )}
        </nav>
        <SearchField label="Search names and messages" />
        <NamespaceSelect />
        <GroupSelect items={all} />
      </div>
      {set && (
        <p>
          Only the objects of the set <strong>{set}</strong>. <a href={hereWith({ set: '' })}>Show the others too</a>
        </p>
      )}
      <p class="unseen" role="status">
        {counted(shown.length, 'object')} shown
      </p>
      {shown.length ? (
        <FleetList rows={rowsOf(shown, group)} shortNames={names} />
      ) : (
        <Empty title="No object matches">
          <a href="/">Clear the filters</a>
        </Empty>
      )}
    </>
  );
}

const shownFaults = 20;

function Faults() {
  const faults = useStore(faultStore);
  if (!faults.length) return null;
  return (
    <Notice tone="bad">
      <div class="stack tight">
        <strong>The manifests have errors. What these define is not acted on until they are corrected.</strong>
        <ul>
          {faults.slice(0, shownFaults).map(({ file, line, object, message }, index) => (
            <li key={index}>
              <code>
                {file}:{line}
              </code>
              : {object && `${object}: `}
              {message}
            </li>
          ))}
          {faults.length > shownFaults && <li>And {number(faults.length - shownFaults)} more.</li>}
        </ul>
      </div>
    </Notice>
  );
}

export function FleetPage() {
  const fleet = useStore(fleetStore);
  const all = useMemo(() => [...(fleet?.values() ?? [])].sort(byUrgency), [fleet]);
  const needy = all.filter(needsPerson).length;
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
      <Faults />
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
