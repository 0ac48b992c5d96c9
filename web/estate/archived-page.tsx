import type { ArchivedRun } from '../../src/server/api/schemas.ts';
import { ViewSwitch } from '../components/filters.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { WhenLoaded } from '../components/states.tsx';
import { useParam } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { Lines } from '../plan/raw-text.tsx';
import { Apply } from './audit-page.tsx';

/** An apply that only the archive still has. Its path in the API is that of its page. */
export function ArchivedPage({ path }: { path: string }) {
  const asLog = useParam('view') === 'log';
  return (
    <>
      <PageHeading title="Archived apply">
        <a href="/audit">Back to the audit trail</a>
      </PageHeading>
      <WhenLoaded loaded={useLoaded<ArchivedRun>(path)}>
        {({ run, plan, log }) => (
          <>
            <section class="card" aria-label="Summary">
              <Apply run={run} />
            </section>
            <ViewSwitch label="Part of the record" views={{ '': 'Plan', log: 'Log' }} />
            <Lines text={asLog ? log : plan} />
          </>
        )}
      </WhenLoaded>
    </>
  );
}
