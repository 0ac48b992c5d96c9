import { useMemo, useState } from 'preact/hooks';
import type { ShownChange } from '../../src/model/changes.ts';
import { actionOrder, actionWords, countsAs } from '../../src/plan/describe.ts';
import { CountFilter, SearchField } from '../components/filters.tsx';
import { Paged } from '../components/paged.tsx';
import { Empty } from '../components/states.tsx';
import { counted, matcher } from '../lib/format.ts';
import { hereWith, useParam } from '../lib/router.ts';
import { Change } from './change.tsx';
import { searchText } from './wording.ts';

/** A page with more rows of attributes and diffs than this starts folded. */
const unfoldedRows = 300;

const rowsOf = ({ attributes }: ShownChange) => attributes.reduce((sum, { diff }) => sum + 1 + (diff?.length ?? 0), 0);

/** The most alarming first. Addresses can be alike once they are masked, so each gets a key of its own. */
const entriesOf = (changes: ShownChange[]) =>
  changes
    .toSorted((a, b) => actionOrder.indexOf(a.action) - actionOrder.indexOf(b.action))
    .map((change, key) => ({ key, change }));

export function ChangeList({ changes }: { changes: ShownChange[] }) {
  const entries = useMemo(() => entriesOf(changes), [changes]);
  const [action, query] = [useParam('action'), useParam('q')];
  const isSearching = Boolean(query);
  const texts = useMemo(
    () => (isSearching ? entries.map(({ change }) => searchText(change)) : []),
    [entries, isSearching],
  );
  const matches = matcher(query);
  const [unfolded, setUnfolded] = useState<boolean>();
  const found = entries.filter(({ key }) => matches(texts[key] ?? ''));
  const having = (wanted: string) => found.filter(({ change }) => countsAs(change, wanted));
  const shown = action ? having(action) : found;
  const present = actionOrder.filter((each) => changes.some((change) => countsAs(change, each)));

  return (
    <>
      <div class="toolbar">
        <nav class="chips" aria-label="Filter by action">
          <CountFilter param="action" value="" count={found.length}>
            in all
          </CountFilter>
          {present.map((each) => (
            <CountFilter key={each} param="action" value={each} count={having(each).length}>
              {actionWords[each]}
            </CountFilter>
          ))}
        </nav>
        <SearchField label="Search changes" />
        <button type="button" class="button" onClick={() => setUnfolded(unfolded === false)}>
          {unfolded === false ? 'Unfold all' : 'Fold all'}
        </button>
      </div>
      <p class="unseen" role="status">
        {counted(shown.length, 'change')} shown
      </p>
      {shown.length ? (
        <Paged items={shown} size={50}>
          {(page) => {
            const fits = page.reduce((sum, { change }) => sum + rowsOf(change), 0) <= unfoldedRows;
            return (
              <ul class="stack tight" aria-label="Changes" key={unfolded}>
                {page.map(({ key, change }, index) => (
                  <li key={key}>
                    <Change change={change} startOpen={unfolded ?? (fits || index === 0)} />
                  </li>
                ))}
              </ul>
            );
          }}
        </Paged>
      ) : (
        <Empty title="No change matches">
          <a href={hereWith({ q: '', action: '' })}>Clear the filters</a>
        </Empty>
      )}
    </>
  );
}
