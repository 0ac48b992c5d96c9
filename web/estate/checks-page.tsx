import { keyOf } from '../../src/model/objects.ts';
import type { CheckList } from '../../src/server/api/schemas.ts';
import { ObjectLink } from '../components/object-link.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { Paged } from '../components/paged.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { Withheld } from '../components/withheld.tsx';
import { useFleetVersion } from '../lib/fleet.ts';
import { pathOf } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { Failures, hasFailures } from '../object/checks-view.tsx';

const List = ({ items }: Pick<CheckList, 'items'>) => (
  <Paged items={items.toSorted((a, b) => Number(hasFailures(b)) - Number(hasFailures(a)))} size={50}>
    {(page) => (
      <ul class="panel applies" aria-label="Objects">
        {page.map((item) => (
          <li key={keyOf(item)} class="stack tight">
            <div class="line">
              <h2>
                <ObjectLink object={item} />
              </h2>
              {item.reportedRun && (
                <a href={`${pathOf(item)}/checks`} aria-label={`Hook reports of ${keyOf(item)}`}>
                  Hook reports
                </a>
              )}
            </div>
            <Failures checks={item} />
          </li>
        ))}
      </ul>
    )}
  </Paged>
);

export const ChecksPage = () => (
  <>
    <PageHeading title="Checks">Failing check blocks, health checks and hooks, and the reports of hooks.</PageHeading>
    <WhenLoaded loaded={useLoaded<CheckList>('/checks', useFleetVersion(3000))}>
      {({ items, withheld }) => (
        <>
          <Withheld namespaces={withheld} />
          {items.length ? <List items={items} /> : <Empty title="Nothing is failing" />}
        </>
      )}
    </WhenLoaded>
  </>
);
