import type { AddressList } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { SearchField } from '../components/filters.tsx';
import { Paged } from '../components/paged.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { counted, matcher } from '../lib/format.ts';
import { useParam } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import type { Subject } from './subject.ts';

function Resources({ items, asOf }: AddressList) {
  const matches = matcher(useParam('q'));
  if (!items.length && !asOf) return <Empty title="Not read yet">The first plan reads what state holds.</Empty>;
  if (!items.length && asOf)
    return (
      <Empty title="No resources">
        State held none when it was read, <Ago time={asOf} />.
      </Empty>
    );
  const found = items.filter(({ address }) => matches(address));
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search addresses" />
        <p class="muted">
          {counted(items.length, 'resource')} in state
          {asOf && (
            <>
              , read <Ago time={asOf} />
            </>
          )}
        </p>
      </div>
      {found.length ? (
        <Paged items={found} size={100}>
          {(page) => (
            <ul class="panel addresses" aria-label="Resources">
              {page.map(({ address }, index) => (
                <li key={index}>
                  <code>{address}</code>
                </li>
              ))}
            </ul>
          )}
        </Paged>
      ) : (
        <Empty title="No resource matches" />
      )}
    </>
  );
}

export function ResourcesView({ subject: { path, version } }: { subject: Subject }) {
  const loaded = useLoaded<AddressList>(`${path}/resources`, version);
  return <WhenLoaded loaded={loaded}>{(list) => <Resources {...list} />}</WhenLoaded>;
}
