import { keyOf } from '../../src/model/objects.ts';
import type { AuditEntry, AuditList } from '../../src/server/api/schemas.ts';
import { ActionBadge, Counts, StateBadge } from '../components/badges.tsx';
import { NamespaceSelect, ParamSelect, SearchField } from '../components/filters.tsx';
import { ObjectLink } from '../components/object-link.tsx';
import { PageHeading } from '../components/page-heading.tsx';
import { Paged } from '../components/paged.tsx';
import { Empty, Notice, WhenLoaded } from '../components/states.tsx';
import { useFleetVersion } from '../lib/fleet.ts';
import { number, shortRevision } from '../lib/format.ts';
import { pathOf } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { useQuery } from '../lib/use-query.ts';

const shownChanges = 5;

function Links({ run }: { run: AuditEntry }) {
  const about = `of run ${run.number} of ${keyOf(run)}`;
  const archived = `/archive/${[run.namespace, run.name, run.id].map(encodeURIComponent).join('/')}`;
  const plan = run.kept ? `${pathOf(run)}/runs/${run.number}` : archived;
  return (
    <>
      <a href={plan} aria-label={`Plan ${about}`}>
        Plan
      </a>
      <a href={run.kept ? `${plan}/logs` : `${archived}?view=log`} aria-label={`Log ${about}`}>
        Log
      </a>
    </>
  );
}

export function Apply({ run }: { run: AuditEntry }) {
  const { at, result, revision, planId, counts, approvers, cancelledAt, cancelledBy, tries, changes, kept } = run;
  const more = Math.max(0, changes.length - shownChanges) + run.omittedChanges;
  return (
    <div class="stack tight">
      <div class="line">
        <StateBadge state={result} cancelled={Boolean(cancelledAt)} />
        <h2>
          {kept ? <ObjectLink object={run} /> : keyOf(run)}, run {run.number}
        </h2>
        {counts && <Counts counts={counts} />}
        <Links run={run} />
      </div>
      <div class="line muted">
        <time dateTime={at}>{at.replace('T', ' ').replace('Z', ' UTC')}</time>
        <span>
          Approved by {approvers.map(({ by }) => by).join(', ') || 'nobody on record'}
          {approvers.some(({ via }) => via === 'rollout') && `, in ${run.rollout}`}
        </span>
        {cancelledBy && <span>Cancelled by {cancelledBy}</span>}
        {tries && <span>Failed {tries} times</span>}
        <code>{planId}</code>
        <code title={revision}>{shortRevision(revision)}</code>
        {!kept && <span>From the archive</span>}
      </div>
      <ul class="line">
        {changes.slice(0, shownChanges).map(({ action, address, deposed }, index) => (
          <li key={index}>
            <ActionBadge action={action} deposed={deposed} /> <code>{address}</code>
          </li>
        ))}
        {more > 0 && <li class="muted">and {number(more)} more</li>}
      </ul>
    </div>
  );
}

const Trail = ({ items, gaps }: AuditList) => (
  <>
    {gaps.length > 0 && (
      <Notice tone="warn">
        <p>
          <strong>This list is cut.</strong> {gaps.join(' ')}
        </p>
      </Notice>
    )}
    {items.length ? (
      <Paged items={items} size={50}>
        {(page) => (
          <ol class="panel applies" aria-label="Applies">
            {page.map((run) => (
              <li key={run.id}>
                <Apply run={run} />
              </li>
            ))}
          </ol>
        )}
      </Paged>
    ) : (
      <Empty title="No apply on record matches" />
    )}
  </>
);

const results = {
  '': 'Any result',
  applied: 'Applied',
  failed: 'Failed',
  cancelled: 'Cancelled',
  applying: 'Applying',
};

export function AuditPage() {
  const query = useQuery(['namespace', 'name', 'resource', 'by', 'since', 'result']);
  const loaded = useLoaded<AuditList>(`/audit?${query}`, useFleetVersion(60_000));
  return (
    <>
      <PageHeading title="Audit">Every apply on record, newest first.</PageHeading>
      <div class="toolbar">
        <SearchField param="name" label="Object" />
        <SearchField param="resource" label="Resource (aws_vpc.*)" />
        <SearchField param="by" label="Approver" />
        <SearchField param="since" label="Since (30d, a date)" />
        <ParamSelect param="result" label="Result" options={results} />
        <NamespaceSelect />
      </div>
      <WhenLoaded loaded={loaded}>{(list) => <Trail {...list} />}</WhenLoaded>
    </>
  );
}
