import type { SearchReply } from '../../src/server/api/schemas.ts';
import { NamespaceSelect, SearchField } from '../components/filters.tsx';
import { ObjectLink } from '../components/object-link.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { Withheld } from '../components/withheld.tsx';
import { useFleetVersion } from '../lib/fleet.ts';
import { counted } from '../lib/format.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { useQuery } from '../lib/use-query.ts';

const Found = ({ item }: { item: SearchReply['items'][number] }) => (
  <li class="stack tight">
    <div class="line">
      <code class="address">{item.address}</code>
      <ObjectLink object={item} view="/resources" />
    </div>
    {item.id && <code class="muted">{[item.id, item.arn].filter(Boolean).join(' · ')}</code>}
    {item.sharedWith?.map(({ name, address, unique }) => (
      <div key={name} class="line">
        <span class={`badge is-${unique ? 'hold' : 'warn'}`}>{unique ? 'Shared' : 'Maybe shared'}</span>
        <span>
          <ObjectLink object={{ namespace: item.namespace, name }} />{' '}
          {unique ? 'manages it too, as' : 'has the same type and ID at'} <code>{address}</code>
        </span>
      </div>
    ))}
  </li>
);

const Results = ({ query }: { query: string }) => (
  <WhenLoaded loaded={useLoaded<SearchReply>(`/search?${query}`, useFleetVersion(5000))}>
    {({ items, truncated, withheld }) => (
      <>
        <Withheld namespaces={withheld} />
        <p class="muted" role="status">
          {truncated ? `The first ${items.length} results. Narrow the search.` : `${counted(items.length, 'result')}.`}
        </p>
        {items.length ? (
          <ul class="panel addresses" aria-label="Results">
            {items.map((item, index) => (
              <Found key={index} item={item} />
            ))}
          </ul>
        ) : (
          <Empty title="Nothing matches" />
        )}
      </>
    )}
  </WhenLoaded>
);

export function SearchPage() {
  const query = useQuery(['q', 'namespace']);
  return (
    <>
      <PageHeading title="Search">The resources, providers and modules of all objects.</PageHeading>
      <div class="toolbar">
        <SearchField label="Address, type, ID or version" />
        <NamespaceSelect />
      </div>
      {new URLSearchParams(query).has('q') ? (
        <Results query={query} />
      ) : (
        <Empty title="Which object manages it?">
          Type a part of an address or an ID, such as <code>aws_vpc</code> or <code>vpc-0a1b</code>.
        </Empty>
      )}
    </>
  );
}
